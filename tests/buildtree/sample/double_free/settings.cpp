#include "settings.hpp"

Settings settings;
