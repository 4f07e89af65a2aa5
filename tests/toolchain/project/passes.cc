// Needs nothing of a C runtime, so that it also builds against a stand-in for Microsoft's.
#include <windows.h>

#if !defined(_M_ARM64)
#error This is not ARM64 Windows.
#endif

extern "C" __declspec(dllimport) int answer();
extern "C" int twice(int value);

int main() {
  if (!FindResourceA(0, "GREETING", (const char*)10)) return 2;
  return twice(answer()) == 84 ? 0 : 1;
}
