// A compiler that lists its passes in a table as it loads, much as LLVM lists its options. Everything is exported, so
// a second copy can be bound to the first one's table, and finds its passes already there.

void abort(void);
int dprintf(int, const char*, ...);

#define PASSES(X) X(parse) X(resolve) X(check) X(expand) X(fold) X(unroll) X(hoist) X(sink) X(schedule) X(emit)

enum { capacity = 16 * VERSION };
const char* engine_passes[capacity];
int engine_pass_count;

int engine_has_pass(const char* name) {
  for (int i = 0; i < engine_pass_count; ++i) {
    if (__builtin_strcmp(engine_passes[i], name) == 0) return 1;
  }
  return 0;
}

void engine_add_pass(const char* name) {
  if (engine_has_pass(name)) {
    dprintf(2, "engine %d: the pass '%s' is registered twice\n", VERSION, name);
    abort();
  }
  engine_passes[engine_pass_count++] = name;
}

#define DEFINE(pass)                                   \
  int engine_##pass##_runs;                            \
  void engine_##pass(void) { ++engine_##pass##_runs; } \
  void engine_add_##pass(void) { engine_add_pass(#pass); }
PASSES(DEFINE)

#define ADD(pass) engine_add_##pass();
__attribute__((constructor)) static void add_passes(void){PASSES(ADD)}
#define RUN(pass) engine_##pass();
int engine_compile(void) {
  PASSES(RUN)
  return engine_pass_count;
}
