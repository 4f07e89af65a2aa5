// What the agent does under Wine alone.

NTSTATUS NTAPI LdrRegisterDllNotification(ULONG, void *, void *, void **);

// A killed process.
//
// When Linux kills a process, as for want of memory, Wine's server sees each thread's pipe close.
// It takes that for the thread's own end, and gives the process the exit code 0. With a copy of
// one pipe in the server, it sees the process's socket close first, and gives the code 1.

static struct { DWORD thread; HANDLE pipe; } held;

static void hold_request_pipe(void) {
    // The place of `request_fd` in Wine 10.0: in the TEB's GdiTebBatch, after 17 pointers.
    enum { REQUEST_FD = 0x2F0 + 17 * 8 };
    HMODULE ntdll = GetModuleHandleW(L"ntdll.dll");
    NTSTATUS (*to_handle)(int, DWORD, DWORD, HANDLE *) =
        (void *)GetProcAddress(ntdll, "wine_server_fd_to_handle");
    if (!is_same(wine_version(), "10.0") || !to_handle) return;
    int descriptor = *(int *)((BYTE *)(NtCurrentTeb)() + REQUEST_FD);
    if (!to_handle(descriptor, GENERIC_WRITE, 0, &held.pipe)) held.thread = GetCurrentThreadId();
}

// The server learns of a thread's end only when its pipe closes.
static void release_request_pipe(void) {
    if (held.thread != GetCurrentThreadId()) return;
    held.thread = 0;
    CloseHandle(held.pipe);
}

// A window that cannot be made, as there is no display.

typedef HWND WINAPI WindowMaker(DWORD, void *, void *, void *, DWORD, int, int, int, int, HWND,
                                void *, void *, void *, DWORD, void *, DWORD, BOOL);

static HWND WINAPI on_new_window(DWORD extended_style, void *class, void *version, void *title,
                                 DWORD style, int x, int y, int width, int height, HWND parent,
                                 void *menu, void *module, void *data, DWORD flags, void *instance,
                                 DWORD unknown, BOOL is_ansi) {
    WindowMaker *make = (void *)GetProcAddress(GetModuleHandleW(L"win32u.dll"), "NtUserCreateWindowEx");
    HWND window = make(extended_style, class, version, title, style, x, y, width, height, parent,
                       menu, module, data, flags, instance, unknown, is_ansi);
    // A window for messages alone needs no display. user32 has already refused an unknown class.
    if (!window && parent != HWND_MESSAGE) {
        DWORD error = GetLastError();
        send_report(report_from_caller(NO_DISPLAY));
        SetLastError(error);
    }
    return window;
}

static void NTAPI hook_user32(ULONG reason, void *dll, void *unused) {
    enum { LOADED = 1 };
    DWORD error = GetLastError();
    if (reason == LOADED) hook(GetModuleHandleW(L"user32.dll"), "NtUserCreateWindowEx", on_new_window);
    SetLastError(error);
}

static void watch_windows(void) {
    static void *registration;
    if (!is_same(wine_version(), "10.0")) return;
    hook_user32(1, NULL, NULL);
    LdrRegisterDllNotification(0, hook_user32, NULL, &registration);
}
