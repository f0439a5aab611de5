#include "manifest.hpp"

#include "linkclash/base/limits.hpp"
#include "linkclash/base/path.hpp"
#include "linkclash/source/digest.hpp"
#include "linkclash/source/json.hpp"
#include "unpack.hpp"

namespace linkclash::source {
namespace {

#ifdef __aarch64__
constexpr std::string_view native_platform = "linux/arm64";
#else
constexpr std::string_view native_platform = "linux/amd64";
#endif

constexpr std::size_t most_images = 1024;
constexpr std::size_t most_layers = 1024;  // Engines stop at 128.

/// One image of those in a layout.
struct Candidate {
  std::vector<std::string> tags;
  std::string platform;
  BlobReference config;
  std::vector<BlobReference> layers;
};

bool is_hexadecimal(std::string_view text) {
  return !text.empty() && text.find_first_not_of("0123456789abcdef") == std::string_view::npos;
}

Json read_json(const Layout& layout, const BlobReference& reference) {
  constexpr std::size_t largest = std::size_t{16} << 20;
  Json document;
  naming_failures(reference.path, [&] {
    const Blob blob = layout.read(reference);
    if (blob.data.size() > largest) fail("it is over ", size_in_words(largest), ", too large for an image's metadata");
    check_digest(blob.data, reference.digest);
    document = parse_json(blob.data, "it");
  });
  return document;
}

BlobReference from_descriptor(const Json& descriptor) {
  const std::string digest = text_of(member(descriptor, "digest"));
  const std::vector<std::string_view> parts = split(digest, ':');
  if (parts.size() != 2 || (parts[0] != "sha256" && parts[0] != "sha512") || !is_hexadecimal(parts[1])) {
    fail("the image names a blob by '", digest, "', which is no SHA-256 or SHA-512 digest");
  }
  const Json& size = member(descriptor, "size");
  return {concat("blobs/", parts[0], '/', parts[1]), digest, size.is_number_integer() ? size.get<std::int64_t>() : -1};
}

/// `docker save` gives no digests, but most of its files are named for theirs.
BlobReference from_file_name(const Json& name) {
  constexpr std::size_t sha256_digits = 64;
  BlobReference reference{member_path(text_of(name))};
  const std::string file = replace_all(base_name(reference.path), "sha256:", "");
  const std::string stem = file.substr(0, file.find('.'));
  if (stem.size() == sha256_digits && is_hexadecimal(stem)) reference.digest = "sha256:" + stem;
  return reference;
}

std::string platform_of(const Json& object) {
  const std::string variant = text_of(member(object, "variant"));
  const std::string arch = text_of(member(object, "architecture"));
  return arch.empty() ? "" : concat(text_of(member(object, "os")), '/', arch, variant.empty() ? "" : "/", variant);
}

/// Whether containerd or BuildKit lists it as an attachment of an image, such as a signature.
bool is_referrer(const Json& descriptor) {
  const Json& annotations = member(descriptor, "annotations");
  return annotations.contains("io.containerd.manifest.subject") || annotations.contains("vnd.docker.reference.digest");
}

/// Collects the images below an OCI index, which may hold other indexes.
class IndexReader {
 public:
  explicit IndexReader(const Layout& layout) : layout_(layout) {}

  std::vector<Candidate> read() {
    add_index(read_json(layout_, {"index.json"}), {}, 0);
    return std::move(candidates_);
  }

 private:
  void add_index(const Json& index, const std::vector<std::string>& inherited_tags, int depth) {
    constexpr int deepest = 8;
    for (const Json& descriptor : items_of(member(index, "manifests"))) {
      if (++visited_ > most_images || depth > deepest)
        fail("its index lists over ", most_images, " images, or is nested too deep");
      if (is_referrer(descriptor)) continue;
      std::vector<std::string> tags = inherited_tags;
      for (const char* key : {"io.containerd.image.name", "org.opencontainers.image.ref.name"}) {
        const std::string tag = text_of(member(member(descriptor, "annotations"), key));
        if (!tag.empty()) add_once(tags, tag);
      }
      // An engine saves the whole index, with the blobs of only those platforms that it pulled.
      const BlobReference reference = from_descriptor(descriptor);
      if (depth > 0 && !layout_.holds(reference.path)) continue;
      const Json document = read_json(layout_, reference);
      add_index(document, tags, depth + 1);
      if (document.contains("layers"))
        add_image(document, std::move(tags), platform_of(member(descriptor, "platform")));
    }
  }

  [[nodiscard]] bool is_for_no_system(const BlobReference& config) const {
    try {
      return text_of(member(read_json(layout_, config), "os")) == "unknown";
    } catch (const Error&) {
      return false;  // It is reported if this image is chosen.
    }
  }

  /// Leaves out attestations and signatures, which have the form of an image.
  void add_image(const Json& manifest, std::vector<std::string> tags, std::string platform) {
    if (platform.starts_with("unknown/") || manifest.contains("subject")) return;
    Candidate image{std::move(tags), std::move(platform), from_descriptor(member(manifest, "config"))};
    if (image.platform.empty() && is_for_no_system(image.config)) return;
    for (const Json& layer : items_of(member(manifest, "layers"))) image.layers.push_back(from_descriptor(layer));
    candidates_.push_back(std::move(image));
  }

  const Layout& layout_;
  std::vector<Candidate> candidates_;
  std::size_t visited_ = 0;
};

std::vector<Candidate> read_docker_manifest(const Layout& layout) {
  const Json manifest = read_json(layout, {"manifest.json"});
  if (items_of(manifest).size() > most_images) fail("it lists over ", most_images, " images");
  std::vector<Candidate> candidates;
  for (const Json& entry : items_of(manifest)) {
    Candidate image{.config = from_file_name(member(entry, "Config"))};
    for (const Json& tag : items_of(member(entry, "RepoTags"))) image.tags.push_back(text_of(tag));
    for (const Json& layer : items_of(member(entry, "Layers"))) image.layers.push_back(from_file_name(layer));
    candidates.push_back(std::move(image));
  }
  return candidates;
}

/// "arm64", "linux/aarch64" and "linux/arm64/v8" all ask for "linux/arm64/v8".
bool is_platform(std::string_view wanted, std::string_view actual) {
  const std::string whole = contains(wanted, "/") ? std::string(wanted) : concat("linux/", wanted);
  const std::vector<std::string_view> left = split(whole, '/');
  const std::vector<std::string_view> right = split(actual, '/');
  if (right.size() < 2 || left[0] != right[0]) return false;
  const bool same_arch =
      left[1] == right[1] || (parse_arch(left[1]) == parse_arch(right[1]) && parse_arch(left[1]) != Arch::unknown);
  return same_arch && (left.size() < 3 || right.size() < 3 || left[2] == right[2]);
}

void keep_tag(std::vector<Candidate>& candidates, const std::string& wanted) {
  std::vector<std::string> tags;
  for (const Candidate& image : candidates) add_once(tags, image.tags.empty() ? "one with no tag" : image.tags.front());
  if (wanted.empty() && tags.size() > 1)
    fail("it holds ", in_words(tags, 8), ": choose one by adding :TAG to its path");
  if (wanted.empty()) return;
  const auto is_wanted = [&](const std::string& tag) {
    return tag == wanted || tag.ends_with("/" + wanted) || tag.ends_with(":" + wanted);
  };
  std::erase_if(candidates, [&](const Candidate& image) { return std::ranges::none_of(image.tags, is_wanted); });
  if (candidates.empty()) fail("it has no image tagged ", wanted, ", only ", in_words(tags, 8));
}

Candidate choose(const Layout& layout, std::vector<Candidate> candidates, const ImageChoice& choice) {
  if (candidates.empty()) fail("it lists no image");
  keep_tag(candidates, choice.tag);
  const auto is_absent = [&](const Candidate& image) { return !layout.holds(image.config.path); };
  if (!std::ranges::all_of(candidates, is_absent)) std::erase_if(candidates, is_absent);
  std::vector<std::string> platforms;
  for (Candidate& image : candidates) {
    if (image.platform.empty()) image.platform = platform_of(read_json(layout, image.config));
    add_once(platforms, image.platform);
  }
  if (choice.platform.empty() && platforms.size() == 1) return candidates.back();
  const std::string_view wanted = choice.platform.empty() ? native_platform : choice.platform;
  for (const Candidate& image : candidates) {
    if (is_platform(wanted, image.platform)) return image;
  }
  fail("it has no image for ", wanted, ", only for ", in_words(platforms, 8), " (--platform chooses one)");
}

/// The Dockerfile's own words, from the command that a builder recorded.
std::string dockerfile_step(std::string_view command) {
  constexpr std::string_view shell = "/bin/sh -c ";
  const std::size_t start = command.find(shell);
  const bool is_run =
      start == 0 || (start != std::string_view::npos && (command.starts_with("RUN ") || command.starts_with('|')));
  std::string step = is_run ? concat("RUN ", command.substr(start + shell.size())) : std::string(command);
  step = replace_all(replace_all(step, "RUN #(nop)", ""), " # buildkit", "");
  return std::string(trim(step));
}

std::vector<LayerReference> describe_layers(const std::vector<BlobReference>& blobs, const Json& config) {
  if (blobs.size() > most_layers) fail("it has over ", most_layers, " layers");
  std::vector<std::string> steps;
  for (const Json& entry : items_of(member(config, "history"))) {
    const Json& is_empty = member(entry, "empty_layer");
    if (!is_empty.is_boolean() || !is_empty.get<bool>())
      steps.push_back(dockerfile_step(text_of(member(entry, "created_by"))));
  }
  const Json::array_t& plain_digests = items_of(member(member(config, "rootfs"), "diff_ids"));
  if (plain_digests.size() != blobs.size()) {
    fail("its manifest lists ", counted(blobs.size(), "layer"), ", but its configuration ", plain_digests.size());
  }
  std::vector<LayerReference> layers;
  for (std::size_t index = 0; index < blobs.size(); ++index) {
    constexpr std::size_t short_digest = 19;
    const std::string digest = text_of(plain_digests[index]);
    layers.push_back({blobs[index],
                      digest,
                      {concat("layer ", index + 1, " (", digest.substr(0, short_digest), ')'),
                       steps.size() == blobs.size() ? steps[index] : ""}});
  }
  return layers;
}

}  // namespace

bool Layout::holds(std::string_view path) const { return tree.is_file(join_path(root, path)); }

Blob Layout::read(const BlobReference& blob) const {
  if (!holds(blob.path)) fail("it is missing from the image");
  Blob content = tree.read(join_path(root, blob.path));
  if (blob.size >= 0 && content.data.size() != static_cast<std::uint64_t>(blob.size)) {
    fail("truncated or corrupt: it has ", content.data.size(), " bytes, and the manifest says ", blob.size);
  }
  return content;
}

void check_digest(std::string_view bytes, std::string_view expected) {
  if (expected.empty()) return;
  const std::string_view algorithm = expected.substr(0, expected.find(':'));
  const std::string actual = concat(algorithm, ':', digest(algorithm, bytes).value_or("unknown"));
  if (actual != expected) fail("wrong digest: its content is ", actual, ", and the image says ", expected);
}

Manifest read_manifest(const Layout& layout, const ImageChoice& choice) {
  const bool is_oci = layout.holds("index.json");
  if (!is_oci && !layout.holds("manifest.json")) {
    fail("not an image: it has neither index.json nor manifest.json; unpack any other archive, and name the folder");
  }
  const Candidate chosen = choose(layout, is_oci ? IndexReader(layout).read() : read_docker_manifest(layout), choice);
  if (chosen.platform.starts_with("windows/")) fail("Windows images are not supported");
  const Json config = read_json(layout, chosen.config);
  const Json& settings = member(config, "config");
  Image image{.arch = parse_arch(text_of(member(config, "architecture"))),
              .user = text_of(member(settings, "User")),
              .working_folder = text_of(member(settings, "WorkingDir"))};
  for (const Json& variable : items_of(member(settings, "Env"))) image.variables.push_back(text_of(variable));
  return {std::move(image), describe_layers(chosen.layers, config)};
}

}  // namespace linkclash::source
