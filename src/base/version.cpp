#include "linkclash/base/version.hpp"

#include <optional>

#include "linkclash/base/text.hpp"

namespace linkclash {
namespace {

constexpr std::string_view digits = "0123456789";
constexpr std::string_view letters = "abcdefghijklmnopqrstuvwxyz";
constexpr std::string_view separators = "._-";

bool is_made_of(std::string_view text, std::string_view alphabet) {
  return !text.empty() && text.find_first_not_of(alphabet) == std::string_view::npos;
}

bool take(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

std::string_view take_digits(std::string_view& text) {
  const std::string_view number = text.substr(0, text.find_first_not_of(digits));
  text.remove_prefix(number.size());
  return number;
}

/// The digits after `mark`. Without any, nothing is taken.
std::string_view take_digits_after(std::string_view& text, char mark) {
  if (!text.starts_with(mark) || !is_made_of(text.substr(1, 1), digits)) return {};
  text.remove_prefix(1);
  return take_digits(text);
}

void skip_separator(std::string_view& text) {
  if (is_made_of(text.substr(0, 1), separators)) text.remove_prefix(1);
}

/// Takes a part such as "rc1", ".post-2" or "-dev", and gives its digits, which may be none.
std::optional<std::string_view> take_part(std::string_view& text, std::initializer_list<std::string_view> spellings) {
  std::string_view rest = text;
  skip_separator(rest);
  if (std::ranges::none_of(spellings, [&](std::string_view word) { return take(rest, word); })) return std::nullopt;
  skip_separator(rest);
  text = rest;
  return take_digits(text);
}

std::string_view patch_letters(std::string_view text) {
  const std::size_t last_digit = text.find_last_of(digits);
  if (last_digit == std::string_view::npos) return {};
  const std::string_view end = text.substr(last_digit + 1);
  return end.size() <= 2 && end != "rc" && is_made_of(end, letters) ? end : std::string_view();
}

bool is_dotted_with_patch(std::string_view text) {
  const std::size_t count = patch_letters(text).size();
  return count > 0 && std::ranges::all_of(split(text.substr(0, text.size() - count), '.'),
                                          [](std::string_view part) { return is_made_of(part, digits); });
}

}  // namespace

Version::Number Version::Number::from(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of('0'), text.size()));
  return {text.size(), std::string(text)};
}

Version::Version(std::string_view text) {
  const std::string folded = lower(trim(text));
  if (is_dotted_with_patch(folded) || !read_pep440(folded)) read_loosely(folded);
}

Version Version::of_distribution(std::string_view text) {
  Version version;
  return version.read_pep440(lower(trim(text))) ? version : Version(text);
}

bool Version::read_pep440(std::string_view text) {
  take(text, "v");
  std::string_view number = take_digits(text);
  if (!number.empty() && take(text, "!")) {
    epoch_ = Number::from(number);
    number = take_digits(text);
  }
  for (; !number.empty(); number = take_digits_after(text, '.')) numbers_.push_back(Number::from(number));

  const auto take_pre = [&](Stage stage, std::initializer_list<std::string_view> spellings) {
    const auto pre = take_part(text, spellings);
    if (pre) suffix_ = {.stage = stage, .pre = Number::from(*pre)};
    return pre.has_value();
  };
  const bool is_pre = take_pre(Stage::alpha, {"alpha", "a"}) || take_pre(Stage::beta, {"beta", "b"}) ||
                      take_pre(Stage::candidate, {"preview", "pre", "rc", "c"});
  const std::string_view bare_post = take_digits_after(text, '-');
  if (const auto post = bare_post.empty() ? take_part(text, {"post", "rev", "r"}) : bare_post) {
    suffix_.is_post = true;
    suffix_.post = Number::from(*post);
  }
  if (const auto dev = take_part(text, {"dev"})) {
    suffix_.is_finished = false;
    suffix_.dev = Number::from(*dev);
    if (!is_pre && !suffix_.is_post) suffix_.stage = Stage::development;
  }
  is_well_formed_ = !numbers_.empty() && (text.empty() || (take(text, "+") && read_local(text)));
  return is_well_formed_;
}

bool Version::read_local(std::string_view text) {
  const std::string dotted = replace_all(replace_all(text, "-", "."), "_", ".");
  for (const std::string_view part : split(dotted, '.')) {
    if (!is_made_of(part, concat(digits, letters))) return false;
    suffix_.local.push_back(is_made_of(part, digits) ? LocalPart{.is_number = true, .number = Number::from(part)}
                                                     : LocalPart{.word = std::string(part)});
  }
  return true;
}

void Version::read_loosely(std::string_view text) {
  epoch_ = {};
  numbers_.clear();
  suffix_ = {.patch_letters = std::string(patch_letters(text))};
  is_well_formed_ = is_dotted_with_patch(text);
  for (auto at = text.find_first_of(digits); at != std::string_view::npos; at = text.find_first_of(digits)) {
    text.remove_prefix(at);
    numbers_.push_back(Number::from(take_digits(text)));
  }
}

Version Version::release(std::size_t count) const {
  Version leading = *this;
  leading.numbers_.resize(std::min(count, size()));
  leading.suffix_ = {};
  return leading;
}

std::weak_ordering Version::operator<=>(const Version& other) const {
  if (epoch_ != other.epoch_) return epoch_ <=> other.epoch_;
  const Number zero;
  for (std::size_t at = 0; at < std::max(size(), other.size()); ++at) {
    const Number& left = at < size() ? numbers_[at] : zero;
    const Number& right = at < other.size() ? other.numbers_[at] : zero;
    if (left != right) return left <=> right;
  }
  return suffix_ <=> other.suffix_;
}

int compare_versions(std::string_view left, std::string_view right) {
  const std::weak_ordering order = Version(left).release() <=> Version(right).release();
  return static_cast<int>(std::is_gt(order)) - static_cast<int>(std::is_lt(order));
}

}  // namespace linkclash
