// A static library with one global object that owns memory. Each shared object that links it constructs and destroys
// "its" object, even when the loader has made the two into one.

extern "C" void* malloc(decltype(sizeof 0));
extern "C" void free(void*);

namespace settings {

class Buffer {
 public:
  Buffer() : data_(malloc(64)) {}
  ~Buffer() { free(data_); }
  bool ready() const { return data_ != nullptr; }

 private:
  void* data_;
};

Buffer search_path;

}  // namespace settings

extern "C" int settings_ready() { return settings::search_path.ready() ? 1 : 0; }
