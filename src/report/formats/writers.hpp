// One function for each format of a scan.
#pragma once

#include "linkclash/report/formats.hpp"

namespace linkclash::report {

std::string write_text(const Scan& scan);
std::string write_concise(const Scan& scan);
std::string write_json(const Scan& scan);
std::string write_sarif(const Scan& scan);
std::string write_github(const Scan& scan);
std::string write_gitlab(const Scan& scan);
std::string write_junit(const Scan& scan);
std::string write_markdown(const Scan& scan);
std::string write_html(const Scan& scan);

Json detail_json(const Detail& detail);

}  // namespace linkclash::report
