// Libraries that use the initial-exec model take their thread-local variables from a small area that is sized when the
// process starts. The one that no longer fits cannot be opened.
#include <set>

#include "../load_failures.hpp"
#include "linkclash/base/text.hpp"

namespace linkclash::check {
namespace {

using loader::Failure;
using loader::File;
using process::Entry;

/// Beyond this many, it is doubtful that one program imports them all.
constexpr std::size_t most_imports_for_error = 4;

std::uint64_t block_size(const File& file) { return file.object->header().tls_size; }

const loader::StaticTls& fullest(const loader::LinkMap& map) {
  return map.oldest_static_tls().used > map.static_tls().used ? map.oldest_static_tls() : map.static_tls();
}

class StaticTlsExhaustion : public Check {
 public:
  using Check::Check;

  void inspect(const process::Process& process, Drafts& drafts) override {
    for_each_failure(process, Failure::Kind::static_tls, [&](const auto& opening, const Failure& failure) {
      drafts.push_back(report(process, opening, failure));
    });
    if (process.map().oldest_static_tls().crowded_out != loader::none) drafts.push_back(report_on_old_glibc(process));
  }

  void nominate(std::vector<Suspects>& pairs) override {
    const std::vector<User> all = users();
    const std::uint64_t capacity = context().simulator.base().map().static_tls().capacity;
    for (std::size_t i = 0; i < all.size(); ++i) {
      for (std::size_t j = i + 1; j < all.size() && all[i].bytes + all[j].bytes > capacity; ++j) {
        pairs.push_back({all[i].largest, all[j].largest});
      }
    }
  }

  /// It can take many packages to fill the area, so they are all imported, the greediest first, until one fails.
  void audit(Drafts& drafts) override {
    process::Process process = context().simulator.base();
    std::vector<std::string> order;
    for (const User& user : users()) {
      const std::size_t openings_before = process.openings().size();
      process.enter(*user.entry);
      order.push_back(user.entry->name);
      for (const auto& opening : std::span(process.openings()).subspan(openings_before)) {
        const std::vector<Failure>& failures = opening->result.failures;
        if (failures.empty() || failures.front().kind != Failure::Kind::static_tls || never_fits(failures.front()))
          continue;
        Draft draft = report(process, *opening, failures.front());
        if (order.size() > most_imports_for_error) draft.severity = std::min(draft.severity, Severity::warning);
        if (order.size() > 1) draft.bad_order = order;
        drafts.push_back(std::move(draft));
        return;
      }
    }
    if (process.map().oldest_static_tls().crowded_out != loader::none) drafts.push_back(report_on_old_glibc(process));
  }

 private:
  struct User {
    const Entry* entry = nullptr;
    const File* largest = nullptr;
    std::uint64_t bytes = 0;
  };

  /// The entries that take static TLS, greediest first, less those that only load what earlier ones do.
  [[nodiscard]] std::vector<User> users() const {
    std::vector<User> found;
    for (const Entry* entry : context().simulator.entries()) {
      if (entry->reach != process::Reach::certain || entry->kind == Entry::Kind::program) continue;
      const loader::LinkMap& map = context().simulator.alone(*entry).map();
      if (fullest(map).used > 0) found.push_back({entry, nullptr, fullest(map).used});
    }
    std::ranges::stable_sort(found, std::greater(), &User::bytes);
    std::set<const File*> covered;
    for (User& user : found) {
      const loader::LinkMap& map = context().simulator.alone(*user.entry).map();
      for (const loader::Index holder : fullest(map).holders) {
        const File* file = map[holder].file;
        if (!covered.insert(file).second) continue;
        if (user.largest == nullptr || block_size(*file) > block_size(*user.largest)) user.largest = file;
      }
    }
    std::erase_if(found, [](const User& user) { return user.largest == nullptr; });
    return found;
  }

  /// The load works on a current glibc, but the tags promise one where TLS descriptors may fill the area.
  [[nodiscard]] Draft report_on_old_glibc(const process::Process& process) const {
    const loader::StaticTls& area = process.map().oldest_static_tls();
    const bool is_optional = demand_of(context(), process.opening_of(area.crowded_out)) == Demand::optional;
    Draft draft("static-tls-exhaustion", is_optional ? Severity::note : Severity::warning, "shared area of old glibc");
    draft.confidence = Confidence::medium;
    draft.show(process, area.crowded_out, "finds no room");
    for (const loader::Index holder : area.holders) {
      draft.show(process, holder, concat("takes ", block_size(process.file(holder)), " bytes"));
    }
    draft.message =
        concat(owner_name(process.file(area.crowded_out)), " finds no room for its thread-local variables on glibc ",
               context().catalog.platform().version, ", which the tags promise");
    draft.effect =
        "before glibc 2.32, unless it was patched, the load fails: cannot allocate memory in static TLS block";
    draft.fix =
        concat("use a newer glibc, or start the program with LD_PRELOAD=", process.file(area.crowded_out).display);
    return draft;
  }

  /// Whether it fails whatever else is loaded.
  static bool never_fits(const Failure& failure) {
    const loader::StaticTls& area = failure.attempt->static_tls();
    return area.holders.empty() || block_size(*failing_file(failure)) > area.capacity;
  }

  [[nodiscard]] Severity grade(const process::Opening& opening, const Failure& failure) const {
    switch (demand_of(context(), opening)) {
      // Allocators and sanitisers are built this way on purpose, to be preloaded or linked.
      case Demand::optional:
        return never_fits(failure) ? Severity::note : Severity::warning;
      case Demand::plug_in:
        return failing_file(failure)->object->defines(Name("malloc")) ? Severity::note : Severity::warning;
      default:
        return Severity::error;
    }
  }

  [[nodiscard]] Draft report(const process::Process& process, const process::Opening& opening,
                             const Failure& failure) const {
    const File& file = *failing_file(failure);
    const bool is_musl = context().catalog.platform().loader == LoaderKind::musl;
    Draft draft("static-tls-exhaustion", grade(opening, failure), never_fits(failure) ? identity(file) : "shared area");
    draft.effect = effect_of(opening, is_musl ? "initial-exec TLS resolves to dynamic definition"
                                              : "cannot allocate memory in static TLS block");
    show_failure(draft, context(), opening, failure, failure.detail);
    const File* largest = &file;
    if (never_fits(failure)) {
      draft.message =
          concat(owner_name(file), " has thread-local variables that cannot be set up after the program has started");
    } else {
      const loader::LinkMap& map = *failure.attempt;
      for (const loader::Index holder : map.static_tls().holders) {
        const File& held = *map[holder].file;
        const process::Opening& brought_by = holder < opening.first_new ? process.opening_of(holder) : opening;
        draft.show(brought_by, map, holder, concat("takes ", block_size(held), " bytes"));
        if (block_size(held) > block_size(*largest)) largest = &held;
      }
      draft.message =
          concat(draft.packages.size() > 1 ? in_words(draft.packages) + " together need" : owner_name(file) + " needs",
                 " more room for thread-local variables than glibc sets aside");
    }
    draft.fix =
        concat("start the program with LD_PRELOAD=", largest->display,
               is_musl ? "" : ", or on glibc 2.32 and later with GLIBC_TUNABLES=glibc.rtld.optional_static_tls=",
               is_musl ? "" : std::to_string(failure.attempt->static_tls().capacity + 2 * block_size(file)),
               "; or rebuild that library without -ftls-model=initial-exec");
    return draft;
  }
};

}  // namespace

std::unique_ptr<Check> static_tls_exhaustion(const Context& context) {
  return std::make_unique<StaticTlsExhaustion>(context);
}

}  // namespace linkclash::check
