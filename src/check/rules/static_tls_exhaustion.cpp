// Libraries that use the initial-exec model take their thread-local variables from a small area that is sized when the
// process starts. The one that no longer fits cannot be opened.
#include "../load_failures.hpp"
#include "linkclash/base/text.hpp"
#include "linkclash/facts/plug_in_hosts.hpp"
#include "linkclash/facts/static_tls.hpp"

namespace linkclash::check {
namespace {

using loader::Failure;
using loader::File;
using process::Entry;

std::uint64_t block_size(const File& file) { return file.object->header().tls_size; }

/// It can take many entries to fill the area, and one that has room when it is early may have none when it is last.
void contest_users(const std::vector<facts::StaticTlsUser>& users, Contests& contests) {
  scenario::Order all;
  std::uint64_t bytes = 0;
  for (const facts::StaticTlsUser& user : users) {
    all.push_back(user.entry);
    bytes += user.bytes;
  }
  if (users.size() < 2 || bytes <= std::ranges::min(users, {}, &facts::StaticTlsUser::capacity).capacity) return;
  contests.in_order(all);
  for (const facts::StaticTlsUser& user : users) {
    if (!user.insists || user.entry == all.back()) continue;
    scenario::Order order = all;
    std::erase(order, user.entry);
    order.push_back(user.entry);
    contests.in_order(std::move(order));
  }
}

/// The file that finds no room when an entry is alone, or null.
const File* crowded_out_alone(const Context& context, const Entry& entry) {
  const File* file = nullptr;
  for_each_failure(context.simulator.alone(entry), Failure::Kind::static_tls,
                   [&](const auto& /*opening*/, const Failure& failure) { file = failing_file(failure); });
  return file;
}

/// A plug-in that cannot be opened alone still can by a program that starts with the library.
void contest_hosts(const Context& context, const Entry& plug_in, Contests& contests) {
  const File* library = crowded_out_alone(context, plug_in);
  if (library == nullptr) return;
  const std::vector<const Entry*>& hosts = facts::hosts_of(context, *plug_in.file);
  const auto has_library = [&](const Entry* host) {
    return context.simulator.alone(*host).map().index_of(*library) != loader::none;
  };
  // Among programs that merely call dlopen, one that has the library is the likeliest host.
  const bool some_have_it = std::ranges::any_of(hosts, has_library);
  for (const Entry* host : hosts) {
    if (has_library(host) || !some_have_it || facts::names_file(*host->file, *plug_in.file))
      contests.between(*host, plug_in);
  }
}

void contest(const Context& context, Contests& contests) {
  std::vector<facts::StaticTlsUser> users = facts::static_tls_users(context);
  contest_users(users, contests);
  // A failure that takes no private module is the surer one.
  std::erase_if(users, [](const facts::StaticTlsUser& user) { return user.entry->is_private(); });
  contest_users(users, contests);
  for (const Entry* entry : context.simulator.entries()) {
    if (entry->kind == Entry::Kind::library) contest_hosts(context, *entry, contests);
  }
}

/// The load works on a current glibc, but the tags promise one where TLS descriptors may fill the area.
Hazard report_on_old_glibc(const Context& context, const process::Process& process) {
  const loader::StaticTls& area = process.map().oldest_static_tls();
  const bool is_optional = demand_of(context, process.opening_of(area.crowded_out)) == Demand::optional;
  Hazard hazard("static-tls-exhaustion", Conflict::proven, Reach::unknown, "shared area of old glibc");
  hazard.is_assumed = true;
  if (is_optional) hazard.excuse = Excuse::optional;
  hazard.show(process, area.crowded_out, "finds no room");
  for (const loader::Index holder : area.holders) {
    hazard.show(process, holder, concat("takes ", block_size(process.file(holder)), " bytes"));
  }
  hazard.message = concat(facts::owner_name(process.file(area.crowded_out)),
                          " finds no room for its thread-local variables on glibc ", context.catalog.platform().version,
                          ", which the tags promise");
  hazard.effect =
      "before glibc 2.32, unless it was patched, the load fails: cannot allocate memory in static TLS block";
  hazard.fix =
      concat("use a newer glibc, or start the program with LD_PRELOAD=", process.file(area.crowded_out).display);
  return hazard;
}

/// Whether it fails whatever else is loaded.
bool never_fits(const Failure& failure) {
  const loader::StaticTls& area = failure.attempt->static_tls();
  return area.holders.empty() || block_size(*failing_file(failure)) > area.capacity;
}

/// Whether a plug-in's failure in this process says nothing of its real use.
bool is_out_of_place(const Context& context, const process::Process& process, const Entry& plug_in,
                     const File& library) {
  // Allocators and sanitisers are built this way on purpose, to be preloaded or linked.
  const bool is_allocator =
      std::ranges::any_of(context.rules.runtimes.allocators, [&](const ruleset::Allocator& allocator) {
        return !allocator.loads_late && library.object->defines(allocator.allocates.front());
      });
  if (process.entries().front()->kind == Entry::Kind::program) return is_allocator && &library == plug_in.file;
  // With a host in sight, it is judged in that host's process.
  return is_allocator ||
         (crowded_out_alone(context, plug_in) != nullptr && !facts::hosts_of(context, *plug_in.file).empty());
}

Hazard weigh(const Context& context, const process::Process& process, const process::Opening& opening,
             const Failure& failure) {
  const File& file = *failing_file(failure);
  Hazard hazard = failed_load(context, opening, "static-tls-exhaustion",
                              never_fits(failure) ? facts::identity(file) : "shared area");
  const Demand demand = demand_of(context, opening);
  if (demand == Demand::plug_in) {
    if (is_out_of_place(context, process, *opening.entry, file)) hazard.excuse = Excuse::optional;
  } else if (demand != Demand::optional) {
    hazard.reach = Reach::at_load;
  } else if (!never_fits(failure)) {
    // The load works alone, so its package has no reason to expect this.
    hazard.excuse = Excuse::none;
    hazard.reach = Reach::unknown;
  }
  return hazard;
}

Hazard report(const Context& context, const process::Process& process, const process::Opening& opening,
              const Failure& failure) {
  const File& file = *failing_file(failure);
  Hazard hazard = weigh(context, process, opening, failure);
  hazard.effect = effect_of(opening, context.loader.static_tls_complaint);
  hazard.difference = concat(file.label, ' ', failure.detail);
  show_failure(hazard, context, opening, failure, failure.detail);
  const File* largest = &file;
  if (never_fits(failure)) {
    hazard.message = concat(facts::owner_name(file),
                            " has thread-local variables that cannot be set up after the program has started");
  } else {
    const loader::LinkMap& map = *failure.attempt;
    for (const loader::Index holder : map.static_tls().holders) {
      const File& held = *map[holder].file;
      const process::Opening& brought_by = holder < opening.first_new ? process.opening_of(holder) : opening;
      hazard.show(brought_by, map, holder, concat("takes ", block_size(held), " bytes"));
      if (block_size(held) > block_size(*largest)) largest = &held;
    }
    hazard.message = concat(
        hazard.packages.size() > 1 ? in_words(hazard.packages) + " together need" : facts::owner_name(file) + " needs",
        " more room for thread-local variables than glibc sets aside");
  }
  hazard.fix = concat("start the program with LD_PRELOAD=", largest->display);
  if (context.loader.has_tls_surplus) {
    hazard.fix += concat(", or on glibc 2.32 and later with GLIBC_TUNABLES=glibc.rtld.optional_static_tls=",
                         failure.attempt->static_tls().capacity + 2 * block_size(file));
  }
  hazard.fix += "; or rebuild that library without -ftls-model=initial-exec";
  return hazard;
}

void inspect(const Context& context, const process::Process& process, Hazards& hazards) {
  for_each_failure(process, Failure::Kind::static_tls, [&](const auto& opening, const Failure& failure) {
    hazards.push_back(report(context, process, opening, failure));
  });
  if (process.map().oldest_static_tls().crowded_out != loader::none)
    hazards.push_back(report_on_old_glibc(context, process));
}

}  // namespace

extern const Check static_tls_exhaustion = {.contest = contest, .inspect = inspect};

}  // namespace linkclash::check
