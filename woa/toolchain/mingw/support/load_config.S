// IMAGE_LOAD_CONFIG_DIRECTORY64, through which Windows finds the security cookie and Control Flow
// Guard's tables. From subsystem version 6.3 on, it refuses an image that has no cookie.
// lld defines the tables, and leaves them empty without -mguard=cf.

#ifdef __x86_64__
// What an indirect call goes through until Windows puts its check there.
    .text
    .globl __guard_dispatch_icall_dummy
    .balign 16
__guard_dispatch_icall_dummy:
    jmp *%rax
#define DISPATCH __guard_dispatch_icall_fptr
#else
#define DISPATCH 0
#endif

    .section .rdata,"dr"
    .globl _load_config_used
    .balign 8
_load_config_used:
    .long .Lend - _load_config_used
    .org _load_config_used + 88
    .quad __security_cookie
    .org _load_config_used + 112
    .quad __guard_check_icall_fptr, DISPATCH
    .quad __guard_fids_table, __guard_fids_count
    .long __guard_flags
    .org _load_config_used + 160
    .quad __guard_iat_table, __guard_iat_count
    .quad __guard_longjmp_table, __guard_longjmp_count
    .org _load_config_used + 264
    .quad __guard_eh_cont_table, __guard_eh_cont_count
.Lend:

    .section .drectve,"yni"
    .ascii " -exclude-symbols:_load_config_used,__guard_dispatch_icall_dummy"
