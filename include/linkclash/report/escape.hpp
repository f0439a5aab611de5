// Internal. Names from a target can hold any bytes. These functions keep them text in each kind of output.
#pragma once

#include <string>
#include <string_view>

namespace linkclash::report {

/// Valid UTF-8 on one line. Control characters, those that reorder text, and invalid bytes become \xNN.
std::string printable(std::string_view text);
/// Breaks what a CI runner would obey in its log: "::" at the start of a line, and "##[" or "##vso[" anywhere.
std::string without_log_commands(std::string_view output);
/// For text and attribute values, in XML and HTML.
std::string escape_xml(std::string_view text);
/// For a paragraph or a list, but not a table. A word that would become a link is shown as code.
std::string escape_markdown(std::string_view text);
/// Percent-encodes all but slashes and the unreserved characters of RFC 3986.
std::string escape_uri(std::string_view path);

}  // namespace linkclash::report
