// Tar files in the ustar, pax and GNU dialects.
#include <charconv>
#include <map>
#include <numeric>
#include <unordered_map>
#include <utility>

#include "linkclash/base/limits.hpp"
#include "linkclash/base/magic.hpp"
#include "unpack.hpp"

namespace linkclash::source {
namespace {

constexpr std::size_t block_size = 512;

class Header {
 public:
  explicit Header(std::string block) : block_(std::move(block)) {}

  [[nodiscard]] bool is_end() const { return block_.find_first_not_of('\0') == std::string::npos; }
  [[nodiscard]] char type() const { return block_[156]; }
  [[nodiscard]] std::uint64_t size() const { return number(124, 12); }
  [[nodiscard]] std::string link() const { return std::string(text(157, 100)); }
  [[nodiscard]] bool has_more_holes() const { return type() == 'S' && block_[482] != 0; }

  [[nodiscard]] std::string name() const {
    const std::string_view folder = text(257, 6) == "ustar" ? text(345, 155) : "";  // GNU's magic ends in a space.
    return concat(folder, folder.empty() ? "" : "/", text(0, 100));
  }

  void check() const {
    if (block_.size() < block_size) fail("truncated: the tar file ends within a header");
    std::string blanked = block_;
    blanked.replace(148, 8, 8, ' ');
    const auto add = [](std::uint64_t sum, char byte) { return sum + static_cast<unsigned char>(byte); };
    if (std::accumulate(blanked.begin(), blanked.end(), std::uint64_t{0}, add) != number(148, 8)) {
      fail("corrupt, or not a tar file: a header's checksum is wrong");
    }
  }

 private:
  [[nodiscard]] std::string_view text(std::size_t offset, std::size_t size) const {
    const std::string_view field = std::string_view(block_).substr(offset, size);
    return field.substr(0, field.find('\0'));
  }

  /// Octal digits or, when the top bit is set, a big-endian number.
  [[nodiscard]] std::uint64_t number(std::size_t offset, std::size_t size) const {
    if (block_[offset] == '\x80') return Bytes(block_, std::endian::big).read<std::uint64_t>(offset + size - 8);
    const std::string_view digits = trim(text(offset, size));
    std::uint64_t value = 0;
    if (std::from_chars(digits.begin(), digits.end(), value, 8).ptr != digits.end()) {
      fail("corrupt, or not a tar file: a header holds an invalid number");
    }
    return value;
  }

  std::string block_;
};

/// What extension headers say of the member that follows them.
struct Overrides {
  std::optional<std::string> name;
  std::optional<std::string> link;
  std::optional<std::int64_t> size;
  bool is_sparse = false;

  /// Each record is "LENGTH KEY=VALUE\n".
  void read_pax(std::string_view records) {
    while (!records.empty() && records[0] != '\0') {
      const std::size_t space = records.find(' ');
      const std::size_t equals = records.find('=');
      const auto length = static_cast<std::size_t>(parse_integer(records.substr(0, space)).value_or(0));
      if (space > equals || equals >= length || length - equals < 2 || length > records.size()) {
        fail("corrupt: a pax header is invalid");
      }
      const std::string_view key = records.substr(space + 1, equals - space - 1);
      const std::string_view value = records.substr(equals + 1, length - equals - 2);
      if (key == "path" || key == "GNU.sparse.name") name = value;
      if (key == "linkpath") link = value;
      if (key == "size") size = parse_integer(value);
      if (key.starts_with("GNU.sparse.")) is_sparse = true;
      records.remove_prefix(length);
    }
  }
};

FileKind kind_of(char type, std::string_view name) {
  if (type == '2') return FileKind::symlink;
  if (type == '5' || name.ends_with('/')) return FileKind::directory;
  return type == '3' || type == '4' || type == '6' ? FileKind::other : FileKind::file;
}

class TarReader {
 public:
  /// With no spool, the stream is the storage.
  TarReader(Stream& stream, Spool* spool, Budget& budget) : stream_(stream), spool_(spool), budget_(budget) {}

  std::vector<Member> read() {
    std::vector<Member> members;
    Overrides overrides;
    for (Header header(stream_.take_all(block_size)); !header.is_end(); header = Header(stream_.take_all(block_size))) {
      header.check();
      budget_.charge_bytes(block_size);
      if (std::string_view("xgLK").find(header.type()) != std::string_view::npos) {
        read_extension(header, overrides);
      } else if (Member member = read_member(header, std::exchange(overrides, {})); !member.path.empty()) {
        members.push_back(std::move(member));
        starts.push_back(std::exchange(start_of_content_, 0));
      }
      stream_.skip((block_size - (stream_.position() % block_size)) % block_size);
    }
    // The compressor's checksum comes last.
    for (std::uint64_t size = 1; size > 0; budget_.charge_bytes(size)) size = stream_.take(Limits::gibibyte).size();
    return members;
  }

  std::vector<std::uint64_t> starts;  ///< Of each member's content in the stream; 0 when it has none to take.

 private:
  void read_extension(const Header& header, Overrides& overrides) {
    constexpr std::uint64_t largest = std::uint64_t{1} << 20;
    if (header.size() > largest) fail("corrupt: an extended header is over ", size_in_words(largest));
    budget_.charge_bytes(header.size());
    const std::string data = stream_.take_all(header.size());
    if (data.size() != header.size()) fail("truncated: the tar file ends within a header");
    if (header.type() == 'x') overrides.read_pax(data);
    if (header.type() == 'L') overrides.name = data.substr(0, data.find('\0'));
    if (header.type() == 'K') overrides.link = data.substr(0, data.find('\0'));
  }

  Member read_member(const Header& header, const Overrides& overrides) {
    budget_.charge_entry();
    const std::string name = overrides.name.value_or(header.name());
    Member member{
        .path = member_path(name), .kind = kind_of(header.type(), name), .is_hard_link = header.type() == '1'};
    if (member.kind == FileKind::symlink || member.is_hard_link) {
      member.link = overrides.link.value_or(header.link());
      if (member.link.size() > longest_path) fail(member.path, ": its link is over ", longest_path, " bytes long");
      if (member.is_hard_link) member.link = member_path(member.link);
    } else if (member.kind == FileKind::file) {
      member.size = overrides.size ? static_cast<std::uint64_t>(*overrides.size) : header.size();
      budget_.charge_bytes(member.size);
      skip_hole_list(header);
      naming_failures(member.path, [&] { read_content(member, overrides.is_sparse || header.type() == 'S'); });
    }
    return member;
  }

  void skip_hole_list(const Header& header) {
    for (bool more = header.has_more_holes(); more; budget_.charge_bytes(block_size)) {
      more = Bytes(stream_.take_all(block_size)).read<std::uint8_t>(504) != 0;
    }
  }

  /// A sparse file is listed without its content: they are logs and disk images. One that is a binary keeps its first
  /// bytes, so that the audit takes it up, and says that it cannot be read.
  std::uint64_t read_sparse_head(Member& member) {
    std::string block;
    std::uint64_t taken = 0;
    do {  // The newest dialect puts the list of holes first, as lines of digits.
      block = stream_.take_all(std::min<std::uint64_t>(member.size - taken, block_size));
      taken += block.size();
    } while (!block.empty() && (block[0] == '\n' || (block[0] >= '0' && block[0] <= '9')));
    if (is_loadable(block)) member.head = block.substr(0, magic_size);
    return taken;
  }

  void read_content(Member& member, bool is_sparse) {
    if (!is_sparse) start_of_content_ = stream_.position();
    std::uint64_t taken = is_sparse ? read_sparse_head(member) : 0;
    if (!is_sparse && spool_ == nullptr) member.offset = stream_.position();
    if (!is_sparse && spool_ != nullptr) taken = keep_if_needed(member, stream_, *spool_);
    if (taken + stream_.skip(member.size - taken) != member.size) fail("truncated: the tar file ends within it");
  }

  Stream& stream_;
  Spool* spool_;
  Budget& budget_;
  std::uint64_t start_of_content_ = 0;
};

/// The members that were passed over, although a later hard link gives them a name that an audit needs, as ostree's
/// do. Each comes with that name.
std::map<std::size_t, std::string> needed_through_links(const std::vector<Member>& members) {
  std::map<std::size_t, std::string> needed;
  if (!has(members, true, &Member::is_hard_link)) return needed;
  std::unordered_map<std::string_view, std::size_t> originals;
  for (std::size_t index = 0; index < members.size(); ++index) {
    const Member& member = members[index];
    const auto found = member.is_hard_link ? originals.find(member.link) : originals.end();
    const std::size_t first = found != originals.end() ? found->second : index;
    originals[member.path] = first;
    const Member& original = members[first];
    if (first != index && !original.offset && original.size > 0 && is_needed(member.path, original.head)) {
      needed.emplace(first, member.path);
    }
  }
  return needed;
}

}  // namespace

std::vector<Member> read_compressed_tar(Packing packing, std::string_view bytes, Spool& spool, Budget& budget) {
  const std::unique_ptr<Stream> stream = open_stream(packing, bytes);
  TarReader reader(*stream, &spool, budget);
  std::vector<Member> members = reader.read();
  std::unique_ptr<Stream> again;
  for (const auto& [index, name] : needed_through_links(members)) {
    if (reader.starts[index] == 0) continue;
    if (again == nullptr) again = open_stream(packing, bytes);
    again->skip(reader.starts[index] - again->position());
    Member link{.path = name, .size = members[index].size};
    naming_failures(link.path, [&] { keep_if_needed(link, *again, spool); });
    members[index].offset = link.offset;
  }
  return members;
}

std::vector<Member> read_plain_tar(std::string_view bytes, Budget& budget) {
  return TarReader(*open_stream(Packing::tar, bytes), nullptr, budget).read();
}

}  // namespace linkclash::source
