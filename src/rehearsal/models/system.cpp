// The rest of the C library: ending, threads, output and dlopen. There is one thread, and output goes nowhere.
#include "call.hpp"
#include "linkclash/base/path.hpp"

namespace linkclash::rehearsal {
namespace {

Value end_process(const Call& call) {
  const auto status = static_cast<int>(require_known(call[0].cut(1), "exits with"));
  throw Stop{Stop::Kind::exit, concat("exits with status ", status), status};
}

Value at_exit(const Call& call) {
  call.world.progress().exit_handlers.push_back({call[0], call.name.view() == "atexit" ? Value::anything() : call[1]});
  return {};
}

Value run_once(const Call& call) {
  // Its first value differs from system to system, but is never this.
  constexpr Value done{2};
  if (require_known(call.memory().load(call.known(0), 4), "branches on") != done.bits) {
    call.memory().store(call[0], 4, done);
    call.world.call(call[1], {});
  }
  return {};
}

Value create_key(const Call& call) {
  auto& keys = call.world.progress().thread_keys;
  const std::uint64_t key = keys.size() + 1;
  keys[key] = {};
  // macOS has wider keys than Linux.
  const bool is_wide =
      call.world.actor() != nullptr && call.world.actor()->file->object->header().format == binary::Format::macho;
  call.memory().store(call.known(0), is_wide ? 8 : 4, {key});
  return {};
}

Value read_key(const Call& call) {
  const auto& keys = call.world.progress().thread_keys;
  const auto found = keys.find(call.number(0, 4));
  return found != keys.end() ? found->second : Value::anything();
}

Value read_variable(const Call& call) {
  const process::Variable* variable = call.world.process().variable(call.text(0));
  return variable != nullptr ? call.world.new_text(variable->value) : Value();
}

/// Reads the strings that a format names, as far as their arguments are in registers.
template <std::size_t Place>
Value formats(const Call& call) {
  // Apple passes them on the stack.
  if (call.world.actor() == nullptr || call.world.actor()->file->object->header().format == binary::Format::macho)
    return Value::anything();
  try {
    const std::string format = call.text(Place);
    std::size_t next = Place + 1;
    for (std::size_t at = format.find('%'); at != std::string::npos; at = format.find('%', at + 1)) {
      const std::size_t start = at;
      at = format.find_first_not_of("0123456789-+ #.hlLzjt", at + 1);
      if (at == std::string::npos || next >= call.arguments.size() || !contains("%diuxXocpsfeg", {&format[at], 1}))
        break;
      // glibc writes "(null)" for that, and a precision may be 0.
      if (format[at] == 's' && at == start + 1 && call[next].is_known() && call[next].bits != 0)
        call.memory().load(call[next], 1);
      next += contains("%feg", {&format[at], 1}) ? 0 : 1;
    }
  } catch (const Unknowable&) {
    return Value::anything();
  }
  return Value::anything();
}

template <std::size_t Place>
Value formats_into(const Call& call) {
  formats<Place>(call);
  throw Unknowable();  // How much it writes.
}

Value fill_buffer(const Call& call) {
  if (call.number(1) != 0) call.memory().fill(call.known(0), call.number(1), Value::anything());
  return Value::anything();
}

/// A handle is the address of an external that is named for the library's place in the process.
constexpr std::string_view handle_prefix = "<library>";

Value open_library(const Call& call) {
  const process::Process& process = call.world.process();
  const auto handle = [&](loader::Index index) {
    return Value{call.world.linker().binaries().address_of({Name(concat(handle_prefix, index))})};
  };
  if (call.number(0) == 0) return handle(loader::none);
  for (const auto& opening : std::span(process.openings()).subspan(1)) {
    const loader::Index root = opening->result.root;
    if (root == loader::none || has(call.world.progress().opened, &process.file(root))) continue;
    call.settle_argument(call[0], base_name(process.file(root).path));
  }
  if (call.world.progress().open_arguments.contains(call[0].bits)) give_up("opens a library that is not known");
  const std::string request = call.text(0);
  for (loader::Index index = 0; index < process.map().size(); ++index) {
    const loader::File& file = process.file(index);
    const auto is_named = [&](std::string_view path) { return base_name(path) == base_name(request); };
    if (!is_named(file.path) && !is_named(process.map()[index].path)) continue;
    call.world.open(index);
    return handle(index);
  }
  return Value::anything();
}

Value find_symbol(const Call& call) {
  Linker& linker = call.world.linker();
  const External* handle = linker.binaries().external_at(call.number(0));
  if (handle == nullptr || !handle->name.view().starts_with(handle_prefix)) return Value::anything();
  const auto index =
      static_cast<loader::Index>(parse_integer(handle->name.view().substr(handle_prefix.size())).value_or(-1));
  if (index >= call.world.process().map().size()) return Value::anything();
  const Origin origin = linker.look_up(index >= 0 ? &call.world.process().file(index) : nullptr, Name(call.text(1)));
  return origin != no_origin ? Value{.bits = linker.target(origin).address, .origin = origin} : Value::anything();
}

}  // namespace

void add_system_models(Models& models) {
  models.add("abort", [](const Call&) -> Value { fault("calls abort"); });
  models.add("__assert_fail __assert_rtn __assert", [](const Call&) -> Value { fault("fails an assertion"); });
  models.add("__stack_chk_fail __chk_fail", [](const Call&) -> Value { fault("overwrites its stack"); });
  models.add("exit _exit _Exit quick_exit err errx", end_process);
  models.add("longjmp _longjmp siglongjmp __longjmp_chk pthread_exit raise kill fork vfork error exec*",
             [](const Call& call) -> Value { give_up("calls ", call.name); });
  models.add("__libc_start_main", [](const Call& call) -> Value { throw MainFound{call[0]}; });
  models.add("atexit __cxa_atexit __cxa_thread_atexit __cxa_thread_atexit_impl _tlv_atexit", at_exit);

  models.add("pthread_once", run_once);
  models.add("pthread_key_create __pthread_key_create", create_key);
  models.add_pure("pthread_getspecific", read_key);
  models.add("pthread_setspecific", [](const Call& call) {
    call.world.progress().thread_keys[call.number(0, 4)] = call[1];
    return Value();
  });
  models.add(
      "pthread_mutex* pthread_rwlock* pthread_spin_* pthread_cond_init pthread_cond_destroy pthread_cond_signal "
      "pthread_cond_broadcast pthread_key_delete pthread_atfork __register_atfork os_unfair_lock_* "
      "__cxa_finalize __gmon_start__ _ITM_* __register_frame_info __deregister_frame_info sched_yield "
      "getauxval __getauxval dlclose fflush",
      gives_zero);
  models.add("pthread_self getpid", [](const Call&) { return Value{.bits = 1000, .is_quantity = true}; });
  models.add("__errno_location __error",
             [](const Call& call) { return Value{call.world.linker().binaries().address_of({Name("<errno>")})}; });
  models.add_pure("__tls_get_addr", [](const Call& call) {
    Value module = call.memory().load(call.known(0), 8);
    module.origin = no_origin;
    return add(module, call.memory().load(add(call[0], {8}), 8));
  });

  models.add("vprintf vfprintf vdprintf __vfprintf_chk puts fputs fputc putc putchar fwrite write perror syslog",
             gives_anything);
  models.add("printf", formats<0>);
  models.add("fprintf dprintf __printf_chk", formats<1>);
  models.add("__fprintf_chk __dprintf_chk", formats<2>);
  models.add("sprintf", formats_into<1>);
  models.add("__sprintf_chk", formats_into<3>);
  models.add("snprintf", [](const Call& call) { return fill_buffer(call), formats<2>(call); });
  models.add("vsnprintf __snprintf_chk __vsnprintf_chk", fill_buffer);
  models.add_pure("getenv secure_getenv", read_variable);
  models.add("dlopen", open_library);
  models.add_pure("dlsym", find_symbol);
}

}  // namespace linkclash::rehearsal
