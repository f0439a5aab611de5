// malloc and its family. An allocation never fails, and no address is given out twice.
#include "call.hpp"

namespace linkclash::rehearsal {
namespace {

Value allocate(const Call& call) { return call.allocate(call.number(0), Value::garbage()); }

Value allocate_zeros(const Call& call) {
  std::uint64_t size = 0;
  return __builtin_mul_overflow(call.number(0), call.number(1), &size) ? Value() : call.allocate(size, {});
}

Value release(const Call& call) {
  if (call.number(0) != 0) call.memory().release(call.number(0));
  return Value::anything();
}

Value resize(const Call& call) {
  const std::uint64_t size = call.number(1);
  const std::uint64_t old_size = call.number(0) != 0 ? call.memory().size_of_block(call.number(0)) : 0;
  const Value block = call.allocate(size, Value::garbage());
  call.memory().copy(block, call[0], std::min(size, old_size));
  release(call);
  return block;
}

}  // namespace

void add_heap_models(Models& models) {
  models.add_pure("malloc valloc _Znwm* _Znam* PyMem_Malloc PyMem_RawMalloc PyObject_Malloc", allocate);
  models.add_pure("calloc PyMem_Calloc PyMem_RawCalloc", allocate_zeros);
  models.add_pure("free _ZdlPv* _ZdaPv* PyMem_Free PyMem_RawFree PyObject_Free", release);
  models.add("realloc PyMem_Realloc PyMem_RawRealloc", resize);
  models.add_pure("aligned_alloc memalign",
                  [](const Call& call) { return call.allocate(call.number(1), Value::garbage()); });
  models.add("posix_memalign", [](const Call& call) {
    call.memory().store(call.known(0), 8, call.allocate(call.number(2), Value::garbage()));
    return Value();
  });
}

}  // namespace linkclash::rehearsal
