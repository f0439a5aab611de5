int checksum(int value);

int encode(int value) { return value * 10 + checksum(value); }
