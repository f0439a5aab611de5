// LLVM's syntax tree of a C++ name, with limits: a name is untrusted, and 400 bytes can spell out terabytes.
#pragma once

#include <llvm/Demangle/ItaniumDemangle.h>

#include <array>
#include <cstddef>
#include <memory_resource>
#include <string>
#include <string_view>

namespace linkclash {

namespace itanium = llvm::itanium_demangle;

/// Its nodes refer to the text of the symbol.
class NameTree {
 public:
  /// Accepts Mach-O's extra underscore.
  explicit NameTree(std::string_view symbol);

  /// Null for a name that is not C++, is malformed, or is past the limits.
  [[nodiscard]] const itanium::Node* root() const { return root_; }
  /// False if the root is only a function's name, since its parameters could not be read.
  [[nodiscard]] bool is_whole() const { return is_whole_; }

 private:
  std::array<std::byte, 4096> first_block_;  // Enough for most names.
  std::pmr::monotonic_buffer_resource memory_{first_block_.data(), first_block_.size()};
  const itanium::Node* root_ = nullptr;
  bool is_whole_ = false;
};

/// The node as C++. Empty if it is null or past the limits.
std::string spell(const itanium::Node* node);

}  // namespace linkclash
