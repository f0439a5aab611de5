#include <capstone/capstone.h>

#include <span>

#include <optional>
#include "architectures.hpp"
#include "linkclash/base/error.hpp"

namespace linkclash::binary::code {

namespace {

/// Capstone builds its tables for each handle, so a thread keeps one for each architecture.
class Capstone {
 public:
  static Capstone& of(Arch arch) {
    thread_local std::array<std::optional<Capstone>, 2> handles;
    std::optional<Capstone>& kept = handles.at(arch == Arch::x86_64 ? 0 : 1);
    return kept ? *kept : kept.emplace(arch);
  }

  explicit Capstone(Arch arch) {
    const bool is_x86 = arch == Arch::x86_64;
    if (cs_open(is_x86 ? CS_ARCH_X86 : CS_ARCH_ARM64, is_x86 ? CS_MODE_64 : CS_MODE_ARM, &handle) != CS_ERR_OK)
      fail("this build of Capstone cannot decode ", to_string(arch));
    cs_option(handle, CS_OPT_DETAIL, CS_OPT_ON);
    decoded = cs_malloc(handle);
  }
  Capstone(const Capstone&) = delete;
  Capstone& operator=(const Capstone&) = delete;
  ~Capstone() {
    cs_free(decoded, 1);
    cs_close(&handle);
  }

  csh handle = 0;
  cs_insn* decoded = nullptr;
};

}  // namespace

const Convention& Decoder::convention() const {
  return arch_ == Arch::x86_64 ? x86_64::convention : aarch64::convention;
}

Instruction Decoder::decode(const Bytes& code, std::uint64_t address) {
  Instruction instruction{.address = address, .next = address};
  const auto* bytes = reinterpret_cast<const std::uint8_t*>(code.text().data());
  std::size_t size = code.size();
  const auto& [handle, decoded] = Capstone::of(arch_);
  if (code.empty() || !cs_disasm_iter(handle, &bytes, &size, &instruction.next, decoded)) {
    instruction.flow = Flow::trap;
    return instruction;
  }
  const bool is_x86 = arch_ == Arch::x86_64;
  steps_.clear();
  Lowering out(detail_, steps_);
  if (!(is_x86 ? x86_64::translate(*decoded, instruction, out) : aarch64::translate(*decoded, instruction, out))) {
    cs_regs read;
    cs_regs written;
    std::uint8_t read_count = 0;
    std::uint8_t written_count = 0;
    cs_regs_access(handle, decoded, read, &read_count, written, &written_count);
    for (const std::uint16_t id : std::span(written, written_count)) {
      const Operand target = is_x86 ? x86_64::register_of(id) : aarch64::register_of(id);
      if (target.kind == Operand::Kind::in_register) out.forget(Operand::of_register(target.base));
    }
  }
  instruction.steps = steps_;
  return instruction;
}

}  // namespace linkclash::binary::code
