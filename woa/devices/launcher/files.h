// The device's files. Each function works on the session's `path`.

typedef void Visitor(Session *s, const WIN32_FIND_DATAW *entry);

static const ULONGLONG WEEK = 7 * 24 * 3600 * 10000000ULL;

static void visit_children(Session *s, Visitor *visit) {
    WIN32_FIND_DATAW entry;
    WCHAR *end = after(s->path) - 1;
    lstrcpyW(end, L"\\*");
    HANDLE search = FindFirstFileW(s->path, &entry);
    if (search != INVALID_HANDLE_VALUE) {
        do {
            const WCHAR *name = entry.cFileName;
            if (name[0] == '.' && (!name[1] || (name[1] == '.' && !name[2]))) continue;
            lstrcpyW(end + 1, name);
            visit(s, &entry);
        } while (FindNextFileW(search, &entry));
        FindClose(search);
    }
    *end = 0;
}

// Without an entry, `path` is a folder.
static void erase(Session *s, const WIN32_FIND_DATAW *entry) {
    DWORD kind = entry ? entry->dwFileAttributes : FILE_ATTRIBUTE_DIRECTORY;
    if (!(kind & FILE_ATTRIBUTE_REPARSE_POINT)) {
        if (kind & FILE_ATTRIBUTE_READONLY) SetFileAttributesW(s->path, FILE_ATTRIBUTE_NORMAL);
        if (kind & FILE_ATTRIBUTE_DIRECTORY) visit_children(s, erase);
    }
    if (kind & FILE_ATTRIBUTE_DIRECTORY) RemoveDirectoryW(s->path);
    else DeleteFileW(s->path);
}

static ULONGLONG ticks(FILETIME time) {
    return (ULONGLONG)time.dwHighDateTime << 32 | time.dwLowDateTime;
}

static DWORD erase_path(Session *s) {
    WIN32_FIND_DATAW entry;
    entry.dwFileAttributes = GetFileAttributesW(s->path);
    if (entry.dwFileAttributes == INVALID_FILE_ATTRIBUTES) return GetLastError();
    erase(s, &entry);
    return 0;
}

static void send_name(Session *s, const WIN32_FIND_DATAW *entry) {
    reply_text(s, (WCHAR *)entry->cFileName);
}

static void send_name_if_old(Session *s, const WIN32_FIND_DATAW *entry) {
    FILETIME now;
    GetSystemTimeAsFileTime(&now);
    if (ticks(entry->ftLastWriteTime) + WEEK < ticks(now)) send_name(s, entry);
}

static HANDLE open_path(const WCHAR *path, DWORD access) {
    DWORD sharing = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE;
    DWORD folders_too = FILE_FLAG_BACKUP_SEMANTICS;
    return CreateFileW(path, access, sharing, NULL, OPEN_EXISTING, folders_too, NULL);
}

static DWORD touch(Session *s) {
    HANDLE file = open_path(s->path, FILE_WRITE_ATTRIBUTES);
    if (file == INVALID_HANDLE_VALUE) return GetLastError();
    FILETIME now;
    GetSystemTimeAsFileTime(&now);
    SetFileTime(file, NULL, NULL, &now);
    CloseHandle(file);
    return 0;
}

static DWORD send_file(Session *s) {
    HANDLE file = open_path(s->path, GENERIC_READ);
    if (file == INVALID_HANDLE_VALUE) return GetLastError();
    DWORD size, error;
    while (!(error = outcome(ReadFile(file, s->piece, PIECE, &size, NULL))) && size)
        reply(s, 'd', s->piece, size);
    CloseHandle(file);
    return error;
}

// Each file is its time in 16 letters, then its path.
static void list_files(Session *s, const WIN32_FIND_DATAW *entry) {
    if (entry->dwFileAttributes & FILE_ATTRIBUTE_REPARSE_POINT) return;
    if (entry->dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY) return visit_children(s, list_files);
    WCHAR *line = (WCHAR *)s->piece;
    for (int n = 0; n < 16; n++) line[n] = 'a' + (ticks(entry->ftLastWriteTime) >> 4 * n & 15);
    lstrcpynW(line + 16, s->path, PIECE / 2 - 16);
    reply_text(s, line);
}
