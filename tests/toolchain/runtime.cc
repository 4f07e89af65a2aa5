// Uses each part of the C and C++ runtime, and prints a word for each that works.
#include <winsock2.h>

#include <arm_neon.h>
#include <shlwapi.h>

#include <cmath>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <future>
#include <iostream>
#include <stdexcept>

static thread_local int own = 1;

static void Report(bool works, const char* word) { std::cout << (works ? word : "BROKEN") << ' '; }

int main(int count, char** arguments) {
  try {
    throw std::runtime_error("exceptions");
  } catch (const std::exception& error) {
    Report(true, error.what());
  }
  own = 2;
  Report(std::async(std::launch::async, [] { return own; }).get() == 1, "threads");
  Report(vaddvq_s32(vdupq_n_s32(count)) == 4, "neon");
  Report(std::filesystem::exists(arguments[0]), "files");
  Report(std::fabs(std::sin(count) - 0.8414709848) < 1e-9, "maths");
  // A frame this large and this division call helpers of the compiler's.
  char large[100000];
  std::memcpy(large, arguments[0], std::strlen(arguments[0]) + count);
  Report((static_cast<__int128>(1) << 100) / (count + 1) >> 99 == 1, "helpers");
  Report(std::strcmp(PathFindExtensionA(large), ".exe") == 0 && htons(count) == 256, "dlls");
  std::cout << std::flush;
  std::printf("%zu %.1Lf\n", sizeof(long), 1.5L);
}
