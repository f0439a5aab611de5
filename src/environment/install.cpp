#include "install.hpp"

#include <set>

#include "files.hpp"
#include "linkclash/base/magic.hpp"
#include "linkclash/base/path.hpp"
#include "linkclash/source/archive_tree.hpp"
#include "linkclash/source/overlay.hpp"

namespace linkclash::environment {
namespace {

constexpr std::string_view empty_prefix = "/venv";

std::string label_of(const Bundle& bundle) { return std::string(base_name(bundle.package.archive)); }

std::string labels_of(const Group& group) {
  std::vector<std::string> labels;
  for (const Bundle* bundle : group) labels.push_back(label_of(*bundle));
  return in_words(labels, 3);
}

/// The bundles that some other group lacks; all of them if there are none.
Group distinguishing(const Group& group, const std::set<const Bundle*>& common) {
  Group varying = group;
  std::erase_if(varying, [&](const Bundle* bundle) { return common.contains(bundle); });
  return varying.empty() ? group : varying;
}

Group bundles_in(const BundleSet& set) {
  Group group;
  for (const Bundle& bundle : set.bundles) group.push_back(&bundle);
  return group;
}

std::string default_site(const Interpreter& python) {
  const std::string minor = python.minor > 0 ? concat('.', python.minor) : "";
  return join_path(python.prefix, concat("lib/python", python.major, minor, "/site-packages"));
}

/// Returns the tree of the installed files, and adds their packages to the outline.
std::shared_ptr<const source::Layer> install(const Group& group, const Interpreter& python, Outline& outline) {
  auto tree = std::make_shared<source::ArchiveTree>();
  for (const Bundle* bundle : group) {
    const auto place = [&](std::string_view member) {
      return bundle->place(member, python.prefix, python.site_folders.front());
    };
    Package package = bundle->package;
    for (PackageFile& file : package.files) file.path = place(file.path);
    std::erase_if(package.files, [](const PackageFile& file) { return file.path.empty(); });
    outline.archives.push_back(std::move(package));
    try {
      tree->add_package(bundle->archive, label_of(*bundle), place);
    } catch (const Error& error) {
      outline.inventory.problems.push_back({label_of(*bundle), error.what()});
    }
  }
  return tree;
}

Outline outline_alone(const Group& group) {
  std::vector<Tag> tags;
  for (const Bundle* bundle : group) tags.push_back(oldest_tag(bundle->tags));
  Interpreter python{.minor = common_minor(tags), .prefix = std::string(empty_prefix)};
  python.site_folders = {default_site(python)};
  Outline outline{.name = labels_of(group), .root = python.prefix, .platform = common_platform(tags)};
  outline.tree = install(group, python, outline);
  outline.python = std::move(python);
  return outline;
}

/// The platform part of a tag, from the header of an interpreter; "any" when that does not tell.
std::string platform_tag(std::string_view head) {
  if (recognise(head) == Magic::macho) return head.substr(4, 1) == "\x07" ? "macosx_11_0_x86_64" : "macosx_11_0_arm64";
  if (recognise(head) == Magic::fat) return "macosx_11_0_universal2";
  if (recognise(head) != Magic::elf || head.size() < magic_size) return "any";
  constexpr std::uint16_t em_x86_64 = 62;
  constexpr std::uint16_t em_aarch64 = 183;
  const auto machine = Bytes(head).read<std::uint16_t>(18);
  if (machine != em_x86_64 && machine != em_aarch64) return "any";
  return concat(contains(head, "/ld-musl-") ? "musllinux_1_1_" : "manylinux_2_17_",
                machine == em_x86_64 ? "x86_64" : "aarch64");
}

/// The tag of a wheel that was built for this very Python.
Tag own_tag(const Environment& environment, const Interpreter& python) {
  constexpr std::size_t holds_loader_name = 4096;
  const std::string suffix = python.extension_suffixes.empty() ? "" : python.extension_suffixes.front();
  const std::string version = concat(python.major, python.minor);
  std::string abi = concat("cp", version, contains(suffix, version + "t-") ? "t" : "");
  if (python.minor < 8 || suffix.starts_with(".pypy")) abi = "none";  // Their ABI tags say more than the files show.
  const std::string interpreter =
      python.minor == 0 ? "py3-none" : concat(suffix.starts_with(".pypy") ? "pp" : "cp", version, '-', abi);
  const std::string head =
      python.executable.empty() ? "" : environment.tree->head(python.executable, holds_loader_name);
  Tag tag = parse_tag(concat(interpreter, '-', platform_tag(head))).value_or(Tag{});
  if (python.executable.ends_with(".exe")) {
    const std::string_view first = python.extension_suffixes.front();
    const std::string_view name = contains(first, "-win")
                                      ? first.substr(first.find("-win") + 1, first.size() - first.find("-win") - 5)
                                      : "win_amd64";
    return parse_tag(concat(interpreter, '-', name)).value_or(Tag{});
  }
  if (python.executable.empty() && environment.platform.loader != LoaderKind::unknown) {
    tag.platform = environment.platform;
    tag.platform_name.clear();
  }
  return tag;
}

/// Removes the folders that hold nothing else either, as an uninstaller does.
void remove_emptied_folders(const Environment& base, const Interpreter& python,
                            std::set<std::string, std::less<>>& removed) {
  std::set<std::string, std::greater<>> pending;  // A folder comes before those that hold it.
  for (const std::string& path : removed) pending.emplace(dir_name(path));
  while (!pending.empty()) {
    const std::string folder = pending.extract(pending.begin()).value();
    const auto is_gone = [&](const std::string& name) {
      return name == "__pycache__" || removed.contains(join_path(folder, name));
    };
    if (folder.size() <= 1 || has(python.site_folders, folder) ||
        !std::ranges::all_of(names_in(*base.tree, folder), is_gone))
      continue;
    removed.insert(folder);
    pending.emplace(dir_name(folder));
  }
}

/// The files of the installed releases that the group replaces.
std::set<std::string, std::less<>> replaced_files(const Environment& base, const Interpreter& python,
                                                  const Group& group) {
  std::set<std::string, std::less<>> removed;
  const std::string records = join_path(python.prefix, "conda-meta");
  const std::vector<std::string> record_names = names_in(*base.tree, records);
  std::set<std::string> replaced;
  for (const Bundle* bundle : group) replaced.insert(bundle->normal_name);
  for (const Package& package : base.packages) {
    if (package.is_system() || package.manager == Manager::checkout) continue;
    if (!replaced.contains(normal_package_name(package.name))) continue;
    for (const PackageFile& file : package.files) removed.insert(file.path);
    const std::string start = concat(package.name, '-', package.version, '-');
    auto record = std::ranges::lower_bound(record_names, start);
    for (; record != record_names.end() && record->starts_with(start); ++record)
      removed.insert(join_path(records, *record));
  }
  remove_emptied_folders(base, python, removed);
  return removed;
}

Outline outline_over(Outline outline, const Environment& base, const Group& group) {
  Interpreter python = outline.python.value_or(Interpreter{});
  if (python.site_folders.empty()) python.site_folders = {default_site(python)};
  outline.name = concat(outline.name, " with ", labels_of(group));
  outline.platform = base.platform;
  outline.has_system = base.has_system;
  outline.on_host = false;
  const std::shared_ptr<const source::Layer> installed = install(group, python, outline);
  outline.tree =
      source::overlay({{.layer = outline.tree, .removed = replaced_files(base, python, group)}, {installed}});
  outline.python = std::move(python);
  return outline;
}

void add_gaps(const std::vector<Gap>& gaps, Outline& outline) {
  outline.inventory.gaps.insert(outline.inventory.gaps.end(), gaps.begin(), gaps.end());
}

void add_problems(const BundleSet& set, Outline& outline) {
  outline.inventory.problems.insert(outline.inventory.problems.end(), set.problems.begin(), set.problems.end());
  add_gaps(set.gaps, outline);
}

}  // namespace

std::vector<Outline> install_alone(const std::vector<BundleSet>& sets) {
  std::vector<Outline> outlines;
  for (const BundleSet& set : sets) {
    auto [groups, gaps, common] = group_bundles(bundles_in(set));
    if (groups.empty()) groups.emplace_back();
    for (const Group& group : groups) {
      Outline& outline = outlines.emplace_back(outline_alone(group));
      outline.name = labels_of(distinguishing(group, common));
      if (!set.name.empty()) outline.name = groups.size() == 1 ? set.name : concat(set.name, " (", outline.name, ')');
      if (outline.name.empty()) outline.name = set.problems.empty() ? set.gaps.front().path : set.problems.front().path;
      if (&group != groups.data()) continue;
      add_problems(set, outline);
      add_gaps(gaps, outline);
    }
  }
  return outlines;
}

std::vector<Outline> install_over(const std::vector<Outline>& pythons, const std::vector<BundleSet>& sets,
                                  const Options& options) {
  std::vector<Outline> outlines;
  std::set<std::string> installed;
  std::vector<std::string> descriptions;
  for (const Outline& outline : pythons) {
    const Environment base = python_environment(outline, options);
    const Tag tag = own_tag(base, base.python.value_or(Interpreter{}));
    descriptions.push_back(concat(outline.name, " (Python ", tag.major, '.', tag.minor, ", ",
                                  to_string(tag.platform.loader), ", ", to_string(tag.platform.arch), ')'));
    const std::size_t before = outlines.size();
    for (const BundleSet& set : sets) {
      Group fitting = bundles_in(set);
      std::erase_if(fitting, [&](const Bundle* bundle) { return !bundle->fits({tag}); });
      for (const Bundle* bundle : fitting) installed.insert(bundle->normal_name);
      const Grouping grouping = group_bundles(fitting);
      for (const Group& group : grouping.groups) outlines.push_back(outline_over(outline, base, group));
      if (!grouping.groups.empty()) add_gaps(grouping.gaps, outlines.back());
    }
    if (outlines.size() == before) outlines.push_back(outline);
  }
  for (const BundleSet& set : sets) {
    for (const Bundle& bundle : set.bundles) {
      if (!installed.contains(bundle.normal_name))
        fail(label_of(bundle), " cannot be installed in ", in_words(descriptions));
    }
    add_problems(set, outlines.front());
  }
  return outlines;
}

}  // namespace linkclash::environment
