// Internal. What a function does with the objects that it is given, in terms that two builds of it have in common.
#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <memory>
#include <set>
#include <string_view>
#include <vector>

#include "linkclash/binary/object.hpp"

namespace linkclash::binary {

/// Stands for a value that is not known, by where it comes from. It is the same in every file, and never 0.
using Origin = std::uint32_t;
constexpr Origin origin_of_argument(std::size_t index) { return static_cast<Origin>(index + 1); }
Origin origin_of_variable(std::string_view symbol);
Origin origin_of_result(std::string_view function);
/// What is loaded from `offset` bytes into an object.
Origin origin_of_field(Origin object, std::uint64_t offset);

struct Place {
  Origin origin = 0;
  std::int64_t offset = 0;
  friend auto operator<=>(const Place&, const Place&) = default;
};

struct Touch {
  Place place;
  /// 0 when the address is indexed, kept, or handed to code that is not followed, which may then use any amount.
  std::uint32_t size = 0;
  std::string_view receiver;  ///< That code's name, if it has one.
  friend auto operator<=>(const Touch&, const Touch&) = default;
};

/// A call through the PLT or GOT. An object on the stack has an origin of its own, which no other file shares.
struct Call {
  std::string_view callee;
  std::array<Place, 6> arguments;
};

struct Behaviour {
  std::set<Touch> touches;
  std::vector<Call> calls;
  std::vector<Place> filled_locals;     ///< Where it writes to its own stack.
  std::set<std::uint64_t> block_sizes;  ///< The constant sizes that it allocates, or gives to a sized delete.
  std::set<std::string_view> thrown;    ///< The type information of what it throws.
  bool uses_own_state = false;          ///< It touches a writable variable that the file does not export.
  bool returns_member = false;          ///< Its result is an address inside an object.
  bool is_complete = false;
};

/// For one thread at a time.
class BehaviourReader {
 public:
  explicit BehaviourReader(const Object& object);
  ~BehaviourReader();

  /// Follows the file's own definitions down to `depth` calls. Not complete for code that cannot be decoded.
  Behaviour read(std::uint64_t function, int depth);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace linkclash::binary
