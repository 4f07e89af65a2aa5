// Ways to leave a function, a DLL and the program. With -DLIBRARY it is the DLL.
#include <windows.h>

#include <csetjmp>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <locale>
#include <stdexcept>

struct Loud {
  const char* name;
  ~Loud() { std::puts(name), std::fflush(stdout); }
};

#ifdef LIBRARY
static Loud global{"the DLL's global"};
extern "C" void touch() { thread_local Loud local{"the DLL's thread-local"}; }
#else
static std::jmp_buf back;
__attribute__((noinline)) static void jump() { std::longjmp(back, 1); }

struct Throws {
  ~Throws() noexcept(false) { throw 1; }
} at_exit;

int main() {
  if (!setjmp(back)) jump();
  try {
    std::locale absent("no such place");
  } catch (const std::runtime_error&) {
    std::puts("no such locale"), std::fflush(stdout);
  }
  HMODULE library = LoadLibraryA("ending.dll");
  GetProcAddress(library, "touch")();
  FreeLibrary(library);
  std::set_terminate([] { std::puts("terminate"), std::fflush(stdout), std::_Exit(9); });
}
#endif
