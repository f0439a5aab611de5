// Internal. The user's own files on this machine, such as configuration and reports. Targets are read through source/.
#pragma once

#include <string>
#include <string_view>

namespace linkclash {

// Each throws Error with the path and the cause.

std::string current_folder();
/// Pipes work too.
std::string read_host_file(const std::string& path);
void write_host_file(const std::string& path, std::string_view content);
/// Readers see the old content or the new, even after a crash. A symlink and the file's mode are kept.
void replace_host_file(const std::string& path, std::string_view content);

/// Anything but a folder counts, through symlinks.
bool host_file_exists(const std::string& path);
/// Writes everything, and gives 0 or else the errno value.
int write_all(int descriptor, std::string_view content);

}  // namespace linkclash
