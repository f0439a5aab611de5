// Starting a program and dlopen: the steps that every loader takes. Needs are mapped first, then the group is linked.
#include "state.hpp"

namespace linkclash::loader {
namespace {

/// Reuse comes before search: the first object to go by a name answers every later request for it.
Index find_by_name(const Map& map, Name request, const Found& found) {
  if (found.is_redirected) return none;
  Index index = map.model->reuses_by_name(request) ? map.by_name.find(request.id()) : none;
  for (const Name candidate : found.candidates) {
    if (index == none) index = map.by_name.find(candidate.id());
  }
  return index;
}

void remember_names(Map& map, Index index, Name request) {
  const auto [one, other] = map.model->names(map.file(index), request);
  for (const Name name : {one, other}) {
    if (!name.empty()) map.by_name.add(name.id(), index);
  }
}

/// Takes back a dlopen that failed.
class Checkpoint {
 public:
  explicit Checkpoint(const Map& map) : size_(map.size()), tls_(map.tls), oldest_tls_(map.oldest_tls) {}

  void restore(Map& map) const {
    map.nodes.resize(static_cast<std::size_t>(size_));
    map.groups.pop_back();
    map.by_identity.forget_from(size_);
    map.by_name.forget_from(size_);
    std::erase(map.hidden, size_);
    map.tls = tls_;
    map.oldest_tls = oldest_tls_;
  }

 private:
  Index size_;
  TlsArea tls_;
  TlsArea oldest_tls_;
};

/// Adds one group of objects to a map.
class Mapper {
 public:
  Mapper(Map& map, OpenFlags flags, bool at_start) : map_(map), model_(*map.model) {
    group_->first = map.size();
    group_->flags = flags;
    group_->at_start = at_start;
    map_.groups.push_back(group_);
  }

  void add_program(const File* program) {
    Site& site = model_.site_of_program(program);
    add(site, none);
    remember_names(map_, group_->first, {});
  }

  /// A need that the program does not record. The loader goes on without it.
  Resolution add_extra(std::string_view name) {
    Site& program = *node(group_->first).site;
    const Name request(name);
    return resolve(request, model_.find_opened(program, request), program, group_->first);
  }

  void add_base_libraries() {
    for (const std::string& name : model_.base_libraries()) {
      if (Resolution need = add_extra(name); need.file != nullptr) node(group_->first).needs.push_back(std::move(need));
    }
  }

  void add_root(Site& site, Name request) { remember_names(map_, add(site, none), request); }

  void map_needs() {
    if (model_.loads_depth_first()) map_needs_depth_first();
    for (Index index = group_->first; index < group_->end(); ++index) map_needs_of(index);
  }

  void map_roots_needs() { map_needs_of(group_->first); }

  /// Returns the failures of the first kind that the loader meets.
  Failures link() {
    sort_dependencies_first();
    Failures failures = model_.link(map_, *group_);
    if (failures_.empty()) return failures;
    std::erase_if(failures_, [kind = failures_.front().kind](const Failure& other) { return other.kind != kind; });
    return std::move(failures_);
  }

 private:
  Node& node(Index index) { return *group_->nodes[static_cast<std::size_t>(index - group_->first)]; }

  Index add(Site& site, Index parent) {
    const Index index = map_.size();
    Node& added = *group_->nodes.emplace_back(std::make_unique<Node>());
    added.file = site.file;
    added.path = site.path;
    added.parent = parent;
    added.root = group_->first;
    added.site = &site;
    added.group = group_.get();
    map_.nodes.push_back(&added);
    map_.by_identity.add(site.file->identity, index);
    return index;
  }

  Resolution resolve(Name request, Found& found, const Site& requester, Index parent) {
    if (const Index loaded = find_by_name(map_, request, found); loaded != none) {
      const File& file = map_.file(loaded);
      const bool differs = found.file != nullptr && found.file->identity != file.identity;
      return {request, &file, loaded, FoundBy::already_loaded, nullptr, differs ? found.file : nullptr};
    }
    if (found.file == nullptr) return {.request = request, .sought = found.sought};
    Index index = map_.index_of(*found.file);
    if (index == none) index = add(model_.site_of(found, requester, false), parent);
    remember_names(map_, index, request);
    return {request, &map_.file(index), index, found.how, found.search_path_owner};
  }

  [[nodiscard]] bool has_unmapped_needs(Index index) {
    return index >= group_->first && node(index).needs.empty() && !node(index).site->needs.empty();
  }

  void map_needs_of(Index index) {
    if (!has_unmapped_needs(index)) return;
    Node& requester = node(index);
    const std::vector<binary::Need>& needs = requester.file->object->header().needs;
    requester.needs.reserve(needs.size());
    for (std::size_t i = 0; i < needs.size(); ++i) {
      Found& found = model_.find_need(*requester.site, i);
      Resolution& need = requester.needs.emplace_back(resolve(needs[i].name, found, *requester.site, index));
      if (need.file != nullptr || needs[i].weak) continue;
      const bool may_be_assumed = !group_->at_start && found.failure == Failure::Kind::missing_library;
      if (Found* assumed = may_be_assumed ? model_.stand_in(*requester.file, needs[i].name) : nullptr) {
        need = resolve(needs[i].name, *assumed, *requester.site, index);
        continue;
      }
      failures_.push_back(found.as_failure(index, need));
    }
  }

  /// dyld maps all of an image's needs and then descends into each. An image gets the run paths of the way down that
  /// first reaches it, which need not be the way by which it was mapped.
  void map_needs_depth_first() {
    struct Step {
      Index index;
      Index from;
      std::size_t position;
    };
    std::vector<Step> stack{{group_->first, none, 0}};
    while (!stack.empty()) {
      const Step step = stack.back();
      stack.pop_back();
      if (!has_unmapped_needs(step.index)) continue;
      Node& image = node(step.index);
      if (step.from != none) {
        Site& above = *node(step.from).site;
        Found& found = model_.find_need(above, step.position);
        if (found.file == image.file) image.site = &model_.site_of(found, above, false);
      }
      map_needs_of(step.index);
      for (std::size_t i = image.needs.size(); i-- > 0;) stack.push_back({image.needs[i].index, step.index, i});
    }
  }

  /// A depth-first post-order with the root last. glibc starts it from each object, last loaded first.
  void sort_dependencies_first() {
    std::vector<bool> visited(group_->nodes.size());
    const auto enter = [&](Index index) {
      if (index < group_->first || visited[index - group_->first]) return false;
      visited[index - group_->first] = true;
      return true;
    };
    std::vector<Index> starts;
    for (Index index = group_->first; index < group_->end(); ++index) starts.push_back(index);
    if (model_.initialises_from_last()) std::reverse(starts.begin(), starts.end());

    std::vector<std::pair<Index, std::size_t>> stack;
    for (const Index start : starts) {
      if (enter(start)) stack.emplace_back(start, 0);
      while (!stack.empty()) {
        const auto [index, position] = stack.back();
        const std::vector<Resolution>& needs = node(index).needs;
        if (position < needs.size()) {
          ++stack.back().second;
          if (enter(needs[position].index)) stack.emplace_back(needs[position].index, 0);
        } else {
          stack.pop_back();
          if (index != group_->first) group_->order.push_back(index);
        }
      }
    }
    group_->order.push_back(group_->first);
  }

  Map& map_;
  Model& model_;
  std::shared_ptr<Group> group_ = std::make_shared<Group>();
  Failures failures_;
};

Mapper start_alone(Map& map, const File& file) {
  if (file.object != nullptr) map.model = &map.catalog->state().model_for(file);
  Mapper mapper(map, {}, true);
  mapper.add_program(&file);
  return mapper;
}

OpenResult failed(const LinkMap& attempt, Failures failures) {
  const auto kept = std::make_shared<const LinkMap>(attempt);
  for (Failure& failure : failures) failure.attempt = kept;
  return {none, std::move(failures)};
}

/// A 64-bit kernel runs the 32-bit programs of its family, and Rosetta runs x86-64 programs on arm64 Macs.
bool can_also_run(const Platform& platform, const binary::Header& program) {
  if (platform.loader == LoaderKind::dyld)
    return program.format == binary::Format::macho && program.arch == Arch::x86_64;
  if (platform.loader == LoaderKind::windows)
    return program.format == binary::Format::pe && program.arch != Arch::aarch64;
  return program.format == binary::Format::elf && ((platform.arch == Arch::x86_64 && program.arch == Arch::x86) ||
                                                   (platform.arch == Arch::aarch64 && program.arch == Arch::arm));
}

/// What stops the kernel from starting a program, before its loader runs.
Failures kernel_refusal(Catalog::State& catalog, const Model& model, const File& program) {
  const binary::Header& header = program.object->header();
  const std::string mismatch = platform_mismatch(header, catalog.platform);
  if (!mismatch.empty() && !can_also_run(catalog.platform, header)) {
    return {{.kind = Failure::Kind::wrong_architecture,
             .at = 0,
             .detail = concat(program.display, ": ", mismatch),
             .refused = &program}};
  }
  const bool sees_loaders = model.sees_system() || catalog.native_model().sees_system();
  if (header.format != binary::Format::elf || header.interpreter.empty() || !sees_loaders) return {};
  if (catalog.files.tree().is_file(header.interpreter)) return {};
  return {{.at = 0, .need = {.request = Name(header.interpreter), .sought = {header.interpreter}}}};
}

}  // namespace

OpenResult LinkMap::start(const File* program) {
  Map& map = *state_;
  Catalog::State& catalog = map.catalog->state();
  const bool is_seen = program != nullptr && program->object != nullptr;
  map = {.catalog = map.catalog, .model = is_seen ? &catalog.model_for(*program) : &catalog.native_model()};

  Mapper mapper(map, {.global = true, .lazy = true}, true);
  mapper.add_program(program);
  // No loader runs for a static program, so nothing is preloaded.
  if (!is_seen || !program->object->header().needs.empty()) {
    for (const std::string& name : map.model->preloads()) mapper.add_extra(name);
  }
  if (!is_seen) mapper.add_base_libraries();
  mapper.map_needs();
  Failures failures = mapper.link();
  if (is_seen) {
    if (Failures refusal = kernel_refusal(catalog, *map.model, *program); !refusal.empty()) failures = refusal;
  }
  return failures.empty() ? OpenResult{0, {}} : failed(*this, std::move(failures));
}

OpenResult LinkMap::open(std::string_view name, OpenFlags flags, Index caller) {
  Map& map = *state_;
  Model& model = *map.model;
  if (name.empty()) return {map.nodes.empty() ? none : 0, {}};
  Site& site = model.opener(
      map, map.nodes.empty() ? model.site_of_program(nullptr) : *map.node(caller == none ? 0 : caller).site, flags);
  const Name request(name);
  Found& found = model.find_opened(site, request);

  Index root = find_by_name(map, request, found);
  if (root == none && found.file != nullptr) {
    root = map.index_of(*found.file);
    if (root != none) remember_names(map, root, request);
  }
  if (root == none) {
    if (flags.noload) return {};
    if (found.file == nullptr) {
      return failed(*this, {found.as_failure(none, {.request = request, .sought = found.sought})});
    }
    root = map.size();
    const Checkpoint before(map);
    Mapper mapper(map, flags, false);
    mapper.add_root(model.site_of(found, site, true), request);
    mapper.map_needs();
    if (Failures failures = mapper.link(); !failures.empty()) {
      OpenResult result = failed(*this, std::move(failures));
      before.restore(map);
      return result;
    }
  }
  model.publish(map, root, flags);
  return {root, {}};
}

LinkMap load_alone(const Catalog& catalog, const File& file) {
  LinkMap result(catalog);
  start_alone(result.state(), file).map_needs();
  return result;
}

std::vector<Resolution> direct_needs(const Catalog& catalog, const File& file) {
  LinkMap result(catalog);
  start_alone(result.state(), file).map_roots_needs();
  return result[0].needs;
}

}  // namespace linkclash::loader
