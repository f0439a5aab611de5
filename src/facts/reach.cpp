// A breadth-first walk over the object and the files that use it, along the process's real bindings. What runs at load
// is what initialisers and module set-up call. An address that is only taken or stored, as in a method table or a
// vtable, leads to what runs on use; but a program does all that its main leads to.
#include "linkclash/facts/reach.hpp"

#include <deque>
#include <unordered_set>

#include "linkclash/base/demangle.hpp"
#include "linkclash/base/path.hpp"
#include "linkclash/base/text.hpp"
#include "linkclash/binary/references.hpp"
#include "linkclash/facts/meetings.hpp"

namespace linkclash::facts {
namespace {

using binary::Symbol;
using loader::File;
using loader::Index;

/// The most code to search for the routes at load, and again for those on use. It takes about half a second.
constexpr std::uint64_t most_bytes = 48 << 20;
/// The most of that to spend in the object's users. Stopping early is safe: all their imports count as uses anyway.
constexpr std::uint64_t most_bytes_of_users = 6 << 20;
constexpr std::size_t most_calls_shown = 8;

/// One number for a file and an address or a name in it. Real addresses fit in 40 bits.
std::uint64_t key_of(std::uint64_t file, std::uint64_t place) { return (file << 40) ^ place; }

const binary::References& references(const Context& context, const File& file, std::uint64_t address,
                                     std::uint64_t size) {
  return context.memo.of(key_of(file.id, address), [&] { return binary::references_of(*file.object, address, size); });
}

const Symbol* reference_named(const Context& context, const File& file, Name name) {
  const auto& all = context.memo.of(&file, [&] {
    std::unordered_map<Name, const Symbol*> found;
    for (const Symbol& symbol : file.object->symbols()) {
      if (symbol.uses != 0) found.emplace(symbol.name, &symbol);
    }
    return found;
  });
  const auto found = all.find(name);
  return found != all.end() ? found->second : nullptr;
}

std::string name_at(const File& file, std::uint64_t address) {
  for (const Symbol& symbol : file.object->symbols()) {
    if (symbol.defined && symbol.value == address) return demangle(symbol.name);
  }
  return concat(base_name(file.path), "+0x", hex(address));
}

class Walk {
 public:
  Walk(const Context& context, const process::Process& process, std::vector<Index> objects,
       std::span<const Name> symbols)
      : context_(context),
        process_(process),
        objects_(std::move(objects)),
        symbols_(symbols.begin(), symbols.end()),
        is_walked_(static_cast<std::size_t>(process.map().size())) {}

  std::vector<Route> run(std::size_t most) {
    if (!can_walk(objects_.front())) return {{.reach = Reach::unknown}};
    for (const Index object : objects_) is_walked_[static_cast<std::size_t>(object)] = can_walk(object);
    add_load_roots();
    const bool saw_all_loading = drain(at_load_, Reach::at_load, most);
    if (routes_.size() < most) {
      on_use_.insert(on_use_.end(), at_load_.begin(), at_load_.end());
      add_use_roots();
    }
    const bool saw_all_uses = drain(on_use_, Reach::on_use, most);
    if (routes_.empty()) routes_.push_back({.reach = saw_all_loading && saw_all_uses ? Reach::never : Reach::unknown});
    return std::move(routes_);
  }

 private:
  struct Stop {
    Index object = loader::none;
    std::uint64_t address = 0;
    std::uint64_t size = 0;
    const Stop* from = nullptr;
    std::string_view role;  ///< Of a root that has no name of its own.
    bool is_from_main = false;
  };
  using Queue = std::deque<Stop>;

  [[nodiscard]] const binary::Object& object_at(Index index) const { return *process_.file(index).object; }
  [[nodiscard]] bool can_walk(Index index) const {
    return process_.file(index).object != nullptr && binary::has_references(object_at(index));
  }

  void add_load_roots() {
    for (const Index index : objects_) {
      if (!can_walk(index)) continue;
      const binary::Object& object = object_at(index);
      // An interpreter's main says nothing of what its modules will be asked to do.
      if (const std::uint64_t start = binary::entry_point(object); start != 0 && context_.modules == nullptr) {
        at_load_.push_front({.object = index, .address = start, .role = "the start", .is_from_main = true});
      }
      for (const std::uint64_t function : binary::initialisers(object)) {
        at_load_.push_back({.object = index, .address = function, .role = "an initialiser"});
      }
      for (const std::uint64_t function : module_functions(index)) {
        at_load_.push_back({.object = index, .address = function, .role = "the set-up"});
      }
      if (context_.modules == nullptr && is_open_to_callers(index)) add_looked_up(index);
    }
  }

  /// A program calls the functions of its plug-in whose names it spells.
  void add_looked_up(Index plug_in) {
    const File& program = process_.file(0);
    if (program.object == nullptr || !program.in_target) return;
    const auto& spelt = context_.memo.of(&program, [&] {
      std::unordered_set<std::string_view> strings;
      for (const std::string_view data : program.object->constant_data()) {
        // Not `split`, which would keep a field for every zero byte.
        for (std::size_t start = data.find_first_not_of('\0'); start != std::string_view::npos;) {
          const std::size_t end = data.find('\0', start);
          strings.insert(data.substr(start, end - start));
          start = data.find_first_not_of('\0', end);
        }
      }
      return strings;
    });
    for (const Symbol& symbol : object_at(plug_in).symbols()) {
      if (symbol.defined && symbol.type == binary::SymbolType::function && spelt.contains(symbol.name))
        at_load_.push_back({.object = plug_in, .address = symbol.value, .size = symbol.size, .is_from_main = true});
    }
  }

  const std::vector<std::uint64_t>& module_functions(Index index) {
    return context_.memo.of(&process_.file(index), [&] { return binary::module_functions(object_at(index)); });
  }

  /// From here on only the object itself is walked, since all that its users take from it counts.
  void add_use_roots() {
    const Index object = objects_.front();
    std::erase_if(on_use_, [object](const Stop& stop) { return stop.object != object; });
    const auto add = [&](const Symbol& symbol) { on_use_.push_back({object, symbol.value, symbol.size}); };
    bool is_called = false;
    for (const Index user : std::span(objects_).subspan(1)) {
      is_walked_[static_cast<std::size_t>(user)] = false;
      is_called = is_called || process_.file(user).object == nullptr;
      if (process_.file(user).object == nullptr) continue;
      for (const Symbol& symbol : object_at(user).symbols()) {
        if (symbol.uses == 0 || !object_at(object).defines(symbol.name)) continue;
        const loader::Binding binding = process_.map().bind(user, symbol);
        if (binding.to != object || binding.definition == nullptr) continue;
        add(*binding.definition);
        is_called = true;
      }
    }
    if (!is_open_to_callers(object)) {
      // A library that nothing calls, and that gave its pointers to nobody as it loaded, never runs again.
      const bool is_library = object != 0 && module_functions(object).empty() && objects_.size() > 1;
      if (is_library && !is_called && !may_have_handed_out_) on_use_.clear();
      return;
    }
    for (const Symbol& symbol : object_at(object).symbols()) {
      // Any export may be looked up, except those of a statically linked C++ runtime.
      if (symbol.defined && symbol.linkage == binary::Linkage::global && !symbol.absolute &&
          !mangled(context_, symbol.name).is_toolchain)
        add(symbol);
    }
  }

  /// Whoever opens a library that is no extension module may look up any of its exports.
  bool is_open_to_callers(Index object) {
    if (object_at(object).header().kind != binary::ObjectKind::shared || !module_functions(object).empty())
      return false;
    return std::ranges::any_of(process_.openings(),
                               [&](const auto& opening) { return opening->result.root == object; });
  }

  /// Returns whether it got to the end.
  bool drain(Queue& queue, Reach reach, std::size_t most) {
    for (std::uint64_t bytes = 0; !queue.empty(); queue.pop_front()) {
      if (routes_.size() >= most || bytes > most_bytes) return false;
      const Stop& next = queue.front();
      if (next.object != objects_.front() && bytes_of_users_ > most_bytes_of_users) continue;
      if (!seen_.insert(key_of(static_cast<std::uint64_t>(next.object), next.address)).second) continue;
      const Stop& stop = visited_.emplace_back(next);
      const binary::References& found = references(context_, process_.file(stop.object), stop.address, stop.size);
      bytes += found.bytes;
      bytes_of_users_ += stop.object != objects_.front() ? found.bytes : 0;
      Queue& by_pointer = stop.is_from_main ? queue : on_use_;
      for (const std::uint64_t callee : found.calls) go(queue, stop, stop.object, callee, 0);
      for (const std::uint64_t target : found.pointers) go(by_pointer, stop, stop.object, target, 0);
      for (const Name name : found.called) cross(queue, stop, name);
      for (const Name name : found.addressed) cross(by_pointer, stop, name);
      if (stop.object != objects_.front()) continue;
      note_arrival(stop, found, reach);
      may_have_handed_out_ = may_have_handed_out_ || !found.called.empty();
    }
    return true;
  }

  void go(Queue& queue, const Stop& from, Index object, std::uint64_t address, std::uint64_t size) {
    if (seen_.contains(key_of(static_cast<std::uint64_t>(object), address))) return;
    queue.push_back(
        {.object = object, .address = address, .size = size, .from = &from, .is_from_main = from.is_from_main});
  }

  /// Follows a reference by name to the definition that the loader binds it to.
  void cross(Queue& queue, const Stop& from, Name name) {
    const std::uint64_t way = (std::uint64_t{name.id()} << 1) | static_cast<std::uint64_t>(&queue == &at_load_);
    if (!crossed_.insert(key_of(static_cast<std::uint64_t>(from.object), way)).second) return;
    const Symbol* reference = reference_named(context_, process_.file(from.object), name);
    const loader::Binding binding =
        reference != nullptr ? process_.map().bind(from.object, *reference) : loader::Binding();
    if (binding.definition == nullptr || !is_walked_[static_cast<std::size_t>(binding.to)]) return;
    go(queue, from, binding.to, binding.definition->value, binding.definition->size);
  }

  void note_arrival(const Stop& stop, const binary::References& found, Reach reach) {
    for (const auto* names : {&found.called, &found.addressed}) {
      const auto sought = std::ranges::find_if(*names, [this](Name name) { return symbols_.contains(name); });
      if (sought == names->end()) continue;
      routes_.push_back({reach, *sought, {}, found.is_code ? stop.address : 0});
      std::vector<std::string>& calls = routes_.back().calls = {demangle(*sought)};
      for (const Stop* at = &stop; at != nullptr; at = at->from) {
        const File& file = process_.file(at->object);
        if (at->from == nullptr || calls.size() < most_calls_shown) {
          calls.push_back(at->role.empty() ? name_at(file, at->address) : concat(at->role, " of ", file.label));
        } else if (calls.back() != "...") {
          calls.emplace_back("...");
        }
      }
      std::ranges::reverse(calls);
      return;
    }
  }

  const Context& context_;
  const process::Process& process_;
  std::vector<Index> objects_;
  std::unordered_set<Name> symbols_;
  std::vector<bool> is_walked_;
  bool may_have_handed_out_ = false;
  std::uint64_t bytes_of_users_ = 0;
  std::unordered_set<std::uint64_t> crossed_;  ///< By object, name and queue.
  Queue at_load_;
  Queue on_use_;
  std::deque<Stop> visited_;
  std::unordered_set<std::uint64_t> seen_;
  std::vector<Route> routes_;
};

}  // namespace

std::vector<Index> with_users(const loader::LinkMap& map, Index object) {
  // Each object's users, as a list that is threaded through one array. Filled backwards, so that it reads in order.
  struct Use {
    Index user;
    int next;
  };
  std::vector<Use> uses;
  std::vector<int> first_use(static_cast<std::size_t>(map.size()), -1);
  for (Index user = map.size(); user-- > 0;) {
    for (const loader::Resolution& need : map[user].needs) {
      if (need.index == loader::none) continue;
      uses.push_back({user, first_use[need.index]});
      first_use[need.index] = static_cast<int>(uses.size()) - 1;
    }
  }
  std::vector<Index> found = {object};
  std::vector<bool> is_found(first_use.size());
  is_found[object] = true;
  for (std::size_t next = 0; next < found.size(); ++next) {
    for (int use = first_use[found[next]]; use >= 0; use = uses[use].next) {
      if (is_found[uses[use].user]) continue;
      is_found[uses[use].user] = true;
      found.push_back(uses[use].user);
    }
  }
  return found;
}

const std::vector<Route>& routes_to(const Context& context, const process::Process& process, Index object,
                                    std::span<const Name> symbols, std::size_t most) {
  std::vector<Index> objects = with_users(process.map(), object);
  std::vector<std::size_t> key = {most, objects.size()};
  for (const Index each : objects) key.insert(key.end(), {process.file(each).id, process.map().contested(each).size()});
  for (const Name name : symbols) key.push_back(name.id());
  return context.memo.of(key, [&] { return Walk(context, process, std::move(objects), symbols).run(most); });
}

}  // namespace linkclash::facts
