#include "command.hpp"

#include <array>
#include <unordered_set>

#include "library_folders.hpp"
#include "linkclash/base/magic.hpp"
#include "linkclash/base/path.hpp"

namespace linkclash::buildtree {
namespace {

/// Options whose next word is no input, though it may be named like one.
constexpr auto options_with_value = std::to_array<std::string_view>({"-soname",
                                                                     "--soname",
                                                                     "-h",
                                                                     "-install_name",
                                                                     "-dylib_install_name",
                                                                     "-rpath",
                                                                     "--rpath",
                                                                     "-rpath-link",
                                                                     "-R",
                                                                     "--just-symbols",
                                                                     "--exclude-libs",
                                                                     "--out-implib",
                                                                     "-plugin",
                                                                     "-lto_library",
                                                                     "-object_path_lto",
                                                                     "-dylib_file",
                                                                     "-bundle_loader",
                                                                     "-dynamic-linker",
                                                                     "--dynamic-linker",
                                                                     "-f",
                                                                     "-F",
                                                                     "-MF",
                                                                     "-MT",
                                                                     "-MQ",
                                                                     "-T",
                                                                     "-Map",
                                                                     "-z"});

/// The compiler's and the C library's own archives, which are made to be overridden.
constexpr auto toolchain_libraries =
    std::to_array<std::string_view>({"c", "m", "dl", "rt", "util", "pthread", "gcc", "gcc_s", "gcc_eh", "atomic",
                                     "stdc++", "stdc++fs", "supc++", "c++", "c++abi", "System"});

class ResponseFiles {
 public:
  ResponseFiles(const Directory& directory, const ResponseFile& known) : directory_(directory), known_(known) {}

  void expand(const Words& words, Words& result) {
    for (const std::string& word : words) {
      // Mach-O install names start with @ too.
      const bool names_file = word.starts_with('@') && !word.starts_with("@rpath") &&
                              !word.starts_with("@loader_path") && !word.starts_with("@executable_path");
      if (names_file || word.starts_with("-Wl,@")) {
        const std::string name = word.substr(word.find('@') + 1);
        const Words inner = read(name);
        open_.push_back(name);
        expand(inner, result);
        open_.pop_back();
      } else {
        result.push_back(word);
      }
    }
  }

 private:
  Words read(const std::string& name) {
    constexpr int most_files = 256;
    if (++files_ > most_files || has(open_, name)) fail("response file ", name, " includes itself, or too many others");
    try {
      return split_words(name == known_.name ? known_.content : directory_.tree().read(directory_.locate(name)).data);
    } catch (const Error& error) {
      fail("response file ", name, ": ", error.what());
    }
  }

  const Directory& directory_;
  const ResponseFile& known_;
  std::vector<std::string> open_;
  int files_ = 0;
};

/// The words as the linker gets them, with the compiler driver's wrappers taken off.
Words linker_words(const Words& words) {
  Words result;
  for (const std::string& word : words) {
    if (word.starts_with("-Wl,")) {
      for (const std::string_view part : split(std::string_view(word).substr(4), ',')) result.emplace_back(part);
    } else if (word != "-Xlinker") {
      result.push_back(word);
    }
  }
  return result;
}

/// The values of an option that is written joined or apart, as -L is.
std::vector<std::string> option_values(const Words& words, std::string_view option) {
  std::vector<std::string> values;
  for (std::size_t index = 0; index < words.size(); ++index) {
    if (!words[index].starts_with(option)) continue;
    if (words[index] != option) {
      values.push_back(words[index].substr(option.size()));
    } else if (index + 1 < words.size()) {
      values.push_back(words[++index]);
    }
  }
  return values;
}

void add_input(Product& target, Input input) {
  if (input.kind == Input::Kind::object) target.objects.push_back(input.path);
  target.inputs.push_back(std::move(input));
}

/// Every -L applies to every -l, whichever comes first.
std::vector<std::string> search_folders(const Words& words) {
  std::vector<std::string> folders = option_values(words, "-L");
  // Only the system's own compiler is known to search the system's folders.
  const std::string_view home = dir_name(words.front());
  if (!home.empty() && home != "/usr/bin" && home != "/bin") return folders;
  if (!option_values(words, "--sysroot").empty() || matches_pattern("*-linux-*", words.front())) return folders;
  folders.insert(folders.end(), {"/usr/local/lib", "/usr/lib/x86_64-linux-gnu", "/usr/lib/aarch64-linux-gnu",
                                 "/usr/lib64", "/usr/lib"});
  return folders;
}

/// Follows the options that change how the linker treats the files after them.
class LinkLine {
 public:
  LinkLine(const Words& words, const Directory& directory)
      : words_(linker_words(words)), directory_(directory), folders_(search_folders(words_), directory) {
    state_.static_only = has(words, "-static") || has(words, "-static-pie");
    all_load_ = has(words_, "-all_load");
  }

  Product parse() {
    for (next_ = 1; next_ < words_.size();) {
      const std::string& word = words_[next_++];
      if (!word.starts_with('-')) {
        add_file(word, state_.whole);
      } else if (!change_state(word)) {
        take_option(word);
      }
    }
    return std::move(target_);
  }

 private:
  struct State {
    bool whole = false;
    bool static_only = false;
  };

  std::string_view value() { return next_ < words_.size() ? std::string_view(words_[next_++]) : ""; }

  bool change_state(std::string_view option) {
    if (option.starts_with("--")) option.remove_prefix(1);
    if (option == "-whole-archive" || option == "-no-whole-archive") {
      state_.whole = option == "-whole-archive";
    } else if (option == "-Bstatic" || option == "-Bdynamic") {
      state_.static_only = option == "-Bstatic";
    } else if (option == "-start-group" || option == "-(") {
      group_ = ++groups_;
    } else if (option == "-end-group" || option == "-)") {
      group_ = 0;
    } else if (option == "-push-state") {
      saved_.push_back(state_);
    } else if (option == "-pop-state" && !saved_.empty()) {
      state_ = saved_.back();
      saved_.pop_back();
    } else {
      return false;
    }
    return true;
  }

  void take_option(std::string_view option) {
    if (option == "-o") {
      target_.output = directory_.locate(value());
    } else if (option == "-force_load") {
      add_file(value(), true);
    } else if (option == "-u" || option == "--undefined" || option == "--require-defined") {
      target_.roots.emplace_back(value());
    } else if (option.starts_with("--undefined=") || option.starts_with("--require-defined=")) {
      target_.roots.emplace_back(option.substr(option.find('=') + 1));
    } else if (option.starts_with("-fuse-ld=") || option.starts_with("--ld-path=")) {
      target_.remembers_archives = contains(base_name(option), "lld") || contains(base_name(option), "mold");
    } else if (option == "-L" || has(options_with_value, option)) {
      value();
    } else if (option.starts_with("-l")) {
      add_library(option == "-l" ? value() : option.substr(2));
    }
  }

  void add_file(std::string_view name, bool whole) {
    if (is_object_name(name)) {
      add_input(target_, {Input::Kind::object, directory_.locate(name), false, group_});
    } else if (name.ends_with(".a")) {
      std::string path = directory_.locate(name);
      if (archives_.insert(path).second) target_.archives.push_back(path);
      add_input(target_, {Input::Kind::archive, std::move(path), whole || all_load_, group_});
    } else if (is_named_like_library(name)) {
      add_input(target_, {Input::Kind::shared, directory_.locate(name), false, group_});
    }
  }

  /// In one folder, the shared library wins over the archive.
  void add_library(std::string_view name) {
    if (has(toolchain_libraries, name)) return;
    std::vector<std::string> files;
    if (name.starts_with(':')) {
      files.emplace_back(name.substr(1));
    } else {
      if (!state_.static_only) files = {concat("lib", name, ".so"), concat("lib", name, ".dylib")};
      files.push_back(concat("lib", name, ".a"));
    }
    if (const std::optional<std::string> path = folders_.find(files)) add_file(*path, state_.whole);
  }

  Words words_;
  const Directory& directory_;
  LibraryFolders folders_;
  std::unordered_set<std::string> archives_;
  std::size_t next_ = 0;
  State state_;
  std::vector<State> saved_;
  bool all_load_ = false;
  int group_ = 0;
  int groups_ = 0;
  Product target_;
};

bool is_archiver(std::string_view program) {
  const std::string_view name = base_name(program);
  return name == "ar" || name == "emar" || name.ends_with("-ar") || contains(name, "-ar-");
}

/// ar [OPTION...] OPERATION ARCHIVE MEMBER...
std::optional<Product> parse_archive_command(const Words& words, const Directory& directory) {
  const auto archive = std::ranges::find_if(words, [](const std::string& word) {
    return !word.starts_with('-') && has(base_name(word), '.') && !is_archiver(word) && !word.ends_with(".so");
  });
  if (archive == words.end()) return std::nullopt;
  Product target{.output = directory.locate(*archive), .is_archive = true};
  for (auto word = archive + 1; word != words.end(); ++word) {
    if (is_object_name(*word)) add_input(target, {Input::Kind::object, directory.locate(*word)});
  }
  return target;
}

}  // namespace

Words expand_response_files(const Words& words, const Directory& directory, const ResponseFile& known) {
  Words result;
  ResponseFiles(directory, known).expand(words, result);
  return result;
}

std::optional<Product> parse_link_command(const Words& words, const Directory& directory) {
  std::optional<Product> target;
  if (words.size() < 2) return target;
  if (is_archiver(words[0]) || is_archiver(words[1])) {  // The second, behind a launcher.
    target = parse_archive_command(words, directory);
  } else if (!option_value(words, "-o").empty() && !has(words, "-c")) {
    target = LinkLine(words, directory).parse();
    target->is_archive = target->output.ends_with(".a");  // As Apple's libtool makes them.
  }
  if (target) target->name = target_name(target->output);
  return target;
}

std::optional<Product> parse_link_script(std::string_view script, Directory directory, const ResponseFile& known) {
  std::optional<Product> target;
  for (const Words& words : split_commands(script)) {
    if (words.size() == 2 && words[0] == "cd") directory = directory.enter(words[1]);
    // What follows a link is the project's own post-build step. A long archive takes several commands.
    if (target && !(target->is_archive && is_archiver(words[0]))) continue;
    std::optional<Product> step = parse_link_command(expand_response_files(words, directory, known), directory);
    if (!target) {
      target = std::move(step);
    } else if (step && step->output == target->output) {
      for (Input& input : step->inputs) add_input(*target, std::move(input));
    }
  }
  return target;
}

std::string_view option_value(const Words& words, std::string_view option) {
  const auto found = std::ranges::find(words, option);
  return found != words.end() && found + 1 != words.end() ? std::string_view(found[1]) : "";
}

std::vector<std::string> code_options(const Words& words) {
  std::vector<std::string> options;
  for (const std::string_view option : {"-D", "-U"}) {
    for (const std::string& macro : option_values(words, option)) options.push_back(concat(option, macro));
  }
  for (const std::string& word : words) {
    if (word.starts_with("-m") || word.starts_with("-f")) options.push_back(word);
  }
  std::ranges::sort(options);
  return options;
}

bool is_object_name(std::string_view path) { return path.ends_with(".o") || path.ends_with(".obj"); }

std::string target_name(std::string_view output) {
  std::string_view name = base_name(output);
  if (!name.ends_with(".a") && !is_named_like_library(name)) return std::string(name);
  if (name.starts_with("lib") && !name.starts_with("lib.")) name.remove_prefix(3);
  return std::string(name.substr(0, name.find('.', 1)));
}

}  // namespace linkclash::buildtree
