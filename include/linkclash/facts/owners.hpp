// Internal. Whose a file is, and what to call it.
#pragma once

#include <string>

#include "linkclash/loader/catalog.hpp"
#include "linkclash/python/module.hpp"

namespace linkclash::facts {

/// Who to call a file's owner in a message: its package, or else its own name.
std::string owner_name(const loader::File& file);
/// "a and b" for two packages' files, and otherwise the two files.
std::string both_named(const loader::File& one, const loader::File& other);
/// A file's package and name, less all that a move or a rebuild changes.
std::string identity(const loader::File& file);
/// Both identities, whichever comes first.
std::string identity(const loader::File& one, const loader::File& other);
/// Both owners, whichever comes first: for a cause that spans the files of two packages.
std::string owner_identity(const loader::File& one, const loader::File& other);
/// Whether one package holds both. Files of no package have no owner in common.
bool same_owner(const loader::File& one, const loader::File& other);
/// Of a package that is in place, as opposed to a build, a checkout or a wheel under audit.
bool is_installed(const loader::File& file);
/// Of a wheel or conda package that was named as a target, and so has yet to meet its users' other packages.
bool is_up_for_release(const loader::File& file);
/// "numpy 2.1.0"
std::string name_and_version(const environment::Package& package);

/// "torch/__init__.py:81"
std::string describe(const environment::Environment& environment, const python::SourceLine& line);

}  // namespace linkclash::facts
