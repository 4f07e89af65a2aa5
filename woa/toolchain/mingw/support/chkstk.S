// Touches each page of a large stack frame in turn, so that Windows grows the stack.
// x15 is the frame's size in units of 16 bytes. Only x16 and x17 may change.
// zig has one too, but it brings all of compiler_rt into the program.

#ifdef __aarch64__
    .text
    .globl __chkstk
    .def __chkstk; .scl 2; .type 32; .endef
    .balign 4
__chkstk:
    sub x16, sp, x15, lsl #4
    mov x17, sp
1:  sub x17, x17, #4096
    cmp x17, x16
    csel x17, x17, x16, hi
    ldr xzr, [x17]
    b.hi 1b
    ret

    .section .drectve,"yni"
    .ascii " -exclude-symbols:__chkstk"
#endif
