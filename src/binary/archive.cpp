// An archive is a signature and then members, each with a 60-byte text header and padded to an even size. GNU keeps
// long names in a member called "//" and refers to them as "/OFFSET"; BSD writes "#1/LENGTH" and puts the name first.
#include "linkclash/binary/archive.hpp"

#include "damage.hpp"
#include "linkclash/base/magic.hpp"
#include "macho/tables.hpp"

namespace linkclash::binary {
namespace {

constexpr std::uint64_t header_size = 60;

std::uint64_t number_in(std::string_view field) {
  const std::optional<std::int64_t> number = parse_integer(trim(field));
  if (!number || *number < 0) fail("corrupt: a member's header has no number where one belongs");
  return static_cast<std::uint64_t>(*number);
}

bool is_symbol_index(std::string_view name) {
  return name == "/" || name == "/SYM64/" || name.starts_with("__.SYMDEF");
}

/// Takes a BSD name off the front of `content`.
std::string_view member_name(std::string_view field, const Bytes& long_names, Bytes& content) {
  if (field.starts_with("#1/") && field.size() > 3) {
    const std::string_view padded = content.slice(0, number_in(field.substr(3))).text();
    content = content.from(padded.size());
    return padded.substr(0, padded.find('\0'));
  }
  if (field.starts_with('/')) {
    // In a thin archive, ":OFFSET" may follow, for a member of a nested archive.
    field = long_names.from(number_in(field.substr(1, field.find(':') - 1))).text();
    field = field.substr(0, field.find('\n'));
  }
  if (field.ends_with('/')) field.remove_suffix(1);
  return field;
}

}  // namespace

std::vector<ArchiveMember> read_archive(const Blob& file) {
  const Bytes bytes(recognise(file.data) == Magic::fat ? macho::read_slices(file.data).front().content : file.data);
  if (recognise(bytes.text()) != Magic::ar) fail("not a static library");
  const bool thin = bytes.text().starts_with("!<thin>");
  Bytes long_names;
  NameBudget budget(bytes.size());
  std::vector<ArchiveMember> members;
  for (std::uint64_t offset = 8; offset < bytes.size(); offset += offset % 2) {
    const std::string_view header = bytes.slice(offset, header_size).text();
    if (!header.ends_with("`\n")) fail("corrupt: there is no member's header at offset ", offset);
    const std::string_view field = trim(header.substr(0, 16));
    const bool external = thin && field != "//" && !is_symbol_index(field);
    Bytes content = bytes.slice(offset + header_size, external ? 0 : number_in(header.substr(48, 10)));
    offset += header_size + content.size();

    if (field == "//") {
      long_names = content;
    } else if (!is_symbol_index(field)) {
      const std::string_view name = budget.spend(member_name(field, long_names, content));
      if (!is_symbol_index(name)) members.push_back({std::string(name), {content.text(), file.owner}, external});
    }
  }
  return members;
}

}  // namespace linkclash::binary
