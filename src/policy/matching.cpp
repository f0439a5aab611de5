#include "matching.hpp"

#include "linkclash/base/demangle.hpp"
#include "linkclash/base/text.hpp"

namespace linkclash::policy {

bool matches_package(const std::vector<std::string>& patterns, std::string_view package) {
  const std::string name = normal_package_name(package);
  return std::ranges::any_of(
      patterns, [&](const std::string& pattern) { return matches_pattern(normal_package_name(pattern), name); });
}

bool matches_path(const std::vector<std::string>& patterns, std::string_view path) {
  const auto enclosed = [](std::string_view text) {
    return replace_all(concat('/', replace_all(text, "!", "/"), '/'), "//", "/");
  };
  return std::ranges::any_of(patterns, [&](std::string_view pattern) {
    if (pattern.starts_with("./")) pattern.remove_prefix(2);
    return matches_pattern(concat(pattern.starts_with('/') ? "" : "*", enclosed(pattern), '*'), enclosed(path));
  });
}

bool matches_symbol(const std::vector<std::string>& patterns, std::string_view symbol) {
  return !matching_symbols(patterns, {&symbol, 1}).empty();
}

std::vector<std::string_view> matching_symbols(const std::vector<std::string>& patterns,
                                               std::span<const std::string_view> symbols) {
  const auto matches_plain = [&](std::string_view plain) {
    return matches_any(patterns, plain) || matches_any(patterns, plain.substr(0, plain.find('(')));
  };
  std::vector<std::string_view> matching;
  demangle_each(symbols, [&](std::string_view symbol, std::string_view plain) {
    if (matches_any(patterns, symbol) || (plain != symbol && matches_plain(plain))) matching.push_back(symbol);
  });
  return matching;
}

std::vector<std::string> fingerprints_of(const Finding& finding) {
  std::vector<std::string> all = finding.former_fingerprints;
  all.push_back(finding.fingerprint);
  return all;
}

}  // namespace linkclash::policy
