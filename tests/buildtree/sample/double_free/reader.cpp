#include "settings.hpp"

char read_mode() { return settings.buffer[0]; }
