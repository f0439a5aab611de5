/* The calls that clang makes of "#pragma omp parallel num_threads(2)", written out so that any compiler will do. */
struct location {
  int fields[4];
  const char* source;
};
int __kmpc_global_thread_num(struct location* where);
void __kmpc_push_num_threads(struct location* where, int thread, int count);
void __kmpc_fork_call(struct location* where, int arguments, void (*body)(int*, int*, int*), ...);
int omp_get_thread_num(void);

static void mark(int* global_id, int* bound_id, int* seen) { seen[omp_get_thread_num()] = 1; }

int count_workers(void) {
  static struct location here = {{0, 2, 0, 0}, ";;;0;0;;"};
  int seen[2] = {0, 0};
  __kmpc_push_num_threads(&here, __kmpc_global_thread_num(&here), 2);
  __kmpc_fork_call(&here, 1, mark, seen);
  return seen[0] + seen[1];
}
