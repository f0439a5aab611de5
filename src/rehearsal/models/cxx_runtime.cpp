// The parts of libstdc++ and libc++ that end the process, guard statics or write to streams.
#include "call.hpp"

namespace linkclash::rehearsal {
namespace {

Value acquire_guard(const Call& call) {
  return is_zero({require_known(call.memory().load(call.known(0), 1), "branches on")});
}

/// Only code that has a `catch` can stop an exception.
Value throw_exception(const Call& call) {
  for (const std::uint64_t place : call.world.evaluator().trail()) {
    const Binary* binary = call.world.linker().binary_at(place);
    if (binary != nullptr && binary->image->may_catch(place - binary->base)) {
      throw Stop{Stop::Kind::suspicion, "throws an exception"};
    }
  }
  fault("throws an exception that nothing catches");
}

}  // namespace

void add_cxx_models(Models& models) {
  models.add("_ZSt9terminatev __cxa_call_terminate", [](const Call&) -> Value { fault("calls std::terminate"); });
  models.add("_ZSt21__glibcxx_assert_fail*", [](const Call&) -> Value { fault("fails an assertion"); });
  models.add("__cxa_pure_virtual __cxa_deleted_virtual",
             [](const Call&) -> Value { fault("calls a pure virtual function"); });
  models.add("__cxa_allocate_exception",
             [](const Call& call) { return call.allocate(call.number(0), Value::garbage()); });
  models.add(
      "__cxa_throw __cxa_bad_cast __cxa_bad_typeid __cxa_throw_bad_array_new_length _ZSt16__throw_* "
      "_ZSt17__throw_* _ZSt18__throw_* _ZSt19__throw_* _ZSt20__throw_* _ZSt21__throw_* _ZSt22__throw_* "
      "_ZSt23__throw_* _ZSt24__throw_* _ZSt25__throw_* _ZSt28__throw_*",
      throw_exception);
  models.add("__cxa_rethrow _Unwind_Resume _Unwind_RaiseException",
             [](const Call& call) -> Value { give_up("calls ", call.name); });

  models.add("__cxa_guard_acquire", acquire_guard);
  models.add("__cxa_guard_release", [](const Call& call) {
    call.memory().store(call.known(0), 1, {1});
    return Value::anything();
  });

  models.add("_ZNSt8ios_base4Init* _ZNSaIcE*", gives_anything);
  models.add(
      "_ZNSols* _ZNSo3putEc _ZNSo5flushEv _ZNSo5writeE* _ZNSo9_M_insert* _ZSt16__ostream_insert* _ZSt4endl* "
      "_ZStlsISt11char_traitsIcEERSt13basic_ostream* _ZStlsIcSt11char_traitsIcESaIcEERSt13basic_ostream*",
      [](const Call& call) {
        // What a string stream holds is no longer known.
        if (addresses::stack.holds(call[0].bits) || addresses::heap.holds(call[0].bits))
          call.world.evaluator().forget_what_arguments_reach();
        return call[0];
      });
}

}  // namespace linkclash::rehearsal
