/* Frames as Microsoft's compiler makes them under /GS. An argument names a way to smash one. */

#include <setjmp.h>
#include <string.h>
#include <windows.h>

#include "check.h"

extern ULONG_PTR __security_cookie;
void __security_check_cookie(ULONG_PTR);

/* Adds `damage` to its frame's cookie, calls `work`, and returns what that returns. */
int guarded(int (*work)(void), long long damage);
__asm__(".globl guarded\n"
        ".seh_proc guarded\n"
        "guarded:\n"
        "    stp x29, x30, [sp, #-16]!\n"
        "    .seh_save_fplr_x 16\n"
        "    bl __security_push_cookie\n"
        "    .seh_stackalloc 16\n"
        "    .seh_endprologue\n"
        "    ldr x8, [sp, #8]\n"
        "    add x8, x8, x1\n"
        "    str x8, [sp, #8]\n"
        "    blr x0\n"
        "    bl __security_pop_cookie\n"
        "    ldp x29, x30, [sp], #16\n"
        "    ret\n"
        "    .seh_handler __GSHandlerCheck, @except, @unwind\n"
        "    .seh_handlerdata\n"
        "    .long -24\n"
        "    .text\n"
        ".seh_endproc\n");

static jmp_buf outside;
static int seven(void) { return 7; }
static int leave(void) { longjmp(outside, 1); }

int main(int argc, char **argv) {
    const char *fault = argc > 1 ? argv[1] : "";
    CHECK(__security_cookie && __security_cookie != 0x00002b992ddfa232);
    __security_check_cookie(__security_cookie + !strcmp(fault, "check"));
    CHECK(guarded(seven, !strcmp(fault, "return")) == 7);
    if (!setjmp(outside)) guarded(leave, !strcmp(fault, "unwind"));
    return PASSED();
}
