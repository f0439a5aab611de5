// Internal. The program.
#pragma once

namespace linkclash::cli {

/// Gives the exit status, and never throws.
int run(int argc, const char* const* argv);

}  // namespace linkclash::cli
