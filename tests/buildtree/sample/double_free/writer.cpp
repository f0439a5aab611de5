#include "settings.hpp"

void write_mode(char mode) { settings.buffer[0] = mode; }
