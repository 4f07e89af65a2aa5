// Walks a stack with Windows' unwinder, into the report that reports.py reads.

#ifdef __aarch64__
#define PC Pc
#define SP Sp
#else
#define PC Rip
#define SP Rsp
#endif

NTSTATUS NTAPI LdrFindEntryForAddress(void *, LDR_DATA_TABLE_ENTRY **);

enum { MOST_FRAMES = 64, DEEPEST = 1024, LONGEST_NAME = 128 };

// `offset` is from the module's start. The function's name is known here only if it is exported.
typedef struct {
    ULONG64 offset;
    WCHAR module[MAX_PATH];
    char function[LONGEST_NAME];
} Frame;

typedef struct {
    HANDLE process;  // in the launcher
    ULONG_PTR details[2];  // the exception's first parameters
    DWORD status, is_first_process, is_stuck, count;
    WCHAR program[MAX_PATH];
    char missing[2][LONGEST_NAME];  // the DLL and the function, for a call of one of Wine's stubs
    Frame frames[MOST_FRAMES];
} Report;

typedef struct {
    CONTEXT context, escape;
    int depth;
    volatile BOOL faulted;
} Walk;

// Holds the thread's walk, so that a fault on a broken stack ends only that.
static DWORD walk_slot;

static void *directory(BYTE *module, int number) {
    IMAGE_NT_HEADERS *headers = (void *)(module + ((IMAGE_DOS_HEADER *)module)->e_lfanew);
    DWORD address = headers->OptionalHeader.DataDirectory[number].VirtualAddress;
    return address ? module + address : NULL;
}

static LDR_DATA_TABLE_ENTRY *module_at(ULONG64 address) {
    LDR_DATA_TABLE_ENTRY *module;
    return LdrFindEntryForAddress((void *)address, &module) ? NULL : module;
}

static const char *export_at(BYTE *module, DWORD offset) {
    IMAGE_EXPORT_DIRECTORY *exports = directory(module, IMAGE_DIRECTORY_ENTRY_EXPORT);
    const char *best = NULL;
    for (DWORD n = 0; exports && n < exports->NumberOfNames; n++) {
        WORD ordinal = ((WORD *)(module + exports->AddressOfNameOrdinals))[n];
        const char *name = (char *)module + ((DWORD *)(module + exports->AddressOfNames))[n];
        // Of several names, the one without leading underscores is the usual one.
        if (((DWORD *)(module + exports->AddressOfFunctions))[ordinal] == offset &&
            (!best || *best == '_'))
            best = name;
    }
    return best ? best : "";
}

// A return address may lie past the end of the function that made the call.
static ULONG64 place(const Walk *walk) { return walk->context.PC - (walk->depth > 0); }

static void describe(const Walk *walk, Frame *frame) {
    LDR_DATA_TABLE_ENTRY *module = module_at(place(walk));
    frame->offset = module ? place(walk) - (ULONG64)module->DllBase : walk->context.PC;
    if (!module) return;
    lstrcpynW(frame->module, module->FullDllName.Buffer, MAX_PATH);
    ULONG_PTR base;
    RUNTIME_FUNCTION *function = RtlLookupFunctionEntry(place(walk), &base, NULL);
    DWORD start = function ? function->BeginAddress : frame->offset;
    lstrcpynA(frame->function, export_at(module->DllBase, start), LONGEST_NAME);
}

// Goes to the caller, if the frame has unwind data or is a leaf, which needs none.
static BOOL step(Walk *walk) {
    CONTEXT *context = &walk->context;
    ULONG64 pc = context->PC, sp = context->SP;
    ULONG_PTR base, frame;
    void *data;
    RUNTIME_FUNCTION *function = RtlLookupFunctionEntry(place(walk), &base, NULL);
    if (function) {
        RtlVirtualUnwind(0, base, pc, function, context, &data, &frame, NULL);
    } else if (!walk->depth) {
#ifdef __aarch64__
        context->Pc = context->Lr;
#else
        context->Rip = *(ULONG64 *)sp;
        context->Rsp += 8;
#endif
    }
    walk->depth++;
    return context->PC != pc || context->SP != sp;
}

static BOOL walk_to_end(Walk *walk, Report *report) {
    while (walk->context.PC || !walk->depth) {
        if (report && report->count < MOST_FRAMES) describe(walk, &report->frames[report->count++]);
        if (!step(walk)) return TRUE;
        if (walk->depth == DEEPEST) break;
    }
    return FALSE;
}

// Whether a frame of the stack cannot be unwound. The frames go to `report`, if there is one.
static BOOL walk_stack(const CONTEXT *start, Report *report) {
    Walk walk = {.context = *start};
    TlsSetValue(walk_slot, &walk);
    RtlCaptureContext(&walk.escape);
    BOOL is_stuck = !walk.faulted && walk_to_end(&walk, report);
    TlsSetValue(walk_slot, NULL);
    return is_stuck;
}

static BOOL escape_from_walk(CONTEXT *faulting) {
    Walk *walk = TlsGetValue(walk_slot);
    if (!walk) return FALSE;
    walk->faulted = TRUE;
    *faulting = walk->escape;
    return TRUE;
}
