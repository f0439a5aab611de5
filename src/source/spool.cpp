#include "spool.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <cerrno>
#include <cstdlib>

#include "linkclash/base/limits.hpp"
#include "linkclash/base/path.hpp"

namespace linkclash::source {
namespace {

[[noreturn]] void cannot_write(std::string_view folder) {
  const std::string cause = system_message(errno);
  throw SpoolError(
      concat("cannot write a temporary file in ", folder, ": ", cause, " (--temp-dir names another folder)"));
}

Descriptor create_unlinked(const std::string& folder) {
#ifdef O_TMPFILE
  Descriptor nameless(::open(folder.c_str(), O_TMPFILE | O_RDWR | O_CLOEXEC, S_IRUSR | S_IWUSR));
  if (nameless.number() >= 0) return nameless;
#endif
  std::string path = join_path(folder, "linkclash.XXXXXX");
  Descriptor file(::mkostemp(path.data(), O_CLOEXEC));
  if (file.number() < 0) cannot_write(folder);
  ::unlink(path.c_str());
  return file;
}

}  // namespace

std::string temporary_folder(const std::string& temp_dir) {
  if (!temp_dir.empty()) return temp_dir;
  const char* variable = std::getenv("TMPDIR");  // NOLINT(concurrency-mt-unsafe): nothing sets variables meanwhile.
  return variable != nullptr && *variable != '\0' ? variable : "/tmp";
}

Spool::Spool(const std::string& temp_dir) : folder_(temporary_folder(temp_dir)), file_(create_unlinked(folder_)) {}

std::uint64_t Spool::reserve(std::uint64_t size) {
  constexpr std::uint64_t alignment = 64;
  return end_.fetch_add((size + alignment - 1) / alignment * alignment);
}

void Spool::write(std::uint64_t offset, std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t count = ::pwrite(file_.number(), bytes.data(), bytes.size(), static_cast<off_t>(offset));
    if (count < 0 && errno == EINTR) continue;
    if (count <= 0) cannot_write(folder_);
    bytes.remove_prefix(static_cast<std::size_t>(count));
    offset += static_cast<std::uint64_t>(count);
  }
}

Blob Spool::map() const {
  struct stat facts{};
  if (::fstat(file_.number(), &facts) != 0) cannot_write(folder_);
  return map_file(file_, static_cast<std::size_t>(facts.st_size), "a temporary file in " + folder_);
}

void Budget::charge_bytes(std::uint64_t size) {
  constexpr std::uint64_t always_allowed = std::uint64_t{256} << 20;
  // Read back separately: GCC 14 can give the operand and the result of an atomic += one register, and so a wrong sum.
  bytes_ += size;
  const std::uint64_t total = std::max(size, bytes_.load());  // An absurd size wraps the sum around.
  if (total > always_allowed &&
      (total - always_allowed) / std::max<std::uint64_t>(packed_size_, 1) >= limits().expansion) {
    throw LimitError(
        concat("it unpacks to over ", limits().expansion, " times its size (--max-expansion raises the limit)"));
  }
  if (total > limits().unpacked_size) {
    throw LimitError(concat("it unpacks to over ", size_in_words(limits().unpacked_size),
                            " (--max-unpacked-size raises the limit)"));
  }
}

void Budget::charge_entry() {
  if (++entries_ > limits().entries) {
    throw LimitError(concat("it holds over ", limits().entries, " entries (--max-entries raises the limit)"));
  }
}

}  // namespace linkclash::source
