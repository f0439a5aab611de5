#include "linkclash/facts/behaviours.hpp"

#include <array>

#include "linkclash/binary/references.hpp"

namespace linkclash::facts {
namespace {

using binary::Behaviour;
using binary::Origin;
using binary::Touch;

/// Unoptimised code takes this many calls to get to a member's field.
constexpr int calls_followed = 3;

constexpr std::array arguments = {binary::origin_of_argument(0), binary::origin_of_argument(1),
                                  binary::origin_of_argument(2), binary::origin_of_argument(3)};

const Behaviour& behaviour(const Context& context, const loader::File& file, std::uint64_t function, int depth) {
  const auto& reader = context.memo.of(&file, [&] { return std::make_shared<binary::BehaviourReader>(*file.object); });
  return context.memo.of(std::tuple(file.id, function, depth), [&] { return reader->read(function, depth); });
}

std::vector<Touch> touches_of(const Behaviour& behaviour, Origin object) {
  std::vector<Touch> found;
  for (auto touch = behaviour.touches.lower_bound({{object, 0}}); touch != behaviour.touches.end(); ++touch) {
    if (touch->place.origin != object) break;
    found.push_back(*touch);
  }
  return found;
}

/// Whether one of `touches`, which are sorted, may be a use of what `sought` uses. A member that is handed on ends
/// where the next one that the function names begins. The object as a whole has no end, unless both hand it to the
/// same.
bool covers(const std::vector<Touch>& touches, const Touch& sought, const std::vector<Touch>& rivals) {
  const std::int64_t start = sought.place.offset;
  const std::int64_t end = start + std::max<std::uint32_t>(sought.size, 1);
  return std::ranges::any_of(touches, [&](const Touch& touch) {
    const std::int64_t offset = touch.place.offset;
    if (offset >= end) return false;
    if (touch.size != 0) return start < offset + touch.size;
    if (offset == start) return true;
    if (offset == 0) return !std::ranges::binary_search(rivals, touch);
    return std::ranges::none_of(touches, [&](const Touch& next) {
      return next.size == 0 && next.place.offset > offset && next.place.offset <= start;
    });
  });
}

std::optional<std::int64_t> offset_of_its_own(const std::vector<Touch>& ones, const std::vector<Touch>& others) {
  for (const Touch& touch : ones) {
    // The address of the object itself, or of a member that the other has inlined the use of, is no field.
    const auto is_inside = [&](const Touch& other) {
      return covers(ones, other, others) && other.place >= touch.place;
    };
    if (touch.size == 0 && (touch.place.offset == 0 || std::ranges::any_of(others, is_inside))) continue;
    if (!covers(others, touch, ones)) return touch.place.offset;
  }
  return std::nullopt;
}

/// All that it does is return a member's address.
bool is_accessor(const Behaviour& behaviour) {
  return behaviour.calls.empty() && behaviour.touches.size() == 1 && behaviour.touches.begin()->size == 0 &&
         behaviour.returns_member;
}

std::optional<std::int64_t> size_of_its_own(const Behaviour& one, const Behaviour& other) {
  for (const std::uint64_t size : one.block_sizes) {
    if (!other.block_sizes.contains(size)) return static_cast<std::int64_t>(size);
  }
  return std::nullopt;
}

}  // namespace

const Behaviour& own_behaviour(const Context& context, const loader::File& file, std::uint64_t function) {
  return behaviour(context, file, function, 0);
}

const Behaviour& deep_behaviour(const Context& context, const loader::File& file, std::uint64_t function) {
  return behaviour(context, file, function, calls_followed);
}

bool uses(const Behaviour& behaviour, Origin object) {
  return std::ranges::any_of(touches_of(behaviour, object),
                             [](const Touch& touch) { return touch.size != 0 || touch.place.offset != 0; });
}

std::optional<Disagreement> disagreement(const Behaviour& one, const Behaviour& other,
                                         std::span<const Origin> objects) {
  if (!one.is_complete || !other.is_complete) return std::nullopt;
  for (const Origin object : objects) {
    const std::vector<Touch> ones = touches_of(one, object);
    const std::vector<Touch> others = touches_of(other, object);
    if (is_accessor(one) && is_accessor(other) && ones.size() == 1 && others.size() == 1 && ones != others)
      return Disagreement{object, ones.front().place.offset, others.front().place.offset};
    const auto first = offset_of_its_own(ones, others);
    const auto second = first ? offset_of_its_own(others, ones) : std::nullopt;
    if (second) return Disagreement{object, *first, *second};
  }
  const auto first = size_of_its_own(one, other);
  const auto second = size_of_its_own(other, one);
  return first && second ? std::optional(Disagreement{0, *first, *second}) : std::nullopt;
}

std::optional<Disagreement> disagreement(const Context& context, const loader::Definition& one,
                                         const loader::Definition& other, std::span<const Origin> objects) {
  if (binary::is_same_code(*one.file->object, *one.symbol, *other.file->object, *other.symbol)) return std::nullopt;
  if (objects.empty()) objects = arguments;
  const std::uint64_t first = one.symbol->value;
  const std::uint64_t second = other.symbol->value;
  const auto near =
      disagreement(own_behaviour(context, *one.file, first), own_behaviour(context, *other.file, second), objects);
  if (!near) return std::nullopt;
  // What one build does itself the other may leave to a function that it calls.
  const Behaviour& ones = deep_behaviour(context, *one.file, first);
  const Behaviour& others = deep_behaviour(context, *other.file, second);
  if (ones.is_complete && others.is_complete) return disagreement(ones, others, objects);
  return near->object != 0 ? near : std::nullopt;
}

}  // namespace linkclash::facts
