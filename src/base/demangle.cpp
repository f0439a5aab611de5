// The C++ runtime's demangler takes no limit, so a name that it could spend long on goes to a child process.
#include "linkclash/base/demangle.hpp"

#include <cxxabi.h>
#include <sys/time.h>

#include <csignal>
#include <cstdlib>
#include <map>
#include <memory>
#include <utility>
#include <vector>

#include "linkclash/base/child_process.hpp"
#include "linkclash/base/error.hpp"
#include "linkclash/base/text.hpp"

namespace linkclash {
namespace {

/// The demangler recurses on its input, and real names are far shorter.
constexpr std::size_t longest_name = 2048;
constexpr std::size_t longest_spelling = std::size_t{16} << 20;
constexpr std::size_t longest_answer = std::size_t{128} << 20;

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

/// As the demangler takes it; empty for a symbol that is not to be demangled.
std::string_view mangled_part(std::string_view symbol) {
  if (symbol.starts_with("__Z")) symbol.remove_prefix(1);
  return symbol.starts_with("_Z") && symbol.size() <= longest_name ? symbol : std::string_view();
}

/// Empty for a name that is not well formed.
std::string spell(std::string_view mangled) {
  if (mangled.empty()) return "";
  const std::unique_ptr<char, void (*)(void*)> plain(
      abi::__cxa_demangle(std::string(mangled).c_str(), nullptr, nullptr, nullptr), std::free);
  return plain ? plain.get() : "";
}

/// The spellings, each ended by a NUL; all are empty if one takes too long. Under one real name in a hundred comes
/// here. The limit is on CPU time, so that a busy machine gives the same answer.
std::string spell_with_time_limit(const std::vector<std::string_view>& names) {
  if (names.empty()) return "";
  try {
    return run_in_child("the demangler", 60, [&] {
      const itimerval tenth_of_a_second{.it_interval = {}, .it_value = {.tv_sec = 0, .tv_usec = 100'000}};
      static_cast<void>(std::signal(SIGPROF, SIG_DFL));
      std::string spellings;
      for (const std::string_view name : names) {
        setitimer(ITIMER_PROF, &tenth_of_a_second, nullptr);
        const std::string plain = spell(name);
        const itimerval never{};
        setitimer(ITIMER_PROF, &never, nullptr);
        spellings.append(plain).push_back('\0');
        if (spellings.size() > longest_answer) fail("the names are too long");
      }
      return spellings;
    });
  } catch (const Error&) {
    return std::string(names.size(), '\0');  // NOLINT(modernize-return-braced-init-list): that would be two characters.
  }
}

}  // namespace

void demangle_each(std::span<const std::string_view> symbols,
                   const std::function<void(std::string_view symbol, std::string_view plain)>& visit) {
  std::vector<bool> is_suspect;
  std::vector<std::string_view> suspects;
  for (const std::string_view symbol : symbols) {
    is_suspect.push_back(may_explode(mangled_part(symbol)));
    if (is_suspect.back()) suspects.push_back(mangled_part(symbol));
  }
  const std::string answer = spell_with_time_limit(suspects);
  const std::vector<std::string_view> spellings = split(answer, '\0');
  for (std::size_t at = 0, next = 0; at < symbols.size(); ++at) {
    const std::string plain = is_suspect[at] ? std::string(spellings.at(next++)) : spell(mangled_part(symbols[at]));
    visit(symbols[at], plain.empty() ? symbols[at] : plain);
  }
}

std::string demangle(std::string_view symbol) {
  std::string result;
  demangle_each({&symbol, 1}, [&](std::string_view, std::string_view plain) { result = plain; });
  return result;
}

}  // namespace linkclash
