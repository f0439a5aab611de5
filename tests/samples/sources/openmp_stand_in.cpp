// A stand-in for LLVM's OpenMP runtime, and no part of it. It runs a parallel region on one thread, and imitates one
// behaviour: a copy that starts after another has registered itself in this process aborts.

extern "C" {
[[noreturn]] void abort();
int dprintf(int, const char*, ...);
char* getenv(const char*);
int getpid();
int setenv(const char*, const char*, int);
int snprintf(char*, decltype(sizeof 0), const char*, ...);
}

// The real runtime exports this template, and on macOS the loader merges its copies.
template <bool Cancellable, bool Sleepable>
struct kmp_flag_64 {};
template <bool Cancellable, bool Sleepable>
void __kmp_suspend_64(int /*thread*/, kmp_flag_64<Cancellable, Sleepable>* /*flag*/) {}
template void __kmp_suspend_64(int, kmp_flag_64<false, true>*);

static void start() {
  static bool started = false;
  if (started) return;
  started = true;
  char key[64];
  snprintf(key, sizeof key, "__KMP_REGISTERED_LIB_%d", getpid());
  if (getenv(key) != nullptr && getenv("KMP_DUPLICATE_LIB_OK") == nullptr) {
    dprintf(2, "OMP: Error #15: another copy is already initialized (this is linkclash's stand-in runtime)\n");
    abort();
  }
  setenv(key, "stand-in", 1);
}

extern "C" int omp_get_max_threads() {
  start();
  return 1;
}

extern "C" void __kmpc_fork_call(void* /*location*/, int /*arguments*/, void (*region)()) {
  start();
  region();
}
