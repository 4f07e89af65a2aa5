#include <stdexcept>
#include <string>

extern "C" {
#include "sum.h"
}

const char *words(void) {
  static std::string text;
  try {
    throw std::runtime_error("the sum is " + std::to_string(sum(1, 2)));
  } catch (const std::exception &error) {
    text = error.what();
  }
  return text.c_str();
}
