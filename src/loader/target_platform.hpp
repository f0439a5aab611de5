// What a binary shows of the loader that it was built for.
#pragma once

#include "linkclash/binary/object.hpp"

namespace linkclash::loader {

/// Unknown for an ELF file that names no C library.
LoaderKind loader_of(const binary::Header& header);

}  // namespace linkclash::loader
