// Runs one parallel region, with the calls that clang makes of `#pragma omp parallel`.

int omp_get_max_threads(void);
void __kmpc_fork_call(void* location, int arguments, void (*region)(void));

static int visits;
static void region(void) { ++visits; }

static int work(void) {
  __kmpc_fork_call(0, 0, region);
  return visits / omp_get_max_threads();
}
