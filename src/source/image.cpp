#include "linkclash/source/image.hpp"

#include <set>

#include "fetch.hpp"
#include "linkclash/base/limits.hpp"
#include "linkclash/base/parallel.hpp"
#include "linkclash/base/path.hpp"
#include "linkclash/source/archive_tree.hpp"
#include "manifest.hpp"
#include "unpack.hpp"

namespace linkclash::source {
namespace {

struct PendingLayer {
  const LayerReference* reference;
  Blob blob;
  FileId id;
  Packing packing = Packing::unknown;
  std::vector<Member> members;

  [[nodiscard]] const std::string& name() const { return reference->origin.layer; }

  void check() const {
    const std::string& digest = reference->blob.digest;
    check_digest(blob.data, digest.empty() && !is_compressed(packing) ? reference->plain_digest : digest);
  }

  void read(Spool& spool, Budget& budget) {
    members = is_compressed(packing) ? read_compressed_tar(packing, blob.data, spool, budget)
                                     : read_plain_tar(blob.data, budget);
  }
};

/// Hashing and inflating are separate tasks, so that even one layer keeps two cores busy. The largest go first.
void read_layers(std::vector<PendingLayer>& layers, Spool& spool) {
  std::uint64_t packed_size = 0;
  std::set<FileId> blobs;  // A manifest can name one many times, which must not raise what the image may unpack to.
  std::vector<PendingLayer*> order;
  for (PendingLayer& layer : layers) {
    if (blobs.insert(layer.id).second) packed_size += layer.blob.data.size();
    order.push_back(&layer);
  }
  std::ranges::stable_sort(order, std::greater(), [](const PendingLayer* layer) { return layer->blob.data.size(); });
  Budget budget(packed_size);
  parallel_for(2 * order.size(), [&](std::size_t task) {
    PendingLayer& layer = *order[task / 2];
    naming_failures(layer.name(), [&] { task % 2 == 0 ? layer.check() : layer.read(spool, budget); });
  });
}

Image open_layout(const Layout& layout, const ImageChoice& choice) {
  Manifest manifest = read_manifest(layout, choice);
  std::vector<PendingLayer> layers;
  for (const LayerReference& reference : manifest.layers) {
    PendingLayer& layer = layers.emplace_back(PendingLayer{&reference});
    naming_failures(layer.name(), [&] { layer.blob = layout.read(reference.blob); });
    layer.id = layout.tree.status(join_path(layout.root, reference.blob.path)).id;
    layer.packing = recognise_packing(layer.blob.data);
  }
  Spool spool(choice.temp_dir);
  read_layers(layers, spool);
  const Blob spooled = spool.map();

  auto tree = std::make_shared<ArchiveTree>();
  for (PendingLayer& layer : layers) {
    Archive archive{std::move(layer.members), is_compressed(layer.packing) ? spooled : layer.blob};
    naming_failures(layer.name(), [&] {
      tree->add_layer(std::make_shared<const Archive>(std::move(archive)), layer.reference->origin);
    });
  }
  manifest.image.tree = std::move(tree);
  return std::move(manifest.image);
}

/// The manifest may come last, so an archive that is compressed as a whole is inflated before any of it is read.
Blob inflate_whole(const Blob& packed, const std::string& temp_dir) {
  const std::unique_ptr<Stream> stream = open_stream(recognise_packing(packed.data), packed.data);
  const std::string head = stream->take_all(packing_head_size);
  if (recognise_packing(head) != Packing::tar) fail("not an image: it is compressed, but holds no tar file");
  const Spool spool(temp_dir);
  Budget budget(packed.data.size());
  for (std::string_view piece = head; !piece.empty(); piece = stream->take(Limits::gibibyte)) {
    budget.charge_bytes(piece.size());
    spool.write(stream->position() - piece.size(), piece);
  }
  return spool.map();
}

Image open_archive(Blob bytes, const ImageChoice& choice) {
  if (is_compressed(recognise_packing(bytes.data))) bytes = inflate_whole(bytes, choice.temp_dir);
  Budget budget(bytes.data.size());
  ArchiveTree files;
  files.add_layer(std::make_shared<const Archive>(Archive{read_plain_tar(bytes.data, budget), bytes}), {});
  return open_layout({files, "/"}, choice);
}

}  // namespace

bool is_image_folder(const Tree& host, const std::string& path) {
  const Layout layout{host, path};
  return layout.holds("oci-layout") || (layout.holds("manifest.json") && layout.holds("repositories"));
}

Image open_image(const Tree& host, const std::string& path, const ImageChoice& choice) {
  return host.is_directory(path) ? open_layout({host, path}, choice) : open_archive(host.read(path), choice);
}

Image fetch_image(Fetcher fetcher, const std::string& reference, const ImageChoice& choice) {
  return open_archive(fetch_archive(fetcher, reference, choice), choice);
}

}  // namespace linkclash::source
