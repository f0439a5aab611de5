// Which blobs make up an image, from the JSON of an OCI layout or of `docker save`.
#pragma once

#include <string>
#include <vector>

#include "linkclash/source/image.hpp"

namespace linkclash::source {

struct BlobReference {
  std::string path;    ///< From the top of the layout.
  std::string digest;  ///< "sha256:..."; empty when unknown.
  std::int64_t size = -1;
};

struct LayerReference {
  BlobReference blob;
  std::string plain_digest;  ///< Of the tar file before compression.
  Origin origin;
};

struct Manifest {
  Image image;  ///< With no tree yet.
  std::vector<LayerReference> layers;
};

/// The folder or archive that holds an image's files.
struct Layout {
  const Tree& tree;
  std::string root;

  [[nodiscard]] bool holds(std::string_view path) const;
  /// Checks the size, but not the digest.
  [[nodiscard]] Blob read(const BlobReference& blob) const;
};

Manifest read_manifest(const Layout& layout, const ImageChoice& choice);
/// Throws Error unless the bytes have the digest. An empty digest checks nothing.
void check_digest(std::string_view bytes, std::string_view expected);

}  // namespace linkclash::source
