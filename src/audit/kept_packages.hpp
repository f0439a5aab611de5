// Installed packages that no index has, such as the user's own. `pin` takes them into each trial as they are.
#pragma once

#include <string>

#include "linkclash/environment/environment.hpp"
#include "linkclash/manifest/install.hpp"

namespace linkclash::audit {

/// Whether it was installed from a folder, a file or a URL, so that an index's release of that name is another thing.
bool is_direct(const environment::Package& package);

/// Copies what it has in site-packages, and below the prefix, to the same places in another installation.
void copy_package(const environment::Environment& environment, const environment::Package& package,
                  const manifest::Installation& into);

}  // namespace linkclash::audit
