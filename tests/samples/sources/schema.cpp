// A library that lives in headers, so everything in it is a weak definition. Its second version changes the layout of
// the one shared table. On macOS the loader gives both versions the first one's table and functions.

namespace schema {

struct Table {
#if VERSION >= 2
  long reserved[32];
#endif
  long rows;
};

inline Table& table() {
  static Table instance;
  return instance;
}

template <int Field>
long add() {
  return table().rows += Field;
}

}  // namespace schema

static int work() {
  schema::add<1>();
  schema::add<2>();
  schema::add<3>();
#if VERSION >= 2
  schema::add<4>();
  schema::add<5>();
#endif
  return static_cast<int>(schema::table().rows);
}
