// Internal. Runs code that is not trusted to survive its input.
#pragma once

#include <functional>
#include <string>
#include <string_view>

namespace linkclash {

/// Returns what `work` returns in a forked copy of this process. If it throws, crashes or outlasts `seconds`, this
/// throws an Error that blames `who`.
///
/// The copy has one thread, and a lock that another thread held stays held: `work` must not make a Name, nor use
/// anything else that threads share.
std::string run_in_child(std::string_view who, unsigned seconds, const std::function<std::string()>& work);

}  // namespace linkclash
