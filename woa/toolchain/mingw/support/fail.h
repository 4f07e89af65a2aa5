/* Ends a program whose memory can no longer be trusted. No handler of its own runs. */

#include <intrin.h>
#include <io.h>
#include <string.h>

enum { STACK_COOKIE_CHECK_FAILURE = 2, RANGE_CHECK_FAILURE = 8 };

static inline _Noreturn void fail_fast(const char *message, unsigned code) {
    _write(2, message, strlen(message));
    __fastfail(code);
}
