int count_workers(void);

int main(void) { return count_workers() == 2 ? 0 : 1; }
