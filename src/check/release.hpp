// What the release checks have in common: each looks at one wheel at a time.
#pragma once

#include "linkclash/base/text.hpp"
#include "linkclash/check/check.hpp"
#include "linkclash/facts/wheel.hpp"

namespace linkclash::check {

/// A Check::audit that calls `AuditWheel` for each wheel.
template <auto AuditWheel>
void each_wheel(const Context& context, Hazards& hazards) {
  for (const facts::Wheel& wheel : facts::wheels_of(context)) AuditWheel(context, wheel, hazards);
}

/// Its cause names the distribution and no file, so that the wheels for other Pythons and platforms share it.
inline Hazard wheel_hazard(const facts::Wheel& wheel, std::string rule, Conflict conflict, Reach reach,
                           std::string_view cause) {
  Hazard hazard(std::move(rule), conflict, reach, concat(normal_package_name(wheel.package().name), ' ', cause));
  hazard.blame(wheel.package());
  return hazard;
}

/// "a/b.so", or "a/b.so and 2 other files".
inline std::string name_files(const std::vector<const loader::File*>& files) {
  if (files.size() == 1) return files.front()->label;
  return concat(files.front()->label, " and ", counted(files.size() - 1, "other file"));
}

}  // namespace linkclash::check
