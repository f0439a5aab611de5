int checksum(int value);
int encode(int value);

int main(void) { return checksum(9) == 2 && encode(9) == 99 ? 0 : 1; }
