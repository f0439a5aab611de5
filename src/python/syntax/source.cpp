#include "source.hpp"

#include <iconv.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "linkclash/base/text.hpp"
#include "parser.hpp"

namespace linkclash::python {
namespace {

constexpr std::size_t npos = std::string_view::npos;
constexpr std::size_t largest_source = std::size_t{64} << 20U;

/// PEP 263: a comment on one of the first two lines.
std::string declared_encoding(std::string_view text) {
  for (int line = 0; line < 2 && !text.empty(); ++line) {
    const std::size_t end = std::min(text.find('\n'), text.size());
    const std::string_view comment = trim(text.substr(0, end));
    if (!comment.empty() && comment[0] != '#') break;
    if (const std::size_t word = std::min(comment.find("coding:"), comment.find("coding=")); word != npos) {
      const std::string name = replace_all(lower(trim(comment.substr(word + 7))), "_", "-");
      return name.substr(0, name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-."));
    }
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return {};
}

std::optional<std::string> to_utf8(std::string_view text, const std::string& encoding) {
  for (const std::string& spelling : {encoding, replace_all(encoding, "-", ""), replace_all(encoding, "-", "_")}) {
    iconv_t converter = iconv_open("UTF-8", spelling.c_str());
    if (reinterpret_cast<std::intptr_t>(converter) == -1) continue;
    std::string input(text);
    std::string output(text.size() * 4, '\0');
    char* from = input.data();
    char* to = output.data();
    std::size_t unread = input.size();
    std::size_t room = output.size();
    iconv(converter, &from, &unread, &to, &room);
    iconv_close(converter);
    output.resize(output.size() - room);
    if (unread == 0) return output;
  }
  return std::nullopt;
}

/// As UTF-8 with LF line ends. An encoding that this host cannot convert is left: nearly all keep ASCII as it is.
Blob decode(Blob content) {
  if (content.data.starts_with("\xEF\xBB\xBF")) content.data.remove_prefix(3);
  if (content.data.find('\r') != npos) {
    content = Blob::of(replace_all(replace_all(content.data, "\r\n", "\n"), "\r", "\n"));
  }
  const std::string encoding = declared_encoding(content.data);
  if (encoding.empty() || encoding.starts_with("utf-8") || encoding == "utf8" || encoding == "ascii") return content;
  std::optional<std::string> converted = to_utf8(content.data, encoding);
  return converted ? Blob::of(std::move(*converted)) : content;
}

int count_lines(std::string_view text) {
  int count = 0;
  for (std::size_t end = text.find('\n'); end != npos; end = text.find('\n', end + 1)) ++count;
  return count;
}

}  // namespace

std::string_view defined_name(const Node& definition) {
  const std::string_view text = definition.text();
  return {text.begin(), std::find_if_not(text.begin(), text.end(), is_name_character)};
}

std::string_view final_name(const Node& expression) {
  const Node& named = expression.is(Syntax::call) ? expression[0] : expression;
  return named.is(Syntax::name) || named.is(Syntax::attribute) ? named.text() : std::string_view();
}

Source::Source(std::string_view path, Blob content) : path_(path) {
  if (content.data.size() > largest_source) {
    report("too large to be Python source");
  } else {
    content_ = decode(std::move(content));
  }
  root_ = Parser(*this, Scanner(text(), 0)).file();
}

const Node& Source::definition(const Node& unparsed) {
  if (!unparsed.is_definition()) return unparsed;
  const auto [place, is_new] = definitions_.try_emplace(unparsed.text_start);
  if (is_new) {
    const auto start = static_cast<std::size_t>(unparsed.text_start - text().data());
    place->second = Parser(*this, Scanner(text().substr(0, start + unparsed.text_size), start)).definition(unparsed);
  }
  return place->second;
}

int Source::line_of(std::size_t offset) {
  offset = std::min(offset, text().size());
  const auto [from, to] = std::minmax(offset, counted_offset_);
  const int between = count_lines(text().substr(from, to - from));
  counted_line_ += offset >= counted_offset_ ? between : -between;
  counted_offset_ = offset;
  return counted_line_;
}

void Source::report(std::string_view problem) {
  if (problem_.empty()) problem_ = problem;
}

}  // namespace linkclash::python
