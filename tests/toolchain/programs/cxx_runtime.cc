// The parts of C++ that need the runtime's help, within a program and across a DLL.
#include <atomic>
#include <charconv>
#include <format>
#include <fstream>
#include <future>
#include <regex>
#include <stdexcept>
#include <string>
#include <thread>

#include "check.h"

void count_at_thread_exit(int* count);
void throw_error(const char* text);
int uncaught_in_dll();
std::string describe_current_exception();
extern "C" void call_with_cleanup(void (*function)(), int* cleaned);

static int ended;
struct Counter {
  std::string text = "per thread, and too long for the string itself";
  ~Counter() { ended++; }
};
thread_local Counter counter;

static void thread_locals() {
  int in_dll = 0;
  std::thread([&] { counter.text += "!", count_at_thread_exit(&in_dll); }).join();
  CHECK(ended == 1 && in_dll == 1);
  CHECK(counter.text.back() == 'f');
}

static void exceptions() {
  static int value = 7;
  try {
    throw &value;
  } catch (int*& pointer) {
    CHECK(pointer == &value);
  }
  int cleaned = 0;
  try {
    call_with_cleanup([] { throw_error("far"); }, &cleaned);
  } catch (const std::logic_error& error) {
    CHECK(cleaned && error.what() == std::string("far"));
    CHECK(describe_current_exception() == "far");
  }
  CHECK(cleaned && std::uncaught_exceptions() == 0 && uncaught_in_dll() == 0);
  try {
    std::async(std::launch::async, throw_error, "later").get();
    CHECK(false);
  } catch (const std::out_of_range&) {
    CHECK(describe_current_exception() == "later");
  }
}

static void library() {
  struct Large { long long parts[4]; };
  std::atomic<Large> large{Large{{1, 2, 3, 4}}};
  CHECK(large.exchange({}).parts[3] == 4 && !large.is_lock_free());
  std::atomic<int> flag;
  std::jthread waker([&] { flag = 1, flag.notify_one(); });
  flag.wait(0);
  CHECK(std::format("{:>5.1f}", 2.5) == "  2.5");
  CHECK(std::regex_match("woa", std::regex("w.a")));
  double number;
  const char text[] = "1.5";
  CHECK(std::from_chars(text, text + 3, number).ec == std::errc() && number == 1.5);
  const std::wstring name = L"wide.txt";
  std::wofstream(name) << L"w";
  CHECK(std::ifstream(name).get() == 'w' && std::fstream(name).is_open());
}

int main() {
  thread_locals();
  exceptions();
  library();
  return PASSED();
}
