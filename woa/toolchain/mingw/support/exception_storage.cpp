// Each thread's exceptions in flight, kept once for the whole process.
//
// Every DLL has its own copy of libc++abi. With a record in each, an exception that is thrown in one
// and caught in another would leave std::uncaught_exceptions() wrong in both, and a DLL could not
// rethrow what its caller has caught.

#include <stdlib.h>
#define WIN32_LEAN_AND_MEAN
#include <windows.h>

#include "cxa_exception.h"

namespace __cxxabiv1 {
namespace {

// The modules meet in a page that is named after the process. It holds a fiber-local slot plus one.
// The number in the name stands for the layout of libc++abi's records.
DWORD shared_slot() {
    char name[48] = "Local\\woa-exceptions-1-";
    _ultoa(GetCurrentProcessId(), name + lstrlenA(name), 10);
    HANDLE page = CreateFileMappingA(INVALID_HANDLE_VALUE, nullptr, PAGE_READWRITE, 0, 8, name);
    bool first = GetLastError() != ERROR_ALREADY_EXISTS;
    auto *shared = static_cast<LONG *>(page ? MapViewOfFile(page, FILE_MAP_WRITE, 0, 0, 8) : nullptr);
    if (!shared) return FLS_OUT_OF_INDEXES;
    // The UCRT's own free outlives any DLL. A thunk in this module would not.
    auto release = GetProcAddress(GetModuleHandleA("ucrtbase.dll"), "free");
    DWORD slot = FlsAlloc(reinterpret_cast<PFLS_CALLBACK_FUNCTION>(release));
    if (LONG earlier = InterlockedCompareExchange(shared, slot + 1, 0)) {
        FlsFree(slot);
        slot = earlier - 1;
    }
    UnmapViewOfFile(shared);
    // The first handle keeps the page for the life of the process.
    if (!first) CloseHandle(page);
    return slot;
}

__cxa_eh_globals *globals() {
    static DWORD known;  // the slot plus two
    DWORD slot = __atomic_load_n(&known, __ATOMIC_RELAXED) - 2;
    if (slot == DWORD(-2)) {
        slot = shared_slot();
        __atomic_store_n(&known, slot + 2, __ATOMIC_RELAXED);
    }
    if (slot != FLS_OUT_OF_INDEXES) {
        void *record = FlsGetValue(slot);
        if (record) return static_cast<__cxa_eh_globals *>(record);
        record = calloc(1, sizeof(__cxa_eh_globals));
        if (record && FlsSetValue(slot, record)) return static_cast<__cxa_eh_globals *>(record);
        free(record);
    }
    // A sandbox may forbid named objects, and std::bad_alloc must be thrown without memory.
    static thread_local __cxa_eh_globals own;
    return &own;
}

}  // namespace

extern "C" __cxa_eh_globals *__cxa_get_globals() {
    // A handler may still want to know why a call of Windows' failed.
    DWORD error = GetLastError();
    __cxa_eh_globals *record = globals();
    SetLastError(error);
    return record;
}

extern "C" __cxa_eh_globals *__cxa_get_globals_fast() { return __cxa_get_globals(); }

}  // namespace __cxxabiv1
