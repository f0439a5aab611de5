// What a model is given, and how each file of models lists its own.
#pragma once

#include "../machine/arithmetic.hpp"
#include "../machine/world.hpp"

namespace linkclash::rehearsal {

/// Thrown by a model that needs an argument which is not known. The call is then like one that has no model.
struct Unknowable {};

struct Call {
  World& world;
  Name name;
  std::array<Value, 6> arguments;

  [[nodiscard]] Memory& memory() const { return world.memory(); }
  [[nodiscard]] const Value& operator[](std::size_t index) const { return arguments.at(index); }
  /// An argument that must be known, of `size` bytes.
  [[nodiscard]] Value known(std::size_t index, unsigned size = 8) const {
    return require(arguments.at(index).cut(size));
  }
  [[nodiscard]] std::uint64_t number(std::size_t index, unsigned size = 8) const { return known(index, size).bits; }
  /// A byte of a string, which must be known.
  [[nodiscard]] unsigned char byte(const Value& start, std::uint64_t offset) const;
  [[nodiscard]] std::string text(std::size_t index, std::uint64_t longest = UINT64_MAX) const;
  [[nodiscard]] Value allocate(std::uint64_t size, const Value& content) const {
    return memory().allocate(size, content, world.actor());
  }
  /// Makes an open word of the command line into `text`. Returns whether it was one.
  bool settle_argument(const Value& word, std::string_view text) const;  // NOLINT(modernize-use-nodiscard)
  [[nodiscard]] Value require(const Value& value) const;
};

using Model = Value (*)(const Call&);

class Models {
 public:
  /// `names` are separated by spaces. One that ends in `*` stands for all that start so.
  void add(std::string_view names, Model model);
  /// For functions that write no memory, so that unknown arguments only make the result unknown.
  void add_pure(std::string_view names, Model model);

  struct Entry {
    Model model = nullptr;
    bool is_pure = false;
  };
  [[nodiscard]] Entry find(std::string_view name) const;

 private:
  void insert(std::string_view names, Entry entry);

  std::unordered_map<std::string_view, Entry> exact_;
  std::vector<std::pair<std::string_view, Entry>> by_prefix_;
};

inline Value gives_zero(const Call& /*call*/) { return {}; }
inline Value gives_anything(const Call& /*call*/) { return Value::anything(); }
inline Value gives_first_argument(const Call& call) { return call[0]; }
inline Value signed_value(std::int64_t number) { return {static_cast<std::uint64_t>(number)}; }

void add_heap_models(Models& models);
void add_string_models(Models& models);
void add_system_models(Models& models);
void add_cxx_models(Models& models);
void add_python_models(Models& models);

}  // namespace linkclash::rehearsal
