// The C++ runtime's demangler takes no limit, so a name that it could spend long on goes to a child process.
#include <cxxabi.h>
#include <sys/time.h>

#include <csignal>
#include <cstdlib>
#include <map>
#include <memory>
#include <utility>

#include "linkclash/base/child_process.hpp"
#include "linkclash/base/error.hpp"
#include "linkclash/base/text.hpp"

namespace linkclash {
namespace {

/// The demangler recurses on its input, and real names are far shorter.
constexpr std::size_t longest_name = 2048;
constexpr std::size_t longest_spelling = std::size_t{16} << 20;

/// The substitution, as in S_ or S1A_, or the template parameter, as in T0_, that `text` starts with.
std::string_view leading_reference(std::string_view text) {
  if (text.front() != 'S' && text.front() != 'T') return {};
  const std::size_t end = text.find_first_not_of("0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ");
  return end < 4 && text[end] == '_' ? text.substr(0, end + 1) : std::string_view();
}

/// A reference repeats an earlier part, references included, so 400 bytes can spell out terabytes. This takes each
/// to repeat all that precedes its first use, and each pack expansion (Dp) to lie inside the one before.
bool may_explode(std::string_view name) {
  std::map<std::string_view, std::size_t> substitutions;
  std::size_t size = 0;
  bool has_pack = false;
  for (std::string_view rest = name; !rest.empty() && size <= longest_spelling; rest.remove_prefix(1)) {
    ++size;
    if (rest.starts_with("Dp") && std::exchange(has_pack, true)) size *= name.size();
    const std::string_view reference = leading_reference(rest);
    if (reference.empty()) continue;
    // Which parameter T_ means depends on where it stands.
    size += reference.starts_with('S') ? substitutions.emplace(reference, size).first->second : size;
  }
  return size > longest_spelling;
}

/// Empty for a name that is not well formed.
std::string spell(const std::string& mangled) {
  const std::unique_ptr<char, void (*)(void*)> plain(abi::__cxa_demangle(mangled.c_str(), nullptr, nullptr, nullptr),
                                                     std::free);
  return plain ? plain.get() : "";
}

/// Under one real name in a hundred comes here. The limit is on CPU time, so that a busy machine gives the same answer.
std::string spell_with_time_limit(const std::string& mangled) {
  try {
    return run_in_child("the demangler", 60, [&] {
      const itimerval tenth_of_a_second{.it_interval = {}, .it_value = {.tv_sec = 0, .tv_usec = 100'000}};
      static_cast<void>(std::signal(SIGPROF, SIG_DFL));
      setitimer(ITIMER_PROF, &tenth_of_a_second, nullptr);
      return spell(mangled);
    });
  } catch (const Error&) {
    return "";
  }
}

}  // namespace

std::string demangle(std::string_view symbol) {
  const std::string mangled(symbol.starts_with("__Z") ? symbol.substr(1) : symbol);
  if (!mangled.starts_with("_Z") || mangled.size() > longest_name) return std::string(symbol);
  std::string plain = may_explode(mangled) ? spell_with_time_limit(mangled) : spell(mangled);
  return plain.empty() ? std::string(symbol) : std::move(plain);
}

}  // namespace linkclash
