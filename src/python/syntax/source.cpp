#include "source.hpp"

#include <algorithm>
#include <utility>

#include "linkclash/base/text.hpp"
#include "parser.hpp"

namespace linkclash::python {
namespace {

constexpr std::size_t npos = std::string_view::npos;
/// A tree takes up to 32 times the size of its source.
constexpr std::size_t largest_source = std::size_t{16} << 20U;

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

bool starts_with_any(std::string_view text, std::initializer_list<std::string_view> prefixes) {
  return std::any_of(prefixes.begin(), prefixes.end(),
                     [&](std::string_view prefix) { return text.starts_with(prefix); });
}

/// Exact for Latin-1. In any other encoding a character beyond ASCII becomes U+FFFD, which keeps the syntax whole:
/// the second byte of a Shift JIS, GBK or Big5 character may look like a backslash or a bracket.
std::string to_utf8(std::string_view text, std::string_view encoding) {
  const bool is_latin_1 =
      encoding == "iso-8859-1" || encoding == "iso8859-1" || encoding == "latin-1" || encoding == "latin1";
  const bool is_shift_jis = starts_with_any(encoding, {"shift", "sjis", "s-jis", "cp932", "ms932", "mskanji"});
  const bool has_pairs = is_shift_jis || starts_with_any(encoding, {"gb", "big5", "cp936", "cp949", "cp950", "johab"});
  std::string converted;
  for (std::size_t position = 0; position < text.size(); ++position) {
    const auto byte = static_cast<unsigned char>(text[position]);
    if (byte < 0x80) {
      converted += text[position];
      continue;
    }
    append_utf8(converted, is_latin_1 ? byte : 0xFFFDU);
    const bool is_katakana = is_shift_jis && byte >= 0xA1 && byte <= 0xDF;
    if (has_pairs && !is_katakana) ++position;
  }
  return converted;
}

/// As UTF-8 with LF line ends.
Blob decode(Blob content) {
  content.data = without_mark(content.data);
  if (content.data.find('\r') != npos) {
    content = Blob::of(replace_all(replace_all(content.data, "\r\n", "\n"), "\r", "\n"));
  }
  const std::string encoding = declared_encoding(content.data);
  if (encoding.empty() || encoding.starts_with("utf-8") || encoding == "utf8" || encoding == "ascii") return content;
  return Blob::of(to_utf8(content.data, encoding));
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

Source::Source(std::string_view path, Blob content, int first_line) : path_(path), counted_line_(first_line) {
  if (content.data.size() > largest_source) {
    refuse("it is larger than 16 MiB, the limit for Python source");
  } else {
    content_ = decode(std::move(content));
  }
  may_name_loader_ = python::may_name_loader(text());
  root_ = Parser(*this, Scanner(text(), 0)).file();
}

const Node& Source::definition(const Node& unparsed) {
  // NOLINTNEXTLINE(bugprone-return-const-ref-from-parameter): nodes live in the arena.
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

void Source::refuse(std::string_view problem) {
  report(problem);
  is_unread_ = true;
}

void Source::report(std::string_view problem) {
  if (problem_.empty()) problem_ = problem;
}

}  // namespace linkclash::python
