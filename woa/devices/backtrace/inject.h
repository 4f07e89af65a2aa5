// Has a new process load the agent before its entry point runs. If any step fails, the process
// just runs without it.
//
// A debugger would change how programs behave, and under QEMU it cannot read their memory.

typedef LONG NTSTATUS;
NTSTATUS NTAPI NtQueryInformationProcess(HANDLE, int, void *, ULONG, ULONG *);
NTSTATUS NTAPI NtMapViewOfSection(HANDLE, HANDLE, void **, ULONG_PTR, SIZE_T, void *, SIZE_T *, int,
                                  ULONG, ULONG);

enum { PROCESS_IMAGE = 37, VIEW_UNMAP = 2 };

// What an agent finds in the shared memory that is named after its process.
typedef struct {
    WCHAR agent[MAX_PATH];  // first, as the memory's address is also the argument of LoadLibraryW
    HANDLE reports;
    DWORD launcher, is_first_process;
} Settings;
typedef struct { WCHAR text[20]; } SettingsName;

static SettingsName settings_name(DWORD process) {
    SettingsName name = {L"woa-agent-"};
    for (int n = 0; n < 8; n++) name.text[10 + n] = 'a' + (process >> 4 * n & 15);
    return name;
}

static WORD machine_of(HANDLE process) {
    struct { void *first[6]; WORD machine, rest[7]; } image = {0};
    NtQueryInformationProcess(process, PROCESS_IMAGE, &image, sizeof image, NULL);
    return image.machine;
}

// `thread` is the process's first, and still suspended.
static void inject(HANDLE process, HANDLE thread, const Settings *own) {
    HANDLE self = GetCurrentProcess(), kept;
    if (machine_of(process) != machine_of(self)) return;
    SettingsName name = settings_name(GetProcessId(process));
    HANDLE memory =
        CreateFileMappingW(INVALID_HANDLE_VALUE, NULL, PAGE_READWRITE, 0, sizeof *own, name.text);
    if (!memory) return;
    Settings *theirs = NULL;
    if (GetLastError() != ERROR_ALREADY_EXISTS) theirs = MapViewOfFile(memory, FILE_MAP_WRITE, 0, 0, 0);
    if (theirs) {
        void *address = NULL;
        SIZE_T size = 0;
        *theirs = *own;
        // The memory keeps its name only while some process has a handle to it.
        if (DuplicateHandle(self, memory, process, &kept, 0, FALSE, DUPLICATE_SAME_ACCESS) &&
            DuplicateHandle(self, own->reports, process, &theirs->reports, 0, FALSE,
                            DUPLICATE_SAME_ACCESS) &&
            NtMapViewOfSection(memory, process, &address, 0, 0, NULL, &size, VIEW_UNMAP, 0,
                               PAGE_READONLY) >= 0)
            // kernel32.dll has one address in all processes of a machine.
            QueueUserAPC((PAPCFUNC)LoadLibraryW, thread, (ULONG_PTR)address);
        UnmapViewOfFile(theirs);
    }
    CloseHandle(memory);
}
