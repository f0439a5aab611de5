// Asks a container engine or skopeo for an image.
#pragma once

#include "linkclash/source/image.hpp"

namespace linkclash::source {

/// The image's archive, in an unlinked temporary file. Throws Error with the program's last message when it fails.
Blob fetch_archive(Fetcher fetcher, const std::string& reference, const ImageChoice& choice);

}  // namespace linkclash::source
