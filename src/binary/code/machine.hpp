// What is known of the registers and the stack at one point in a function.
#pragma once

#include "../image.hpp"
#include "linkclash/binary/behaviour.hpp"
#include "lowering.hpp"

namespace linkclash::binary::code {

struct Value {
  enum class Kind : std::uint8_t {
    bits,      ///< Partly known, or not at all: the bits in `number` are set.
    constant,  ///< `number`, which may be an address in the file.
    stack,     ///< `number` bytes from where the stack pointer began.
    symbol,    ///< `number` bytes into what `slot` is bound to.
    object,    ///< `number` bytes from the unknown value that `origin` stands for.
  };

  Kind kind = Kind::bits;
  bool is_indexed = false;  ///< Of a symbol or an object: something unknown was added too.
  Origin origin = 0;
  std::uint32_t from_float_mode = 0;  ///< The bits that are still as they were read from the control register.
  std::uint64_t number = 0;
  const Slot* slot = nullptr;

  /// Where in the file this points, or 0.
  [[nodiscard]] std::uint64_t address() const {
    if (kind == Kind::symbol) return slot->own_address;
    return kind == Kind::constant ? number : 0;
  }
  /// The origin of a symbol or an object, or 0.
  [[nodiscard]] Origin base() const { return kind == Kind::symbol ? origin_of_variable(slot->symbol) : origin; }
  [[nodiscard]] std::uint64_t known_ones() const { return kind == Kind::bits || kind == Kind::constant ? number : 0; }
  friend bool operator==(const Value&, const Value&) = default;
};

class Machine {
 public:
  Machine(const Image& image, const Convention& convention);

  /// From here on the arguments, what calls return and what is loaded through those are objects.
  void name_objects();

  [[nodiscard]] Value read(const Operand& operand) const;
  [[nodiscard]] Value place_of(const Operand& memory) const;
  [[nodiscard]] Value local(std::uint64_t offset, std::uint8_t size) const;
  [[nodiscard]] const Value& argument(std::size_t index) const {
    return registers_.at(convention_->arguments.at(index));
  }
  [[nodiscard]] const Value& result() const { return registers_.at(convention_->result); }

  void run(const Step& step);
  /// Forgets what a called function may have changed.
  void return_from_call(Origin result = 0);
  /// The state in which a function called from here starts.
  [[nodiscard]] Machine callee() const;
  /// Keeps what is also true of another path to the same point. Returns whether anything was lost.
  bool join(const Machine& other);

 private:
  struct Local {
    std::uint64_t offset = 0;
    std::uint8_t size = 0;
    Value value;
  };

  void write(const Operand& target, Value value);
  void forget_locals(std::uint64_t offset, std::uint64_t size);

  const Image* image_;
  const Convention* convention_;
  std::array<Value, register_count> registers_;
  std::vector<Local> locals_;
  bool names_objects_ = false;
};

}  // namespace linkclash::binary::code
