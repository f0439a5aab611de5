#include "models.hpp"

#include "call.hpp"

namespace linkclash::rehearsal {
namespace {

const Models& all_models() {
  static const Models models = [] {
    Models all;
    for (const auto add : {add_heap_models, add_string_models, add_system_models, add_cxx_models, add_python_models}) {
      add(all);
    }
    return all;
  }();
  return models;
}

bool is_standard_stream(std::string_view name) {
  return name == "_ZSt4cout" || name == "_ZSt4cerr" || name == "_ZSt4clog";
}

/// Enough of libstdc++'s std::ostream for an inlined std::endl, which finds the stream's ctype and widens a newline.
void describe_stream(Page& page, Binaries& binaries) {
  constexpr std::uint64_t vtable_start = 24, ctype_pointer = 248, state = 40;
  const std::uint64_t parts = binaries.address_of({Name("<stream parts>")});
  page.set(0, 8, {parts + vtable_start});
  page.set(state, 4, {});
  page.set(ctype_pointer, 8, {parts});
}

void describe_stream_parts(Page& page) {
  constexpr std::uint64_t offset_of_base = 8, can_widen = 56;
  page.set(0, 8, {offset_of_base});
  page.set(can_widen, 1, {1});
}

}  // namespace

Value Call::require(const Value& value) const {
  if (value.is_garbage()) fault("gives ", name, " a value that was never set");
  if (!value.is_known()) throw Unknowable();
  return value;
}

unsigned char Call::byte(const Value& start, std::uint64_t offset) const {
  world.budget().spend(offset % 4 == 0 ? 1 : 0);
  return static_cast<unsigned char>(require(memory().load(add(start, {offset}), 1)).bits);
}

std::string Call::text(std::size_t index, std::uint64_t longest) const {
  const Value start = known(index);
  std::string result;
  while (result.size() < longest) {
    const unsigned char next = byte(start, result.size());
    if (next == 0) break;
    result += static_cast<char>(next);
  }
  return result;
}

bool Call::settle_argument(const Value& word, std::string_view text) const {
  if (!word.is_known() || text.size() >= longest_argument || world.progress().open_arguments.erase(word.bits) == 0) {
    return false;
  }
  memory().copy(word, world.new_text(text), text.size() + 1);
  return true;
}

void Models::insert(std::string_view names, Entry entry) {
  for (const std::string_view name : split(names, ' ')) {
    if (name.ends_with('*')) {
      by_prefix_.emplace_back(name.substr(0, name.size() - 1), entry);
    } else {
      exact_.emplace(name, entry);
    }
  }
}

void Models::add(std::string_view names, Model model) { insert(names, {model, false}); }
void Models::add_pure(std::string_view names, Model model) { insert(names, {model, true}); }

Models::Entry Models::find(std::string_view name) const {
  if (const auto found = exact_.find(name); found != exact_.end()) return found->second;
  for (const auto& [prefix, entry] : by_prefix_) {
    if (name.starts_with(prefix)) return entry;
  }
  return {};
}

Value call_model(World& world, Name function) {
  const Models::Entry entry = all_models().find(function);
  if (entry.model != nullptr) {
    Call call{world, function};
    for (std::size_t index = 0; index < call.arguments.size(); ++index) {
      call.arguments.at(index) = world.evaluator().argument(index);
    }
    try {
      return entry.model(call);
    } catch (const Unknowable&) {
      constexpr std::uint64_t steps_a_throw = 50;
      world.budget().spend(steps_a_throw);
    }
  }
  if (!entry.is_pure) world.evaluator().forget_what_arguments_reach();
  return Value::anything();
}

bool replaces_definition(Name name, const binary::Object& definer) {
  const std::string_view text = name;
  if (is_standard_stream(text)) return true;
  if (!text.starts_with("_Z") && !text.starts_with("__cxa_") && !text.starts_with("_Unwind_")) return false;
  // A program may bring its own operator new and delete.
  const bool is_replaceable = text.starts_with("_Zn") || text.starts_with("_Zd");
  return all_models().find(text).model != nullptr && (!is_replaceable || definer.defines(Name("__cxa_throw")));
}

bool preserves_registers(Name function) {
  return function.view() == "_tlv_bootstrap" || function.view() == "___chkstk_darwin";
}

void describe_variable(Name name, std::uint64_t address, Page& page, Binaries& binaries) {
  const std::string_view text = name;
  if (text == "__stack_chk_guard") page.set(0, 8, {addresses::canary});
  if (text == "__libc_single_threaded") page.set(0, 1, {1});
  if (text == "<errno>") page.set(0, 4, {});
  if (text == "<stream parts>") describe_stream_parts(page);
  if (is_standard_stream(text)) describe_stream(page, binaries);
  // A reference count that never falls to zero.
  if (text == "_Py_NoneStruct" || text == "_Py_TrueStruct" || text == "_Py_FalseStruct") page.set(0, 8, {1 << 20});
  if (text.starts_with("PyExc_") || text == "stdout" || text == "stderr") page.set(0, 8, {address + Page::size});
}

}  // namespace linkclash::rehearsal
