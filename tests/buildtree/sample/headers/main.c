#include <dnnl_version.h>

int main(void) {
  struct dnnl_engine engine = {{0}, 0};
  dnnl_engine_create(&engine);
  return engine.is_ready ? 0 : 1;
}
