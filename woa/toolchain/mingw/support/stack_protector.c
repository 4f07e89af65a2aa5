/* The runtime of -fstack-protector. zig's has a fixed canary, and fails without a word. */

#define _CRT_RAND_S
#include <stdint.h>
#include <stdlib.h>

#include "fail.h"

uintptr_t __stack_chk_guard = 0x5ca1ab1e0aff0d00;

/* Before any constructor of the program's. The lowest byte stays zero, to stop string copies. */
__attribute__((constructor(1))) static void choose_canary(void) {
    unsigned high, low;
    if (!rand_s(&high) && !rand_s(&low)) __stack_chk_guard = (uintptr_t)high << 32 | low << 8;
}

_Noreturn void __stack_chk_fail(void) {
    fail_fast("*** stack smashing detected ***: terminated\n", STACK_COOKIE_CHECK_FAILURE);
}
