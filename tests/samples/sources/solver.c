// A library whose second version adds a function and keeps its SONAME.

int solver_version(void) { return VERSION; }
#if VERSION >= 2
int solver_presolve(void) { return 1; }
#endif
