// The DLL that sends woa a process's stack when it may be about to crash. See inject.h.
//
// It only watches: every exception goes on to the program's own handlers. So it cannot know which
// is fatal. Each report names the exit status that would follow, and woa keeps those that came true.

#undef _WIN32_WINNT
#define _WIN32_WINNT 0x0A00
#define WIN32_LEAN_AND_MEAN
#include <windows.h>
#define NtQueryInformationProcess winternl_declares_it_otherwise
#include <winternl.h>
#undef NtQueryInformationProcess

#include "inject.h"
#include "stack.h"

void NTAPI RtlSetUnhandledExceptionFilter(LPTOP_LEVEL_EXCEPTION_FILTER);
NTSTATUS NTAPI NtCreateUserProcess(HANDLE *, HANDLE *, DWORD, DWORD, void *, void *, ULONG, ULONG,
                                   void *, void *, void *);

enum { ABORTED = 3, BREAKAWAY = 1, SAMPLES = 10, MILLISECONDS_BETWEEN = 100 };
enum { RESERVED_STACK = 32 << 10 };
static const DWORD WINE_STUB = 0x80000100, CANNOT_UNWIND = 0xC00000FF, FAST_FAIL = 0xC0000409;
// No process ends with this: the report is of a window that could not be made.
static const DWORD NO_DISPLAY = 0xE0776F61;

static Settings settings;
static HANDLE self_in_launcher;

// Reports.

static Report *new_report(DWORD status, const CONTEXT *context) {
    // Not on the stack, which may have overflowed, nor on the heap, which may be broken.
    Report *report = VirtualAlloc(NULL, sizeof *report, MEM_COMMIT, PAGE_READWRITE);
    if (!report) return NULL;
    report->status = status;
    report->is_stuck = walk_stack(context, report);
    return report;
}

static void discard(Report *report) { VirtualFree(report, 0, MEM_RELEASE); }

static void send_report(Report *report) {
    if (!report) return;
    HANDLE self = GetCurrentProcess();
    HANDLE launcher = self_in_launcher ? NULL : OpenProcess(PROCESS_DUP_HANDLE, 0, settings.launcher);
    if (launcher) {
        DuplicateHandle(self, self, launcher, &self_in_launcher, PROCESS_QUERY_INFORMATION, 0, 0);
        CloseHandle(launcher);
    }
    report->process = self_in_launcher;
    report->is_first_process = settings.is_first_process;
    lstrcpynW(report->program, module_at((ULONG64)GetModuleHandleW(NULL))->FullDllName.Buffer, MAX_PATH);
    DWORD written, size = (BYTE *)&report->frames[report->count] - (BYTE *)report;
    WriteFile(settings.reports, report, size, &written, NULL);
    discard(report);
}

static void report_exception(EXCEPTION_POINTERS *exception) {
    EXCEPTION_RECORD *record = exception->ExceptionRecord;
    Report *report = new_report(record->ExceptionCode, exception->ContextRecord);
    for (DWORD n = 0; report && n < 2 && n < record->NumberParameters; n++) {
        ULONG_PTR detail = report->details[n] = record->ExceptionInformation[n];
        if (record->ExceptionCode == WINE_STUB && !IS_INTRESOURCE(detail))
            lstrcpynA(report->missing[n], (char *)detail, LONGEST_NAME);
    }
    send_report(report);
}

// An exception that reaches a frame without unwind data makes Wine look for its handler for ever.
// It may be caught before that frame, so a thread of ours checks whether the search goes on.

static struct { SRWLOCK lock; DWORD thread, status, serial; BOOL watched; CONTEXT context; } suspect;

static Walk outside_ntdll(const CONTEXT *start) {
    Walk walk = {.context = *start};
    LDR_DATA_TABLE_ENTRY *ntdll = module_at((ULONG64)RtlVirtualUnwind);
    while (module_at(place(&walk)) == ntdll && walk.depth < DEEPEST && step(&walk)) {}
    return walk;
}

// Whether the thread keeps running in ntdll, directly on top of the exception's place.
static BOOL is_searching(DWORD id, const CONTEXT *raised) {
    Walk origin = outside_ntdll(raised);
    HANDLE thread = OpenThread(THREAD_SUSPEND_RESUME | THREAD_GET_CONTEXT, FALSE, id);
    int hits = 0;
    for (ULONG64 last = 0, misses = 0; thread && hits < SAMPLES && misses < 3;) {
        CONTEXT sample = {.ContextFlags = CONTEXT_FULL};
        Sleep(MILLISECONDS_BETWEEN);
        if (SuspendThread(thread) == -1) break;
        BOOL is_hit = GetThreadContext(thread, &sample);
        if (is_hit) {
            Walk walk = outside_ntdll(&sample);
            is_hit = walk.depth && walk.context.PC == origin.context.PC &&
                     walk.context.SP == origin.context.SP;
        }
        ResumeThread(thread);
        misses = is_hit ? 0 : misses + 1;
        hits += is_hit && sample.PC != last;
        last = sample.PC;
    }
    if (thread) CloseHandle(thread);
    return hits == SAMPLES;
}

static DWORD WINAPI watch(void *unused) {
    AcquireSRWLockExclusive(&suspect.lock);
    for (DWORD serial = 0; serial != suspect.serial;) {
        CONTEXT raised = suspect.context;
        DWORD thread = suspect.thread, status = suspect.status;
        serial = suspect.serial;
        ReleaseSRWLockExclusive(&suspect.lock);
        BOOL searching = is_searching(thread, &raised);
        AcquireSRWLockExclusive(&suspect.lock);
        if (searching && serial == suspect.serial) {
            if (status == CANNOT_UNWIND) send_report(new_report(status, &raised));
            TerminateProcess(GetCurrentProcess(), status);
        }
    }
    suspect.watched = FALSE;
    ReleaseSRWLockExclusive(&suspect.lock);
    return 0;
}

static void watch_search(DWORD status, const CONTEXT *context) {
    AcquireSRWLockExclusive(&suspect.lock);
    suspect.thread = GetCurrentThreadId();
    suspect.status = status;
    suspect.context = *context;
    suspect.serial++;
    HANDLE watcher = suspect.watched ? NULL : CreateThread(NULL, 0, watch, NULL, 0, NULL);
    if (watcher) suspect.watched = CloseHandle(watcher);
    ReleaseSRWLockExclusive(&suspect.lock);
}

#include "hooks.h"
#include "display.h"

// Exceptions.

static BOOL is_fault(DWORD code) {
    return code >> 28 == 0xC || code == WINE_STUB || code == EXCEPTION_BREAKPOINT ||
           code == EXCEPTION_DATATYPE_MISALIGNMENT;
}

static LONG WINAPI on_exception(EXCEPTION_POINTERS *exception) {
    DWORD code = exception->ExceptionRecord->ExceptionCode, error = GetLastError();
    if (is_abort_trap(exception)) return SetLastError(error), EXCEPTION_CONTINUE_EXECUTION;
    if (is_fault(code) && escape_from_walk(exception->ContextRecord))
        return EXCEPTION_CONTINUE_EXECUTION;
    if (is_fault(code)) report_exception(exception);
    if (walk_stack(exception->ContextRecord, NULL))
        watch_search(is_fault(code) ? code : CANNOT_UNWIND, exception->ContextRecord);
    SetLastError(error);
    return EXCEPTION_CONTINUE_SEARCH;
}

static LONG WINAPI on_unhandled(EXCEPTION_POINTERS *exception) {
    if (!is_fault(exception->ExceptionRecord->ExceptionCode)) report_exception(exception);
    return UnhandledExceptionFilter(exception);
}

// Without this, an overflow leaves too little stack for any handler, and Wine just exits with 1.
static void reserve_stack(void) {
    ULONG_PTR low, high;
    ULONG size = RESERVED_STACK;
    GetCurrentThreadStackLimits(&low, &high);
    if (high - low < 16 * RESERVED_STACK) return;
    SetThreadStackGuarantee(&size);
    // Wine's only guard page is at the very end. Windows moves its own, and refuses this call.
    VirtualProtect((void *)(low + RESERVED_STACK), 1, PAGE_READWRITE | PAGE_GUARD, &size);
}

BOOL WINAPI agent(HINSTANCE self, DWORD reason, void *unused) {
    if (reason == DLL_PROCESS_ATTACH || reason == DLL_THREAD_ATTACH) reserve_stack();
    if (reason != DLL_PROCESS_ATTACH) return TRUE;
    HANDLE memory = OpenFileMappingW(FILE_MAP_READ, FALSE, settings_name(GetCurrentProcessId()).text);
    Settings *shared = memory ? MapViewOfFile(memory, FILE_MAP_READ, 0, 0, 0) : NULL;
    if (!shared || (walk_slot = TlsAlloc()) == TLS_OUT_OF_INDEXES) return FALSE;
    settings = *shared;
    AddVectoredExceptionHandler(FALSE, on_exception);
    // This lies below SetUnhandledExceptionFilter, which stays the program's.
    RtlSetUnhandledExceptionFilter(on_unhandled);
    install_hooks();
    watch_windows();
    return TRUE;
}
