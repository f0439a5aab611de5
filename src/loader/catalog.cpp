#include "linkclash/loader/catalog.hpp"

#include "state.hpp"
#include "target_platform.hpp"

namespace linkclash::loader {

Catalog::State::State(const environment::Environment& environment, Platform target_platform,
                      const binary::ObjectCache& objects, std::vector<std::string> provided_patterns)
    : platform(std::move(target_platform)),
      provided(std::move(provided_patterns)),
      files(environment, objects),
      symbols(files.all()) {}

Model& Catalog::State::model(LoaderKind loader, Arch arch) {
  std::unique_ptr<Model>& known = models[{loader, arch}];
  if (known == nullptr) {
    const auto make = loader == LoaderKind::windows ? make_windows_model
                      : loader == LoaderKind::dyld  ? make_dyld_model
                      : loader == LoaderKind::musl  ? make_musl_model
                                                    : make_glibc_model;
    known = make(*this, {loader, arch, loader == platform.loader ? platform.version : ""});
  }
  return *known;
}

Model& Catalog::State::model_for(const File& file) {
  const binary::Header& header = file.object->header();
  LoaderKind loader = loader_of(header);
  // A program chooses its loader, but a library gets the one of the process, whichever it was built for.
  const bool is_library = header.format == binary::Format::elf && header.interpreter.empty();
  if (is_library && (platform.loader == LoaderKind::glibc || platform.loader == LoaderKind::musl))
    loader = platform.loader;
  return model(loader, header.arch);
}

Catalog::Catalog(const environment::Environment& environment, const Platform& platform,
                 const binary::ObjectCache& objects, std::vector<std::string> provided)
    : state_(std::make_unique<State>(environment, platform, objects, std::move(provided))) {}

Catalog::~Catalog() = default;

const environment::Environment& Catalog::environment() const { return state_->files.environment(); }

const Platform& Catalog::platform() const { return state_->platform; }

bool Catalog::sees_system() const { return state_->native_model().sees_system(); }

std::span<const File* const> Catalog::files() const { return state_->files.target(); }

std::vector<const File*> Catalog::known() const {
  std::vector<const File*> files;
  for (const File& file : state_->files.all()) files.push_back(&file);
  return files;
}

const File* Catalog::at(std::string_view path) const { return state_->files.probe(std::string(path)).file; }

std::span<const Definition> Catalog::definers(Name name) const { return state_->symbols.definers(name); }

}  // namespace linkclash::loader
