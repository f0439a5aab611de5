// A C++ library whose second version changes the layout of its one table, and renames some functions. The table is a
// static of an inline function, and so a weak definition: on macOS both versions get the one that loaded first.

namespace schema {

struct Table {
#if VERSION >= 2
  long reserved[32];
#endif
  long columns;
};

inline Table& table() {
  static Table instance;
  return instance;
}

#define COLUMN(type) \
  void add_##type() { ++table().columns; }

// clang-format off
COLUMN(flag) COLUMN(integer) COLUMN(real) COLUMN(text) COLUMN(blob) COLUMN(list) COLUMN(map) COLUMN(record)
#if VERSION >= 2
COLUMN(timestamp) COLUMN(interval) COLUMN(decimal) COLUMN(variant)
#else
COLUMN(date) COLUMN(time) COLUMN(money) COLUMN(any)
#endif
// clang-format on

}  // namespace schema

static int work() {
  schema::add_text();
  return static_cast<int>(schema::table().columns);
}
