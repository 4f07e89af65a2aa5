// Writes 2.2 GB to big.bin through the class that the zipper writes its zips with.
// It links to kernel32.dll alone, so that no C++ runtime has to be built for it.
#include <windows.h>

#include "third_party/ijar/mapped_file.h"

void* operator new(size_t size) { return HeapAlloc(GetProcessHeap(), 0, size); }
void operator delete(void* block) noexcept { HeapFree(GetProcessHeap(), 0, block); }
void operator delete(void* block, size_t) noexcept { operator delete(block); }

extern "C" void start() {
  const size_t size = 2200000000;
  // The zipper also maps more than it needs, and cuts the file when it closes it.
  devtools_ijar::MappedOutputFile file("big.bin", size + 1000000);
  auto words = reinterpret_cast<volatile size_t*>(file.Buffer());
  for (size_t i = 0; i < size / sizeof(size_t); i++) words[i] = i;
  ExitProcess(file.Close(size));
}
