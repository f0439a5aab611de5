#pragma once

struct Settings {
  Settings() : buffer(new char[64]()) {}
  ~Settings() { delete[] buffer; }

  char* buffer;
};

extern Settings settings;
