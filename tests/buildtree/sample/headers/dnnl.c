#include <dnnl_version.h>

const int* dnnl_version(void) {
  static const int version[] = {DNNL_VERSION_MAJOR, DNNL_VERSION_MINOR, DNNL_VERSION_PATCH};
  return version;
}

void dnnl_engine_create(struct dnnl_engine* engine) { engine->is_ready = 1; }
