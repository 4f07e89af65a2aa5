// A DLL for cxx_runtime.cc.
#include <exception>
#include <stdexcept>
#include <string>

struct Farewell {
  int* count = nullptr;
  ~Farewell() { ++*count; }
};

void count_at_thread_exit(int* count) {
  thread_local Farewell farewell;
  farewell.count = count;
}

void throw_error(const char* text) { throw std::out_of_range(text); }
int uncaught_in_dll() { return std::uncaught_exceptions(); }

std::string describe_current_exception() {
  try {
    throw;
  } catch (const std::exception& error) {
    return error.what();
  }
}
