// Internal. The calls that a file makes to a function, with those arguments that are constants.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "linkclash/binary/object.hpp"

namespace linkclash::binary {

struct Argument {
  std::optional<std::uint64_t> number;  ///< Nothing when it is computed.
  std::uint64_t set_bits = 0;           ///< Those that are set on every path.
  std::string_view text;                ///< The constant string that it points to, if it does.
  bool is_handed_in = false;            ///< It is an argument of the calling function.

  friend bool operator==(const Argument&, const Argument&) = default;
};

struct CallSite {
  std::uint64_t function = 0;  ///< The one that makes the call, or else that gives a wrapper its arguments.
  std::array<Argument, 6> arguments;

  friend bool operator==(const CallSite&, const CallSite&) = default;
};

/// A function that passes its own argument on as one of the first `wanted` is a wrapper, and its callers are the sites.
/// A wrapper that other files can call is a site too. Empty for a file whose code cannot be decoded.
std::vector<CallSite> call_sites(const Object& object, Name callee, std::size_t wanted);

/// The functions that some roots lead to by direct calls.
struct CallTree {
  std::unordered_map<std::uint64_t, int> depths;  ///< How many calls away each is.
  std::unordered_map<std::uint64_t, std::vector<std::uint64_t>> callers;
  std::unordered_map<Name, std::vector<std::uint64_t>> callers_by_name;
};

/// Goes breadth first, and stops after a megabyte of code.
CallTree call_tree(const Object& object, const std::vector<std::uint64_t>& roots);
/// The sites within a tree, which takes no search of the file.
std::vector<CallSite> call_sites(const Object& object, Name callee, std::size_t wanted, const CallTree& tree);

/// The calls of a function with no name, which is known by a part of a string that it uses.
std::vector<CallSite> calls_of_user_of(const Object& object, std::string_view text);

/// The calls that are given a string with this part.
std::vector<CallSite> calls_given(const Object& object, std::string_view text);

}  // namespace linkclash::binary
