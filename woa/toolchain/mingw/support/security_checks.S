// The stack checks that Microsoft's compiler calls under /GS.
// Its callers keep arguments and results in registers, so on ARM64 only x16 and x17 may change.

.macro function name
    .section .drectve,"yni"
    .ascii " -exclude-symbols:\name"
    .text
    .globl \name
    .def \name; .scl 2; .type 32; .endef
    .balign 4
\name:
.endm

#ifdef __aarch64__
.macro load_cookie register
    adrp \register, __security_cookie
    ldr \register, [\register, :lo12:__security_cookie]
.endm

function __security_check_cookie
    load_cookie x16
    cmp x16, x0
    b.ne .Lsmashed
    ret
.Lsmashed:
    b __report_gsfailure

// Leaves the caller with 16 more bytes of stack. The upper 8 hold sp less the cookie.
function __security_push_cookie
    .seh_proc __security_push_cookie
    sub sp, sp, #16
    .seh_stackalloc 16
    .seh_endprologue
    load_cookie x16
    sub x16, sp, x16
    str x16, [sp, #8]
    ret
    .seh_endproc

function __security_pop_cookie
    load_cookie x16
    sub x16, sp, x16
    ldr x17, [sp, #8]
    cmp x16, x17
    b.ne .Lsmashed
    add sp, sp, #16
    ret
#else
function __security_check_cookie
    cmp __security_cookie(%rip), %rcx
    jne __report_gsfailure
    ret
#endif
