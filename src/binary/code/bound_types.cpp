// A record is filled by the few dozen instructions before the call, often through vector registers. So those are read
// in a row for the type information that they address and the flags that they set, and no value is followed.
#include "linkclash/binary/bound_types.hpp"

#include <algorithm>

#include <map>
#include <utility>
#include "../damage.hpp"
#include "encodings.hpp"
#include "linkclash/base/text.hpp"
#include "linkclash/binary/load_image.hpp"
#include "linkclash/binary/references.hpp"
#include "referrers.hpp"
#include "walker.hpp"

namespace linkclash::binary {
namespace {

using code::Action;
using code::Decoder;
using code::Flow;
using code::Instruction;
using code::Operand;
using code::Step;

constexpr std::uint64_t word = 8;

struct Record {
  std::string_view type;
  bool is_local = false;
};

class RecordReader {
 public:
  RecordReader(const Object& object, const Registrar& registrar)
      : object_(object), image_(object.image()), local_bit_(registrar.local_bit), decoder_(object.header().arch) {}

  /// The record that is filled for a call. Decoding may start within an x86 instruction, and recovers after a few.
  Record before(std::uint64_t call, std::uint64_t earlier_call) {
    constexpr std::uint64_t longest_filling = 640;
    const std::uint64_t function = image_.function_around(call).value_or(FunctionRange()).start;
    Record record;
    code::Machine machine(image_, decoder_.convention());
    const std::uint64_t start =
        std::max({function, earlier_call + 4, (call - std::min(call, longest_filling)) & ~std::uint64_t{3}});
    for_each_instruction(start, call, [&](const Instruction& instruction) {
      for (const Step& step : instruction.steps) {
        machine.run(step);
        record.is_local = record.is_local || sets_local_bit(step);
        // The first type is the registered one. Those of its bases come later.
        if (record.type.empty() && step.target.kind == Operand::Kind::in_register)
          record.type = type_named_by(machine.read(step.target));
      }
      if (instruction.flow == Flow::call && !record.type.empty())
        record.is_local = record.is_local || may_set_local_bit(instruction.destination, nested_calls);
    });
    return record;
  }

 private:
  /// Unoptimised code sets each attribute in a function of its own.
  static constexpr int nested_calls = 3;
  static constexpr std::uint64_t longest_setter = 256;

  template <typename Visit>
  void for_each_instruction(std::uint64_t start, std::uint64_t end, const Visit& visit) {
    for (std::uint64_t address = start; address < end && !image_.memory().code_at(address).empty();) {
      const Instruction instruction = decoder_.decode(image_.memory().code_at(address), address);
      visit(instruction);
      address = std::max(instruction.next, address + 1);
    }
  }

  [[nodiscard]] bool sets_local_bit(const Step& step) const {
    const Operand& value = step.action == Action::move ? step.left : step.right;
    if (value.kind != Operand::Kind::constant || local_bit_ == 0) return false;
    const bool has_bit = value.number < 0x80 && (value.number & local_bit_) != 0;
    const bool is_flag_byte = step.target.kind == Operand::Kind::in_memory && step.target.size == 1;
    // Clearing the bit alone makes room for a value that is only known at run time.
    if (step.action == Action::bit_and) return step.target.size <= 4 && (~value.number & 0xff) == local_bit_;
    return has_bit && (step.action == Action::bit_or || (step.action == Action::move && is_flag_byte));
  }

  bool may_set_local_bit(const Operand& callee, int depth) {
    if (callee.kind != Operand::Kind::constant || depth == 0) return false;
    const Slot* slot = image_.slot_at(code::stub_slot(image_, object_.header().arch, callee.number));
    const std::uint64_t start = slot != nullptr ? slot->own_address : callee.number;
    const auto range = image_.function_around(start);
    if (!range || range->start != start || range->end - start > longest_setter) return false;
    if (const auto known = setters_.find({start, depth}); known != setters_.end()) return known->second;
    bool sets = false;
    for_each_instruction(start, range->end, [&](const Instruction& instruction) {
      sets = sets || std::ranges::any_of(instruction.steps, [&](const Step& step) {
               return step.action == Action::bit_and && sets_local_bit(step);
             });
      sets = sets || (instruction.flow == Flow::call && may_set_local_bit(instruction.destination, depth - 1));
    });
    return setters_[{start, depth}] = sets;
  }

  /// Type information starts with the address of one of the runtime's vtables, and then that of the name.
  [[nodiscard]] std::string_view type_named_by(const code::Value& value) const {
    if (value.slot != nullptr) return value.slot->symbol.starts_with("_ZTI") ? value.slot->symbol.substr(4) : "";
    const Slot* vtable = value.address() % word == 0 ? image_.slot_at(value.address()) : nullptr;
    if (vtable == nullptr || !vtable->symbol.starts_with("_ZTVN10__cxxabiv1")) return {};
    const Slot* name = image_.slot_at(value.address() + word);
    // On Apple's arm64 the top bit says that the name has copies.
    const std::uint64_t address = image_.pointer_at(value.address() + word) & (UINT64_MAX >> 8);
    return name != nullptr && name->symbol.starts_with("_ZTS") ? name->symbol.substr(4)
                                                               : code::text_at(object_, address);
  }

  const Object& object_;
  const Image& image_;
  std::uint8_t local_bit_;
  Decoder decoder_;
  std::map<std::pair<std::uint64_t, int>, bool> setters_;  ///< By function and depth, so that each is decoded once.
};

}  // namespace

std::set<std::string_view> shared_types(const Object& object, const Registrar& registrar) {
  if (!has_references(object)) return {};
  return empty_if_damaged([&] {
    std::vector<std::uint64_t> calls;
    for (const std::uint64_t function : code::functions_using(object, registrar.text)) {
      for (const std::uint64_t call : code::callers_of(object, function)) calls.push_back(call);
    }
    std::ranges::sort(calls);
    RecordReader reader(object, registrar);
    std::set<std::string_view> types;
    std::uint64_t earlier = 0;
    for (const std::uint64_t call : calls) {
      const Record record = reader.before(call, std::exchange(earlier, call));
      // GCC puts a star before the name of a type that no other file can mean.
      if (!record.type.empty() && !record.is_local && !record.type.starts_with('*')) types.insert(record.type);
    }
    return types;
  });
}

std::optional<std::uint32_t> instance_size(const Object& object, std::string_view type) {
  if (!code::Walker::can_walk(object)) return std::nullopt;
  return empty_if_damaged([&]() -> std::optional<std::uint32_t> {
    std::vector<std::uint64_t> names = code::strings_with(object, concat(type, '\0'));
    std::erase_if(names, [&](std::uint64_t address) { return code::text_at(object, address) != type; });
    if (names.empty()) return std::nullopt;
    const std::unique_ptr<LoadImage> image = LoadImage::of(object);
    for (const Region& region : image->layout().regions) {
      for (const Fixup& fixup : region.writable ? image->fixups(region.extent) : std::vector<Fixup>()) {
        if (fixup.kind != Fixup::Kind::relative || !has(names, fixup.addend)) continue;
        // In a type object and in a spec alike, the size follows the name. A pointer there is some other table's.
        const Bytes size = object.image().memory().at(fixup.address + word);
        if (size.holds(0, 4) && size.read<std::uint32_t>(0) != 0 &&
            object.image().pointer_at(fixup.address + word) == 0)
          return size.read<std::uint32_t>(0);
      }
    }
    return std::nullopt;
  });
}

}  // namespace linkclash::binary
