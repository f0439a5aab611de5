// The layouts and slot numbers are those of CPython's stable ABI.
#include "python.hpp"

#include "call.hpp"

namespace linkclash::rehearsal {
namespace {

constexpr std::uint64_t state_size_field = 56, methods_field = 64, slots_field = 72;
constexpr std::uint64_t method_size = 32, slot_size = 16;
constexpr std::uint64_t create_slot = 1, exec_slot = 2;

Value field(World& world, const Value& record, std::uint64_t offset, unsigned size = 8) {
  world.budget().spend(1);
  const Value value = world.memory().load(add(record, {offset}), size);
  require_known(value, "describes its module with");
  return value;
}

Value new_object(World& world) {
  constexpr std::uint64_t size = 256, never_released = 1 << 20;
  const Value object = world.memory().allocate(size, Value::anything(), nullptr);
  world.memory().store(object, 8, {never_released});
  return object;
}

Value new_number(const Call& call, const Value& number) {
  const Value object = new_object(call.world);
  call.world.progress().python_numbers[object.bits] = number;
  return object;
}

void add_methods(World& world, const Value& module, const Value& table) {
  for (Value entry = table; table.bits != 0 && field(world, entry, 0).bits != 0; entry = add(entry, {method_size})) {
    std::string name;
    const Value text = field(world, entry, 0);
    while (const auto letter = static_cast<char>(field(world, text, name.size(), 1).bits)) name += letter;
    world.progress().methods[world.actor()].push_back({name, field(world, entry, 8), module});
  }
}

Value create_module(World& world, const Value& definition) {
  const Value module = new_object(world);
  const auto state_size = static_cast<std::int64_t>(field(world, definition, state_size_field).bits);
  world.progress().python_states[module.bits] =
      state_size > 0 ? world.memory().allocate(state_size, {}, world.actor()) : Value();
  add_methods(world, module, field(world, definition, methods_field));
  return module;
}

void require_object(const Value& result) {
  if (result.is_garbage() || (result.is_known() && result.bits == 0)) fault("raises a Python exception");
}

void run_slots(World& world, const Value& module, const Value& slots) {
  for (Value slot = slots; slots.bits != 0 && field(world, slot, 0, 4).bits != 0; slot = add(slot, {slot_size})) {
    const std::uint64_t kind = field(world, slot, 0, 4).bits;
    if (kind == create_slot) give_up("creates its own module object");
    if (kind != exec_slot) continue;
    if (world.call(field(world, slot, 8), {module}).cut(4).bits != 0) fault("raises a Python exception");
  }
}

}  // namespace

void import_extension(World& world, const Value& function, bool gives_slots) {
  const Value result = world.call(function, {});
  require_object(result);
  require_known(result, "gives Python");
  if (gives_slots) give_up("describes its module with slots alone");
  if (world.progress().python_states.contains(result.bits)) return;
  run_slots(world, create_module(world, result), field(world, result, slots_field));
}

Value call_method(World& world, const Method& method) {
  const Value result =
      world.call(method.function, {method.module, Value::anything(), Value::anything(), Value::anything()});
  require_object(result);
  if (!result.is_known()) return Value::anything();
  if (const External* constant = world.linker().binaries().external_at(result.bits)) {
    if (constant->name.view() == "_Py_TrueStruct") return {1};
    if (constant->name.view() == "_Py_FalseStruct" || constant->name.view() == "_Py_NoneStruct") return {};
  }
  const auto number = world.progress().python_numbers.find(result.bits);
  return number != world.progress().python_numbers.end() ? number->second : Value::anything();
}

void add_python_models(Models& models) {
  models.add("PyModule_Create2", [](const Call& call) { return create_module(call.world, call.known(0)); });
  models.add("PyModuleDef_Init Py_NewRef Py_XNewRef", gives_first_argument);
  models.add("PyModule_AddFunctions",
             [](const Call& call) { return add_methods(call.world, call[0], call.known(1)), Value(); });
  models.add_pure("PyModule_GetState", [](const Call& call) {
    const auto state = call.world.progress().python_states.find(call.number(0));
    return state != call.world.progress().python_states.end() ? state->second : Value::anything();
  });
  models.add(
      "PyLong_FromLong PyLong_FromLongLong PyLong_FromSsize_t PyLong_FromSize_t PyLong_FromUnsignedLong "
      "PyLong_FromUnsignedLongLong",
      [](const Call& call) { return new_number(call, call[0]); });
  models.add("PyBool_FromLong", [](const Call& call) {
    Value truth = is_zero(is_zero(call[0]));
    truth.is_quantity = call[0].is_quantity;
    return new_number(call, truth);
  });
  models.add(
      "PyUnicode_From* PyUnicode_InternFromString PyBytes_From* PyFloat_FromDouble PyLong_FromVoidPtr "
      "Py_BuildValue _Py_BuildValue_SizeT PyDict_New PyModule_GetDict PyErr_NewException* PyType_FromSpec* "
      "PyType_FromModuleAndSpec PyCapsule_New Py_GetConstant*",
      [](const Call& call) { return new_object(call.world); });
  models.add(
      "PyModule_Add* PyDict_SetItem* PyType_Ready PyUnstable_Module_SetGIL Py_IncRef Py_DecRef _Py_IncRef "
      "_Py_DecRef _Py_Dealloc PyEval_SaveThread PyEval_RestoreThread PyGILState_Ensure PyGILState_Release",
      gives_zero);
  models.add("PyErr_Set* PyErr_Format PyErr_NoMemory", [](const Call& call) {
    call.world.progress().has_python_error = true;
    return Value();
  });
  models.add("PyErr_Clear", [](const Call& call) {
    call.world.progress().has_python_error = false;
    return Value::anything();
  });
  models.add("PyErr_Occurred", [](const Call& call) {
    return call.world.progress().has_python_error ? new_object(call.world) : Value();
  });
  models.add("Py_FatalError _Py_FatalErrorFunc", [](const Call&) -> Value { fault("calls Py_FatalError"); });
}

}  // namespace linkclash::rehearsal
