#include <capstone/capstone.h>

#include <span>

#include "architectures.hpp"
#include "linkclash/base/error.hpp"

namespace linkclash::binary::code {

Decoder::Decoder(Arch arch, Detail detail) : arch_(arch), detail_(detail) {
  const bool is_x86 = arch == Arch::x86_64;
  if (cs_open(is_x86 ? CS_ARCH_X86 : CS_ARCH_ARM64, is_x86 ? CS_MODE_64 : CS_MODE_ARM, &handle_) != CS_ERR_OK) {
    fail("this build of Capstone cannot decode ", to_string(arch));
  }
  cs_option(handle_, CS_OPT_DETAIL, CS_OPT_ON);
  scratch_ = cs_malloc(handle_);
}

Decoder::~Decoder() {
  cs_free(scratch_, 1);
  cs_close(&handle_);
}

const Convention& Decoder::convention() const {
  return arch_ == Arch::x86_64 ? x86_64::convention : aarch64::convention;
}

Instruction Decoder::decode(const Bytes& code, std::uint64_t address) {
  Instruction instruction{.address = address, .next = address};
  const auto* bytes = reinterpret_cast<const std::uint8_t*>(code.text().data());
  std::size_t size = code.size();
  if (code.empty() || !cs_disasm_iter(handle_, &bytes, &size, &instruction.next, scratch_)) {
    instruction.flow = Flow::trap;
    return instruction;
  }
  const bool is_x86 = arch_ == Arch::x86_64;
  steps_.clear();
  Lowering out(detail_, steps_);
  if (!(is_x86 ? x86_64::translate(*scratch_, instruction, out) : aarch64::translate(*scratch_, instruction, out))) {
    cs_regs read;
    cs_regs written;
    std::uint8_t read_count = 0;
    std::uint8_t written_count = 0;
    cs_regs_access(handle_, scratch_, read, &read_count, written, &written_count);
    for (const std::uint16_t id : std::span(written, written_count)) {
      const Operand target = is_x86 ? x86_64::register_of(id) : aarch64::register_of(id);
      if (target.kind == Operand::Kind::in_register) out.forget(Operand::of_register(target.base));
    }
  }
  instruction.steps = steps_;
  return instruction;
}

}  // namespace linkclash::binary::code
