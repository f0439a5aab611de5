#include "linkclash/loader/link_map.hpp"

#include "state.hpp"

namespace linkclash::loader {

std::string_view to_string(FoundBy how) {
  switch (how) {
    case FoundBy::nothing:
      return "not-found";
    case FoundBy::path:
      return "path";
    case FoundBy::already_loaded:
      return "already-loaded";
    case FoundBy::rpath:
      return "rpath";
    case FoundBy::library_path:
      return "library-path";
    case FoundBy::runpath:
      return "runpath";
    case FoundBy::cache:
      return "cache";
    case FoundBy::default_folder:
      return "default-folder";
    case FoundBy::own_folder:
      return "own-folder";
    case FoundBy::application_folder:
      return "application-folder";
    case FoundBy::added_folder:
      return "added-folder";
    case FoundBy::assumption:
      return "assumed";
  }
  return {};
}

std::string how_found(const Resolution& need) {
  if (need.file == nullptr) return "not found";
  if (need.file->presence == Presence::platform) return "part of the platform";
  if (need.file->presence == Presence::provided) return "provided at run time";
  if (need.file->presence == Presence::outside) return "outside the target";
  const bool is_macho = need.file->object->header().format == binary::Format::macho;
  switch (need.how) {
    case FoundBy::already_loaded:
      return need.passed_over == nullptr ? "already loaded"
                                         : concat("already loaded, in place of ", need.passed_over->label);
    case FoundBy::rpath:
      return concat(is_macho ? "LC_RPATH of " : "RPATH of ", need.search_path_owner->label);
    case FoundBy::runpath:
      return concat("RUNPATH of ", need.search_path_owner->label);
    case FoundBy::library_path:
      if (need.file->object->header().format == binary::Format::pe) return "PATH";
      return is_macho ? "a DYLD_ search path" : "LD_LIBRARY_PATH";
    case FoundBy::own_folder:
      return "beside the file that was opened";
    case FoundBy::application_folder:
      return "the program's folder";
    case FoundBy::added_folder:
      return "a folder that was added";
    case FoundBy::cache:
      return "ld.so.cache";
    case FoundBy::default_folder:
      return "default folder";
    default:
      return "by path";
  }
}

std::vector<Index> LinkMap::State::closure(Index root) const {
  std::vector<Index> order{root};
  std::vector<bool> listed(nodes.size());
  listed.at(static_cast<std::size_t>(root)) = true;
  for (std::size_t next = 0; next < order.size(); ++next) {
    for (const Resolution& need : node(order[next]).needs) {
      if (need.index == none || listed[need.index]) continue;
      listed[need.index] = true;
      order.push_back(need.index);
    }
  }
  return order;
}

LinkMap::LinkMap(const Catalog& catalog)
    : state_(std::make_unique<State>(State{.catalog = &catalog, .model = &catalog.state().native_model()})) {}
LinkMap::LinkMap(const LinkMap& other) : state_(std::make_unique<State>(*other.state_)) {}
LinkMap::LinkMap(LinkMap&& other) noexcept = default;
LinkMap& LinkMap::operator=(const LinkMap& other) {
  if (this != &other) *this = LinkMap(other);
  return *this;
}
LinkMap& LinkMap::operator=(LinkMap&& other) noexcept = default;
LinkMap::~LinkMap() = default;

void LinkMap::add_folder(std::string_view folder) { add_once(state_->added_folders, Name(folder)); }
void LinkMap::set_path(std::string_view folders) { state_->path = Name(folders); }

Index LinkMap::size() const { return state_->size(); }

const Loaded& LinkMap::operator[](Index index) const { return state_->node(index); }

Index LinkMap::index_of(const File& file) const { return state_->index_of(file); }

Index LinkMap::index_of(Name soname) const { return state_->by_name.find(soname.id()); }

bool LinkMap::is_global(Index index) const { return state_->model->is_global(*state_, index); }

std::vector<Index> LinkMap::closure(Index index) const { return state_->closure(index); }

std::vector<Index> LinkMap::initialisation_order(Index root) const {
  const Group& group = *state_->node(root).group;
  return group.first == root ? group.order : std::vector<Index>();
}

const StaticTls& LinkMap::static_tls() const { return state_->tls; }

const StaticTls& LinkMap::oldest_static_tls() const {
  return state_->oldest_tls.capacity != 0 ? state_->oldest_tls : state_->tls;
}

Binding LinkMap::bind(Index from, const binary::Symbol& reference) const {
  return state_->model->bind(*state_, from, reference);
}

std::vector<Binding> LinkMap::bindings(Index from) const {
  std::vector<Binding> result;
  if (const binary::Object* object = state_->file(from).object) {
    for (const binary::Symbol& symbol : object->symbols()) {
      if (symbol.uses != 0) result.push_back(bind(from, symbol));
    }
  }
  return result;
}

std::span<const Binding> LinkMap::contested(Index from) const {
  const Node& node = state_->node(from);
  if (node.file->object == nullptr || node.group->scope == nullptr) return {};
  if (!node.contested) node.contested = state_->model->contested(*state_, from);
  return *node.contested;
}

}  // namespace linkclash::loader
