// Sees what raises no exception, mostly by standing in for functions that modules import.

// lstrcmpA would load the locale's tables.
static BOOL is_same(const char *a, const char *b) {
    while (*a && *a == *b) a++, b++;
    return *a == *b;
}

static Report *report_from_caller(DWORD status) {
    CONTEXT context;
    RtlCaptureContext(&context);
    return new_report(status, &context);
}

// Wine's abort() is exit(3), and so is Windows' if it is told not to report.
static void WINAPI on_exit(UINT status) {
    Report *report = status == ABORTED ? report_from_caller(status) : NULL;
    for (DWORD n = 0; report && n < report->count; n++) {
        const char *name = report->frames[n].function;
        if (is_same(name, "abort") || is_same(name, "raise")) {
            send_report(report);
            break;
        }
    }
    ExitProcess(status);
}

// Nothing in a process sees __fastfail, but the stack protector and x64's abort() ask for it first.
static BOOL WINAPI on_feature_query(DWORD feature) {
    if (feature == PF_FASTFAIL_AVAILABLE) send_report(report_from_caller(FAST_FAIL));
    return IsProcessorFeaturePresent(feature);
}

// On ARM64, Microsoft's abort() goes to __fastfail without asking. So its first instruction becomes
// a trap, which reports and puts the instruction back. A handler of SIGABRT would see it too, but
// the program would then find that handler where it expects SIG_DFL.
static struct { DWORD *place, instruction; } abort_trap;

static void write_instruction(DWORD *place, DWORD instruction) {
    DWORD protection;
    if (!VirtualProtect(place, sizeof *place, PAGE_EXECUTE_READWRITE, &protection)) return;
    *place = instruction;
    VirtualProtect(place, sizeof *place, protection, &protection);
    FlushInstructionCache(GetCurrentProcess(), place, sizeof *place);
}

static void set_abort_trap(HMODULE runtime) {
#ifdef __aarch64__
    enum { UNDEFINED_INSTRUCTION = 0 };
    if (!runtime || !(abort_trap.place = (DWORD *)GetProcAddress(runtime, "abort"))) return;
    abort_trap.instruction = *abort_trap.place;
    write_instruction(abort_trap.place, UNDEFINED_INSTRUCTION);
#endif
}

static BOOL is_abort_trap(EXCEPTION_POINTERS *exception) {
    if (exception->ExceptionRecord->ExceptionCode != EXCEPTION_ILLEGAL_INSTRUCTION ||
        !abort_trap.place || exception->ContextRecord->PC != (ULONG64)abort_trap.place)
        return FALSE;
    write_instruction(abort_trap.place, abort_trap.instruction);
    send_report(new_report(FAST_FAIL, exception->ContextRecord));
    return TRUE;
}

static NTSTATUS NTAPI on_new_process(HANDLE *process, HANDLE *thread, DWORD process_access,
                                     DWORD thread_access, void *process_attributes,
                                     void *thread_attributes, ULONG flags, ULONG thread_flags,
                                     void *parameters, void *result, void *attributes) {
    NTSTATUS status =
        NtCreateUserProcess(process, thread, process_access, thread_access, process_attributes,
                            thread_attributes, flags, thread_flags, parameters, result, attributes);
    if (status >= 0 && !(flags & BREAKAWAY)) {
        DWORD error = GetLastError();
        Settings childs = settings;
        childs.is_first_process = FALSE;
        inject(*process, *thread, &childs);
        SetLastError(error);
    }
    return status;
}

static void hook(void *handle, const char *name, void *replacement) {
    BYTE *module = handle;
    IMAGE_IMPORT_DESCRIPTOR *dll = module ? directory(module, IMAGE_DIRECTORY_ENTRY_IMPORT) : NULL;
    for (; dll && dll->OriginalFirstThunk; dll++) {
        ULONG64 *names = (ULONG64 *)(module + dll->OriginalFirstThunk);
        for (void **slot = (void **)(module + dll->FirstThunk); *names; names++, slot++) {
            DWORD protection;
            if (IMAGE_SNAP_BY_ORDINAL(*names) ||
                !is_same(((IMAGE_IMPORT_BY_NAME *)(module + *names))->Name, name) ||
                !VirtualProtect(slot, sizeof *slot, PAGE_EXECUTE_READWRITE, &protection))
                continue;
            *slot = replacement;
            VirtualProtect(slot, sizeof *slot, protection, &protection);
        }
    }
}

static void install_hooks(void) {
    void *runtime = GetModuleHandleW(L"ucrtbase.dll");
    hook(runtime, "ExitProcess", on_exit);
    hook(runtime, "IsProcessorFeaturePresent", on_feature_query);
    hook(GetModuleHandleW(NULL), "IsProcessorFeaturePresent", on_feature_query);
    set_abort_trap(runtime);
    hook(GetModuleHandleW(L"kernelbase.dll"), "NtCreateUserProcess", on_new_process);
}
