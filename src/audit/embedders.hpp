// Programs that embed Python. Each is audited once more, as the interpreter of the environments that it can use.
#pragma once

#include <string>
#include <vector>

#include "linkclash/audit/subject.hpp"
#include "linkclash/environment/targets.hpp"

namespace linkclash::audit {

/// Keeps only what pairs programs with Pythons, so that each environment can be freed once it is noted.
class Embedders {
 public:
  /// `reopen` gives the same environment again.
  void note(const Binaries& binaries, environment::Opener reopen);
  /// One for each pair of a program and a Python that it can use.
  [[nodiscard]] std::vector<environment::Opener> pairs() const;

 private:
  struct Home {
    environment::Interpreter python;
    std::shared_ptr<const source::Tree> tree;
    environment::Opener reopen;
  };
  struct Program {
    std::string path;
    std::string label;
    std::string library;  ///< The real path of the libpython that it loads.
  };

  [[nodiscard]] std::vector<const Home*> homes_of(const std::string& library) const;

  std::vector<Home> homes_;
  std::vector<Program> programs_;
};

}  // namespace linkclash::audit
