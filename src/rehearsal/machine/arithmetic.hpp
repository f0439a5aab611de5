// What a step computes from values that are partly known.
#pragma once

#include "linkclash/binary/instruction.hpp"
#include "value.hpp"

namespace linkclash::rehearsal {

/// For the actions that need only their operands and the flags.
Value compute(const binary::code::Step& step, const Value& left, const Value& right, const Value& flags);
Value flags_after(const binary::code::Step& step, const Value& left, const Value& right, const Value& result,
                  const Value& before);
Value add(const Value& left, const Value& right);
/// 1, 0 or one unknown bit.
Value is_zero(const Value& value);
Value choose(const Value& decision, const Value& if_set, const Value& if_zero);

}  // namespace linkclash::rehearsal
