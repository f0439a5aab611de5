// Works only with the version of the solver that it was built for, or a later one.

int solver_version(void);
int solver_presolve(void);

static int work(void) {
#if VERSION >= 2
  solver_presolve();
#endif
  return solver_version();
}
