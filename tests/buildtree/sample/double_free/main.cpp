char read_mode();
void write_mode(char mode);

int main() {
  write_mode('r');
  return read_mode() == 'r' ? 0 : 1;
}
