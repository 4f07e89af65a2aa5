// Runs one program on a device for woa, which talks to it through standard input and output.
//
// A shell between the two cannot spoil an argument or cut an exit code, because none passes
// through it. When the input ends, woa or its connection is gone, and the program is ended too.
//
// A request is a letter, a 32-bit length, and that many bytes: UTF-16 texts, each ending in zero.
// A reply is a line: a letter, then Base64, which survives a shell that treats output as text.
// Each request but I (input) and K (kill) gets any number of d (data), then r (an error code).
// The program brings o (output), e (errors), i (input taken) and at last x (its status).
// session.py has the other half. There is no C runtime here, so this compiles in a moment.

#undef _WIN32_WINNT
#define _WIN32_WINNT 0x0A00
#define NTDDI_VERSION 0x0A000004
#define WIN32_LEAN_AND_MEAN
#include <windows.h>

enum { PIECE = 48 << 10, LONGEST_REQUEST = 1 << 20, LONGEST_PATH = 1 << 15 };
static const ULONGLONG WEEK = 7 * 24 * 3600 * 10000000ULL;

typedef struct {
    char letter;
    HANDLE pipe, thread;
    volatile LONG steps;  // odd while waiting for the program, even while sending
    BYTE data[PIECE];
} Stream;
typedef void Visitor(const WIN32_FIND_DATAW *entry);

static HANDLE from_woa, to_woa, job, program, input_pipe, input_ready;
static SRWLOCK replying;
static Stream streams[2];
static BYTE input[LONGEST_REQUEST];
static DWORD input_size;
static WCHAR request[LONGEST_REQUEST / 2], path[LONGEST_PATH + MAX_PATH], scratch[LONGEST_PATH];

static void reply(char letter, const void *data, DWORD size) {
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    static char line[PIECE / 3 * 4 + 2];
    const BYTE *bytes = data;
    char *end = line;
    AcquireSRWLockExclusive(&replying);
    *end++ = letter;
    for (DWORD i = 0; i < size; i += 3) {
        DWORD left = size - i;
        DWORD bits =
            bytes[i] << 16 | (left > 1 ? bytes[i + 1] << 8 : 0) | (left > 2 ? bytes[i + 2] : 0);
        for (DWORD n = 0; n < 4; n++) *end++ = n <= left ? digits[bits >> (18 - 6 * n) & 63] : '=';
    }
    *end++ = '\n';
    DWORD written;
    WriteFile(to_woa, line, end - line, &written, NULL);
    ReleaseSRWLockExclusive(&replying);
}

static void reply_number(char letter, DWORD number) { reply(letter, &number, sizeof number); }

static DWORD outcome(BOOL succeeded) { return succeeded ? 0 : GetLastError(); }

static WCHAR *after(WCHAR *text) { return text + lstrlenW(text) + 1; }

static BOOL receive(void *buffer, DWORD size) {
    for (DWORD done = 0, count; done < size; done += count)
        if (!ReadFile(from_woa, (BYTE *)buffer + done, size - done, &count, NULL) || !count)
            return FALSE;
    return TRUE;
}

// Files. Each of these works on `path`.

static void visit_children(Visitor *visit) {
    WIN32_FIND_DATAW entry;
    WCHAR *end = after(path) - 1;
    lstrcpyW(end, L"\\*");
    HANDLE search = FindFirstFileW(path, &entry);
    if (search != INVALID_HANDLE_VALUE) {
        do {
            const WCHAR *name = entry.cFileName;
            if (name[0] == '.' && (!name[1] || (name[1] == '.' && !name[2]))) continue;
            lstrcpyW(end + 1, name);
            visit(&entry);
        } while (FindNextFileW(search, &entry));
        FindClose(search);
    }
    *end = 0;
}

// Without an entry, `path` is a folder.
static void erase(const WIN32_FIND_DATAW *entry) {
    DWORD kind = entry ? entry->dwFileAttributes : FILE_ATTRIBUTE_DIRECTORY;
    if (!(kind & FILE_ATTRIBUTE_REPARSE_POINT)) {
        if (kind & FILE_ATTRIBUTE_READONLY) SetFileAttributesW(path, FILE_ATTRIBUTE_NORMAL);
        if (kind & FILE_ATTRIBUTE_DIRECTORY) visit_children(erase);
    }
    if (kind & FILE_ATTRIBUTE_DIRECTORY) RemoveDirectoryW(path);
    else DeleteFileW(path);
}

static ULONGLONG ticks(FILETIME time) {
    return (ULONGLONG)time.dwHighDateTime << 32 | time.dwLowDateTime;
}

static void erase_if_old(const WIN32_FIND_DATAW *entry) {
    FILETIME now;
    GetSystemTimeAsFileTime(&now);
    if (ticks(entry->ftLastWriteTime) + WEEK < ticks(now)) erase(entry);
}

static HANDLE open_path(DWORD access) {
    DWORD sharing = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE;
    DWORD folders_too = FILE_FLAG_BACKUP_SEMANTICS;
    return CreateFileW(path, access, sharing, NULL, OPEN_EXISTING, folders_too, NULL);
}

static DWORD touch(void) {
    HANDLE file = open_path(FILE_WRITE_ATTRIBUTES);
    if (file == INVALID_HANDLE_VALUE) return GetLastError();
    FILETIME now;
    GetSystemTimeAsFileTime(&now);
    SetFileTime(file, NULL, NULL, &now);
    CloseHandle(file);
    return 0;
}

static DWORD send_file(void) {
    static BYTE data[PIECE];
    HANDLE file = open_path(GENERIC_READ);
    if (file == INVALID_HANDLE_VALUE) return GetLastError();
    DWORD size, error;
    while (!(error = outcome(ReadFile(file, data, PIECE, &size, NULL))) && size)
        reply('d', data, size);
    CloseHandle(file);
    return error;
}

static void list_files(const WIN32_FIND_DATAW *entry) {
    if (entry->dwFileAttributes & FILE_ATTRIBUTE_REPARSE_POINT) return;
    if (entry->dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY) visit_children(list_files);
    else if (lstrlenW(path) < PIECE / 2) reply('d', path, (after(path) - path) * sizeof(WCHAR));
}

// The program.

static DWORD WINAPI relay(void *argument) {
    Stream *stream = argument;
    for (DWORD size;;) {
        stream->steps++;
        if (!ReadFile(stream->pipe, stream->data, PIECE, &size, NULL)) return 0;
        stream->steps++;
        reply(stream->letter, stream->data, size);
    }
}

// woa sends a piece only when the last was taken, so a program that reads nothing blocks nothing.
static DWORD WINAPI feed(void *unused) {
    for (DWORD written; !WaitForSingleObject(input_ready, INFINITE) && input_size;
         reply('i', NULL, 0))
        if (!WriteFile(input_pipe, input, input_size, &written, NULL)) break;
    CloseHandle(input_pipe);
    return 0;
}

static void end_job(void) {
    JOBOBJECT_BASIC_ACCOUNTING_INFORMATION count;
    TerminateJobObject(job, 1);
    for (int tries = 0; tries < 250; tries++, Sleep(20))
        if (!QueryInformationJobObject(job, JobObjectBasicAccountingInformation, &count,
                                       sizeof count, NULL) ||
            !count.ActiveProcesses)
            return;
}

static DWORD WINAPI await_program(void *unused) {
    DWORD status = 1;
    WaitForSingleObject(program, INFINITE);
    GetExitCodeProcess(program, &status);
    end_job();
    // A process that broke away from the job may hold the pipes open for ever.
    for (Stream *stream = streams; stream < streams + 2; stream++)
        for (LONG seen = 0; WaitForSingleObject(stream->thread, 1000); seen = stream->steps)
            if (seen % 2 && seen == stream->steps) break;
    reply_number('x', status);
    return 0;
}

static HANDLE inheritable(HANDLE handle) {
    SetHandleInformation(handle, HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT);
    return handle;
}

static DWORD start(WCHAR *folder) {
    static JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits;
    static STARTUPINFOW startup = {.cb = sizeof startup, .dwFlags = STARTF_USESTDHANDLES};
    WCHAR *command = after(folder), *environment = after(command);
    HANDLE ends[3];
    PROCESS_INFORMATION started;
    limits.BasicLimitInformation.LimitFlags =
        JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | JOB_OBJECT_LIMIT_BREAKAWAY_OK;
    if (!(job = CreateJobObjectW(NULL, NULL)) ||
        !SetInformationJobObject(job, JobObjectExtendedLimitInformation, &limits, sizeof limits) ||
        !CreatePipe(&ends[0], &input_pipe, NULL, PIECE) ||
        !CreatePipe(&streams[0].pipe, &ends[1], NULL, PIECE) ||
        !CreatePipe(&streams[1].pipe, &ends[2], NULL, PIECE))
        return GetLastError();
    startup.hStdInput = inheritable(ends[0]);
    startup.hStdOutput = inheritable(ends[1]);
    startup.hStdError = inheritable(ends[2]);
    DWORD flags = CREATE_SUSPENDED | CREATE_UNICODE_ENVIRONMENT;
    if (!CreateProcessW(NULL, command, NULL, NULL, TRUE, flags, environment, folder, &startup,
                        &started))
        return GetLastError();
    for (int n = 0; n < 3; n++) CloseHandle(ends[n]);
    program = started.hProcess;
    DWORD error = outcome(AssignProcessToJobObject(job, program));
    if (error) TerminateProcess(program, 1);
    else ResumeThread(started.hThread);
    return error;
}

static void follow_program(void) {
    input_ready = CreateEventW(NULL, FALSE, FALSE, NULL);
    CreateThread(NULL, 0, feed, NULL, 0, NULL);
    for (int n = 0; n < 2; n++) {
        streams[n].letter = "oe"[n];
        streams[n].thread = CreateThread(NULL, 0, relay, &streams[n], 0, NULL);
    }
    CreateThread(NULL, 0, await_program, NULL, 0, NULL);
}

// The conversation.

static void greet(void) {
    USHORT emulated, machine = 0;
    IsWow64Process2(GetCurrentProcess(), &emulated, &machine);
    DWORD written;
    WriteFile(to_woa, "\nwoa launcher\n", 14, &written, NULL);
    reply_number('m', machine);
    reply('d', path, (GetCurrentDirectoryW(LONGEST_PATH, path) + 1) * sizeof(WCHAR));
    for (WCHAR *entry = GetEnvironmentStringsW(); *entry; entry = after(entry))
        if (lstrlenW(entry) < PIECE / 2) reply('d', entry, (after(entry) - entry) * sizeof(WCHAR));
    reply_number('r', 0);
}

static DWORD serve(char letter) {
    lstrcpynW(path, request, LONGEST_PATH);
    switch (letter) {
    case 'A':  // Is it there?
        return outcome(GetFileAttributesW(path) != INVALID_FILE_ATTRIBUTES);
    case 'C':  // Copy the second path to the first, and leave the copy writable.
        return outcome(CopyFileW(after(request), path, FALSE) &&
                       SetFileAttributesW(path, FILE_ATTRIBUTE_NORMAL));
    case 'F':
        return send_file();
    case 'L':
        visit_children(list_files);
        return 0;
    case 'M':
        return outcome(CreateDirectoryW(path, NULL));
    case 'O':
        visit_children(erase_if_old);
        return 0;
    case 'S':  // A folder, a command line and an environment block.
        return start(request);
    case 'T':  // A folder to erase at the end.
        lstrcpyW(scratch, path);
        return 0;
    case 'U':
        return touch();
    default:
        return ERROR_INVALID_FUNCTION;
    }
}

void launcher(void) {
    from_woa = GetStdHandle(STD_INPUT_HANDLE);
    to_woa = GetStdHandle(STD_OUTPUT_HANDLE);
    for (DWORD stream = STD_ERROR_HANDLE; stream <= STD_INPUT_HANDLE; stream++)
        SetHandleInformation(GetStdHandle(stream), HANDLE_FLAG_INHERIT, 0);
    // The program inherits this: nobody is there to close a box about a crash or a missing DLL.
    SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX | SEM_NOOPENFILEERRORBOX);
    greet();
    char letter;
    DWORD size;
    while (receive(&letter, 1) && receive(&size, sizeof size) && size <= LONGEST_REQUEST &&
           receive(letter == 'I' ? (void *)input : request, size)) {
        if (letter == 'I') {
            input_size = size;
            if (input_ready) SetEvent(input_ready);
        } else if (letter == 'K') {
            TerminateJobObject(job, 1);
        } else {
            DWORD error = serve(letter);
            reply_number('r', error);
            if (letter == 'S' && !error) follow_program();
        }
    }
    if (job) end_job();
    lstrcpyW(path, scratch);
    if (path[0]) erase(NULL);
    ExitProcess(0);
}
