// The C++ spelling of a symbol, or else the symbol itself. Mach-O's extra underscore is accepted.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>

namespace linkclash {

std::string demangle(std::string_view symbol);

/// Visits each in order.
void demangle_each(std::span<const std::string_view> symbols,
                   const std::function<void(std::string_view symbol, std::string_view plain)>& visit);

}  // namespace linkclash
