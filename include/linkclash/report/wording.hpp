// Internal. What every format says of a finding and of a report, before any escaping or layout.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "linkclash/linkclash.hpp"
#include "linkclash/report/unchecked.hpp"

namespace linkclash::report {

/// The release, as in 0.1.0.
std::string_view program_version();

/// Demangled; a long name loses its parameters, and then its template arguments.
std::string short_symbol(std::string_view symbol);
/// "import a -> a/_core.so -> a.libs/libb.so (loaded first)"
std::string describe(const Chain& chain);
/// "tests/test_a.py:3"
std::string describe(const Location& location);
/// The message, with each package's version after its name.
std::string headline(const Finding& finding);

/// What the reader needs first: where, what will happen, and what to do.
std::vector<Detail> outlook(const Finding& finding);

/// Files, details, symbols and witness, which follow the chains. An empty label continues the line before.
/// Unless `verbose`, lists are cut short, and what only maintainers need is left out.
std::vector<Detail> evidence(const Finding& finding, bool verbose);
/// The outlook, the chains and the evidence, as plain lines.
std::vector<std::string> evidence_lines(const Finding& finding, bool verbose);

/// "2 errors and 1 warning"; empty when there are none at or above `least`.
std::string tally(const std::vector<Finding>& findings, Severity least);
/// "Audited .venv (CPython 3.12, glibc 2.36, x86-64): 12 packages, 405 binaries."
std::string describe(const Summary& summary, const Unchecked& unchecked);
/// "Found 2 errors." It counts the findings at or above `least`, what was not checked, and the suppressed.
std::string outcome(const Report& report, const Unchecked& unchecked, Severity least);
/// The outcome, and how many notes a view that starts at `least` leaves out.
std::string verdict(const Report& report, const Unchecked& unchecked, Severity least);

}  // namespace linkclash::report
