// The values of the abstract analyser. Whatever it does not model is `unknown`.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace linkclash::python {

enum class Type : std::uint8_t {
  unbound,  ///< No value at all: a missing name, key or argument.
  unknown,
  none,
  boolean,
  integer,
  flags,     ///< The dlopen flags in force when the module began, with these bits added.
  text,      ///< str or bytes
  path,      ///< pathlib.Path
  external,  ///< Something of the standard library's, by its dotted name. Some have models.
  list,
  tuple,
  set,
  dict,
  module,
  lazy_module,  ///< Imported when an attribute is first read.
  function,
  method,
  class_object,
  instance,
  context,      ///< A call of a @contextmanager function that waits for its `with`.
  lazy_import,  ///< What `lazy import` binds. Reading the name makes the import.
};

/// Small and trivially copied. What it points to lives as long as the analyser.
class Value {
 public:
  Value() = default;
  Value(Type type, void* object) : type_(type), object_(object) {}
  /// The text is not copied.
  Value(Type type, std::string_view text)
      : type_(type), size_(static_cast<std::uint32_t>(text.size())), text_(text.data()) {}

  static Value unbound() { return of(Type::unbound, 0); }
  static Value none() { return of(Type::none, 0); }
  static Value boolean(bool value) { return of(Type::boolean, value ? 1 : 0); }
  static Value integer(std::int64_t value) { return of(Type::integer, value); }
  static Value flags(std::int64_t added) { return of(Type::flags, added); }
  static Value literal(std::string_view text) { return {Type::text, text}; }
  static Value guess(bool value) { return boolean(value).guessed_if(true); }

  [[nodiscard]] Type type() const { return type_; }
  [[nodiscard]] bool is(Type other) const { return type_ == other; }
  [[nodiscard]] bool is_bound() const { return type_ != Type::unbound; }
  [[nodiscard]] bool is_number() const { return is(Type::integer) || is(Type::boolean); }
  [[nodiscard]] bool is_pathlike() const { return is(Type::text) || is(Type::path); }
  [[nodiscard]] bool is_sequence() const { return is(Type::list) || is(Type::tuple) || is(Type::set); }
  [[nodiscard]] bool is_object() const { return type_ >= Type::list; }
  /// Nothing can be decided from it.
  [[nodiscard]] bool is_vague() const { return type_ <= Type::unknown || is(Type::external); }
  /// Left out, or None.
  [[nodiscard]] bool is_absent() const { return is(Type::unbound) || is(Type::none); }

  /// It rests on a condition that could not be decided.
  [[nodiscard]] bool guessed() const { return guessed_; }
  [[nodiscard]] Value guessed_if(bool condition) const {
    Value copy = *this;
    copy.guessed_ = guessed_ || condition;
    return copy;
  }
  [[nodiscard]] Value or_else(const Value& other) const { return is_bound() ? *this : other; }

  [[nodiscard]] std::int64_t number() const { return is_number() || is(Type::flags) ? number_ : 0; }
  [[nodiscard]] std::string_view text() const {
    return is_pathlike() || is(Type::external) ? std::string_view(text_, size_) : std::string_view("");
  }
  template <typename Object>
  [[nodiscard]] Object& as() const {
    return *static_cast<Object*>(object_);
  }
  /// Equal as a key: objects compare by identity.
  [[nodiscard]] bool same_as(const Value& other) const;

 private:
  static Value of(Type type, std::int64_t number) {
    Value value;
    value.type_ = type;
    value.number_ = number;
    return value;
  }

  Type type_ = Type::unknown;
  bool guessed_ = false;
  std::uint32_t size_ = 0;
  union {
    std::int64_t number_ = 0;
    const char* text_;
    void* object_;
  };
};

struct Container {
  bool partial = false;     ///< It may hold more than is known.
  std::uint32_t epoch = 0;  ///< The trial that made it or last saved it.
};

/// A list, tuple or set.
struct List : Container {
  std::vector<Value> items;
};

/// A dictionary or a namespace, in the order of insertion.
class Table : public Container {
 public:
  struct Entry {
    Value key;
    Value value;  ///< Unbound once deleted.
  };

  [[nodiscard]] Value get(const Value& key) const;
  [[nodiscard]] Value get(std::string_view name) const { return get(Value::literal(name)); }
  void set(const Value& key, const Value& value);
  void set(std::string_view name, const Value& value) { set(Value::literal(name), value); }
  /// A copy, without what was deleted.
  [[nodiscard]] std::vector<Entry> entries() const;
  /// In the order of insertion, and perhaps deleted.
  [[nodiscard]] const Entry& at(std::size_t position) const { return entries_[position]; }
  /// Counts what was deleted too.
  [[nodiscard]] std::size_t size() const { return entries_.size(); }
  [[nodiscard]] bool empty() const;
  void clear();

  Value make_default = Value::unbound();  ///< Of a defaultdict.

 private:
  [[nodiscard]] std::size_t position_of(const Value& key) const;
  void index(std::size_t position);

  std::vector<Entry> entries_;
  std::vector<std::uint32_t> slots_;  // Positions from 1, by hash. Small tables have none.
};

struct Truth {
  bool value = false;
  bool guessed = false;
};

/// What is unknown is guessed to be false.
Truth truth_of(const Value& value);

}  // namespace linkclash::python
