/* What __builtin___clear_cache calls, after a program has written machine code. */

#define WIN32_LEAN_AND_MEAN
#include <windows.h>

void __clear_cache(void *start, void *end) {
    FlushInstructionCache(GetCurrentProcess(), start, (char *)end - (char *)start);
}
