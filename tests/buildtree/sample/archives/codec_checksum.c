int checksum(int value) { return value % 10; }
