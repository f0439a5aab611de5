// Where inflated files wait to be read, and the limits on how much may be inflated.
#pragma once

#include <atomic>
#include <cstdint>
#include <string>
#include <string_view>

#include "linkclash/base/error.hpp"
#include "mapping.hpp"

namespace linkclash::source {

/// The temporary disk failed, which is no fault of the archive.
class SpoolError : public Error {
  using Error::Error;
};

/// A whole archive is past a limit, whichever of its parts was being read.
class LimitError : public Error {
  using Error::Error;
};

/// Calls `work`, and says which member or layer an Error is about.
template <typename Work>
void naming_failures(std::string_view part, const Work& work) {
  try {
    work();
  } catch (const SpoolError&) {
    throw;
  } catch (const LimitError&) {
    throw;
  } catch (const Error& error) {
    fail(part, ": ", error.what());
  }
}

/// `temp_dir`, or else TMPDIR, or else the system's.
std::string temporary_folder(const std::string& temp_dir);

/// A temporary file with no name, so that nothing is left however the program ends. Threads may write at once.
class Spool {
 public:
  explicit Spool(const std::string& temp_dir);

  /// Sets room aside, and returns its offset.
  std::uint64_t reserve(std::uint64_t size);
  void write(std::uint64_t offset, std::string_view bytes) const;
  /// All that was written.
  [[nodiscard]] Blob map() const;
  [[nodiscard]] int descriptor() const { return file_.number(); }

 private:
  std::string folder_;
  Descriptor file_;
  std::atomic<std::uint64_t> end_ = 0;
};

/// Holds one wheel, package or image to the limits. Sizes are charged as declared, before anything is inflated.
class Budget {
 public:
  explicit Budget(std::uint64_t packed_size) : packed_size_(packed_size) {}

  void charge_bytes(std::uint64_t size);
  void charge_entry();

 private:
  std::uint64_t packed_size_;
  std::atomic<std::uint64_t> bytes_ = 0;
  std::atomic<std::uint64_t> entries_ = 0;
};

}  // namespace linkclash::source
