/* Junctions for Wine, which has none.
 *
 * Each junction has a folder in the store, $WINEPREFIX/junctions. That folder holds `to`, a symlink
 * to the target, and `data`, the reparse buffer as it was given. The junction itself is a symlink
 * to `to`, so Wine follows it without help. A handle to the junction, as against its target, is a
 * handle to its folder in the store.
 *
 * Functions named wine_* are Wine's own, which those of the same name here replace. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "hooks.h"
#include "nt.h"

typedef struct {
    char link[PATH_MAX], folder[PATH_MAX];
} Junction;

enum { MOST_HANDLES = 1 << 16, MOST_HOPS = 63 };
/* The length of \??\C:\ */
enum { DRIVE_LENGTH = 7 };

static NTSTATUS (*wine_unix_name)(OBJECT_ATTRIBUTES *, char *, DWORD *, DWORD);
static NTSTATUS (*wine_handle_to_fd)(HANDLE, DWORD, int *, DWORD *);
static int (*wine_widen)(const char *, DWORD, WCHAR *, DWORD);
static int (*wine_narrow)(const WCHAR *, DWORD, char *, DWORD, int);
static NTSTATUS (*wine_create_file)(HANDLE *, DWORD, OBJECT_ATTRIBUTES *, IO_STATUS_BLOCK *, void *,
                                    DWORD, DWORD, DWORD, DWORD, void *, DWORD);
static NTSTATUS (*wine_close_handle)(HANDLE);
static NTSTATUS (*wine_control)(HANDLE, HANDLE, void *, void *, IO_STATUS_BLOCK *, DWORD, void *,
                                DWORD, void *, DWORD);
static NTSTATUS (*wine_query_file)(HANDLE, IO_STATUS_BLOCK *, void *, DWORD, DWORD);
static NTSTATUS (*wine_set_file)(HANDLE, IO_STATUS_BLOCK *, void *, DWORD, DWORD);
static NTSTATUS (*wine_query_object)(HANDLE, DWORD, void *, DWORD, DWORD *);
static HANDLE(WINAPI *wine_CreateFileW)(WCHAR *, DWORD, DWORD, void *, DWORD, DWORD, HANDLE);
static int(WINAPI *wine_FindNextFileW)(HANDLE, FIND_DATA *);

static char store[PATH_MAX];
static Junction *open_junctions[MOST_HANDLES];
/* The flags of the CreateFileW that this thread is in. */
static THREAD_LOCAL DWORD create_flags;

/* The store */

bool is_junction(const char *link, char *folder) {
    ssize_t length = readlink(link, folder, PATH_MAX - 1);
    if (length < (ssize_t)(strlen(store) + strlen("/to")) || memcmp(folder, store, strlen(store)))
        return false;
    folder[length - strlen("/to")] = 0;
    return true;
}

static char *part_of(const Junction *junction, const char *name, char *path) {
    stpcpy(stpcpy(stpcpy(path, junction->folder), "/"), name);
    return path;
}

static ssize_t read_data(const Junction *junction, void *data) {
    char path[PATH_MAX];
    int file = open(part_of(junction, "data", path), O_RDONLY | O_CLOEXEC);
    ssize_t size = read(file, data, MAXIMUM_REPARSE_DATA_BUFFER_SIZE);
    close(file);
    return size;
}

static bool write_data(const Junction *junction, const void *data, size_t size) {
    char path[PATH_MAX];
    int file = open(part_of(junction, "data", path), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    bool whole = write(file, data, size) == (ssize_t)size;
    close(file);
    return whole;
}

/* Handles and names */

static Junction *junction_of(HANDLE handle) {
    uintptr_t index = (uintptr_t)handle / 4;
    return index < MOST_HANDLES ? open_junctions[index] : NULL;
}

static void remember(HANDLE handle, const Junction *junction) {
    Junction *copy = malloc(sizeof *copy);
    *copy = *junction;
    open_junctions[(uintptr_t)handle / 4] = copy;
}

static NTSTATUS finish(IO_STATUS_BLOCK *io, NTSTATUS status, uintptr_t information) {
    *io = (IO_STATUS_BLOCK){status, information};
    return status;
}

/* With FILE_OPEN_IF, a last part that does not exist gives a path and STATUS_NO_SUCH_FILE. */
static NTSTATUS unix_name(HANDLE root, WCHAR *text, DWORD bytes, DWORD disposition, char *path) {
    UNICODE_STRING name = {bytes, bytes, text};
    OBJECT_ATTRIBUTES object = {sizeof object, root, &name, OBJ_CASE_INSENSITIVE};
    DWORD size = PATH_MAX;
    NTSTATUS status = wine_unix_name(&object, path, &size, disposition);
    if (status && status != STATUS_NO_SUCH_FILE) return status;
    for (size_t length = strlen(path); length > 1 && path[length - 1] == '/'; length--)
        path[length - 1] = 0;
    return status;
}

static bool find_junction(HANDLE root, WCHAR *text, DWORD bytes, Junction *found) {
    return !unix_name(root, text, bytes, FILE_OPEN, found->link) &&
           is_junction(found->link, found->folder);
}

/* Opening and closing */

static NTSTATUS create_file(HANDLE *handle, DWORD access, OBJECT_ATTRIBUTES *object,
                            IO_STATUS_BLOCK *io, void *size, DWORD attributes, DWORD sharing,
                            DWORD disposition, DWORD options, void *extended, DWORD extended_size) {
    /* Wine's RemoveDirectory and MoveFile leave out the flag that Windows' own pass. */
    bool wants_link = (options | create_flags) & FILE_OPEN_REPARSE_POINT || access & DELETE;
    bool opens = disposition == FILE_OPEN || disposition == FILE_OPEN_IF;
    Junction junction;
    if (!(wants_link && opens && object && object->name &&
          find_junction(object->root, object->name->text, object->name->bytes, &junction)))
        return wine_create_file(handle, access, object, io, size, attributes, sharing, disposition,
                                options, extended, extended_size);

    char path[PATH_MAX + 8];
    WCHAR text[PATH_MAX + 8];
    stpcpy(stpcpy(path, "\\??\\unix"), junction.folder);
    for (char *slash = path; (slash = strchr(slash, '/'));) *slash = '\\';
    DWORD bytes = sizeof(WCHAR) * wine_widen(path, strlen(path), text, PATH_MAX + 8);
    UNICODE_STRING name = {bytes, bytes, text};
    OBJECT_ATTRIBUTES folder = {sizeof folder, NULL, &name, object->flags};
    NTSTATUS status = wine_create_file(handle, access, &folder, io, NULL, 0, sharing, FILE_OPEN,
                                       options, NULL, 0);
    if (!status) remember(*handle, &junction);
    return status;
}

static NTSTATUS open_file(HANDLE *handle, DWORD access, OBJECT_ATTRIBUTES *object,
                          IO_STATUS_BLOCK *io, DWORD sharing, DWORD options) {
    return create_file(handle, access, object, io, NULL, 0, sharing, FILE_OPEN, options, NULL, 0);
}

static NTSTATUS close_handle(HANDLE handle) {
    Junction *junction = junction_of(handle);
    if (junction) open_junctions[(uintptr_t)handle / 4] = NULL;
    free(junction);
    return wine_close_handle(handle);
}

/* Making and reading */

/* The part of the target that exists gets the disk's letter case. The rest stays as written. */
static void unix_target(REPARSE_DATA_BUFFER *reparse, char *path) {
    WCHAR *text = reparse->text + reparse->target_offset / sizeof(WCHAR);
    DWORD length = reparse->target_bytes / sizeof(WCHAR), existing = length;
    while (existing && unix_name(NULL, text, sizeof(WCHAR) * existing, FILE_OPEN, path)) {
        do existing--;
        while (existing && text[existing] != '\\');
    }
    if (!existing) strcpy(path, "/nonexistent");
    char *rest = path + strlen(path);
    rest[wine_narrow(text + existing, length - existing, rest, path + PATH_MAX - 1 - rest, 0)] = 0;
    while ((rest = strchr(rest, '\\'))) *rest = '/';
}

/* A new junction takes the place of the empty folder that `handle` has open. */
static NTSTATUS replace_folder(HANDLE handle) {
    Junction junction;
    char path[PATH_MAX];
    int descriptor;
    NTSTATUS status = wine_handle_to_fd(handle, 0, &descriptor, NULL);
    if (status) return status;
    sprintf(path, "/proc/self/fd/%d", descriptor);
    bool found = realpath(path, junction.link);
    close(descriptor);
    if (!found || rmdir(junction.link))
        return errno == ENOTEMPTY ? STATUS_DIRECTORY_NOT_EMPTY : STATUS_ACCESS_DENIED;
    mkdir(store, 0777);
    stpcpy(stpcpy(junction.folder, store), "XXXXXX");
    if (!mkdtemp(junction.folder) || symlink(part_of(&junction, "to", path), junction.link))
        return STATUS_ACCESS_DENIED;
    remember(handle, &junction);
    return 0;
}

static NTSTATUS set_target(HANDLE handle, REPARSE_DATA_BUFFER *reparse, DWORD size) {
    if (size < sizeof *reparse || reparse->tag != IO_REPARSE_TAG_MOUNT_POINT)
        return STATUS_IO_REPARSE_TAG_INVALID;
    NTSTATUS status = junction_of(handle) ? 0 : replace_folder(handle);
    if (status) return status;
    const Junction *junction = junction_of(handle);
    char target[PATH_MAX], to[PATH_MAX];
    unix_target(reparse, target);
    unlink(part_of(junction, "to", to));
    return write_data(junction, reparse, size) && !symlink(target, to) ? 0 : STATUS_ACCESS_DENIED;
}

static NTSTATUS control(HANDLE handle, HANDLE event, void *routine, void *context,
                        IO_STATUS_BLOCK *io, DWORD code, void *in, DWORD in_size, void *out,
                        DWORD out_size) {
    if (code == FSCTL_SET_REPARSE_POINT) return finish(io, set_target(handle, in, in_size), 0);
    if (code != FSCTL_GET_REPARSE_POINT || !junction_of(handle))
        return wine_control(handle, event, routine, context, io, code, in, in_size, out, out_size);
    char data[MAXIMUM_REPARSE_DATA_BUFFER_SIZE];
    ssize_t size = read_data(junction_of(handle), data);
    if (size < 0) return finish(io, STATUS_ACCESS_DENIED, 0);
    if (size > out_size) return finish(io, STATUS_BUFFER_TOO_SMALL, 0);
    memcpy(out, data, size);
    return finish(io, 0, size);
}

static NTSTATUS query_file(HANDLE handle, IO_STATUS_BLOCK *io, void *info, DWORD size, DWORD kind) {
    NTSTATUS status = wine_query_file(handle, io, info, size, kind);
    if (IS_ERROR(status) || !junction_of(handle)) return status;
    switch (kind) {
    case FileBasicInformation:
    case FileAllInformation:
        ((FILE_BASIC_INFORMATION *)info)->attributes |= FILE_ATTRIBUTE_REPARSE_POINT;
        break;
    case FileNetworkOpenInformation:
        ((FILE_NETWORK_OPEN_INFORMATION *)info)->attributes |= FILE_ATTRIBUTE_REPARSE_POINT;
        break;
    case FileAttributeTagInformation:
        ((FILE_ATTRIBUTE_TAG_INFORMATION *)info)->attributes |= FILE_ATTRIBUTE_REPARSE_POINT;
        ((FILE_ATTRIBUTE_TAG_INFORMATION *)info)->tag = IO_REPARSE_TAG_MOUNT_POINT;
        break;
    case FileStatInformation:
        ((FILE_STAT_INFORMATION *)info)->attributes |= FILE_ATTRIBUTE_REPARSE_POINT;
        ((FILE_STAT_INFORMATION *)info)->tag = IO_REPARSE_TAG_MOUNT_POINT;
        break;
    }
    return status;
}

/* Deleting and renaming */

static NTSTATUS rename_junction(Junction *junction, FILE_RENAME_INFORMATION *name) {
    char path[PATH_MAX];
    NTSTATUS status = unix_name(name->root, name->text, name->bytes, FILE_OPEN_IF, path);
    /* Like any folder, a junction cannot replace what is there. */
    if (!status) return name->flags & 1 ? STATUS_ACCESS_DENIED : STATUS_OBJECT_NAME_COLLISION;
    if (status != STATUS_NO_SUCH_FILE) return status;
    if (rename(junction->link, path)) return STATUS_ACCESS_DENIED;
    strcpy(junction->link, path);
    return 0;
}

static NTSTATUS set_file(HANDLE handle, IO_STATUS_BLOCK *io, void *info, DWORD size, DWORD kind) {
    Junction *junction = junction_of(handle);
    if (junction && (kind == FileRenameInformation || kind == FileRenameInformationEx))
        return finish(io, rename_junction(junction, info), 0);
    bool disposes = kind == FileDispositionInformation || kind == FileDispositionInformationEx;
    if (junction && disposes && *(char *)info & 1) {
        /* Wine then deletes the folder in the store, which is what the handle has open. */
        char path[PATH_MAX];
        if (unlink(junction->link)) return finish(io, STATUS_ACCESS_DENIED, 0);
        unlink(part_of(junction, "to", path));
        unlink(part_of(junction, "data", path));
    }
    return wine_set_file(handle, io, info, size, kind);
}

/* GetFinalPathNameByHandle */

/* Replaces the first junction in a path by its target. False if it has none. */
static bool follow_first_junction(WCHAR *text, DWORD *length) {
    Junction junction;
    DWORD data[MAXIMUM_REPARSE_DATA_BUFFER_SIZE / sizeof(DWORD)];
    const REPARSE_DATA_BUFFER *reparse = (void *)data;
    for (DWORD end = DRIVE_LENGTH + 1; end <= *length; end++) {
        bool ends_a_name = end == *length || text[end] == '\\';
        if (!ends_a_name || !find_junction(NULL, text, sizeof(WCHAR) * end, &junction)) continue;
        if (read_data(&junction, data) < 0) return false;
        DWORD target = reparse->target_bytes / sizeof(WCHAR), rest = *length - end;
        if (target + rest >= PATH_MAX) return false;
        memmove(text + target, text + end, sizeof(WCHAR) * rest);
        memcpy(text, (char *)reparse->text + reparse->target_offset, reparse->target_bytes);
        *length = target + rest;
        return true;
    }
    return false;
}

/* Wine gives a file's name as it was opened. Windows gives the name behind all junctions. */
static NTSTATUS query_object(HANDLE handle, DWORD kind, void *info, DWORD size, DWORD *used) {
    NTSTATUS status = wine_query_object(handle, kind, info, size, used);
    if (status || kind != ObjectNameInformation) return status;
    UNICODE_STRING *name = info;
    DWORD length = name->bytes / sizeof(WCHAR);
    if (length < DRIVE_LENGTH || length >= PATH_MAX || name->text[DRIVE_LENGTH - 2] != ':') return 0;

    WCHAR text[PATH_MAX];
    memcpy(text, name->text, name->bytes);
    for (int hops = 0; hops < MOST_HOPS && follow_first_junction(text, &length); hops++) continue;
    text[length] = 0;
    DWORD bytes = sizeof(WCHAR) * length, needed = sizeof *name + bytes + sizeof(WCHAR);
    if (used) *used = needed;
    if (needed > size) return STATUS_BUFFER_OVERFLOW;
    WCHAR *copy = memcpy(name + 1, text, bytes + sizeof(WCHAR));
    *name = (UNICODE_STRING){bytes, bytes + sizeof(WCHAR), copy};
    return 0;
}

/* kernelbase.dll */

/* Wine makes a file of an NTFS stream, and CMake keeps each installed file's mode in one. */
static bool is_cmakes_stream(const WCHAR *name) {
    static const WCHAR stream[] = u":cmake_mode_t";
    size_t length = 0, wanted = sizeof stream / sizeof *stream - 1;
    while (name && name[length]) length++;
    return length > wanted && !memcmp(name + length - wanted, stream, sizeof stream);
}

/* Wine's drops FILE_FLAG_OPEN_REPARSE_POINT on the way to create_file. */
static WINAPI HANDLE CreateFileW(WCHAR *name, DWORD access, DWORD sharing, void *security,
                                 DWORD disposition, DWORD flags, HANDLE template) {
    if (is_cmakes_stream(name)) name = u"NUL";
    create_flags = flags;
    HANDLE file = wine_CreateFileW(name, access, sharing, security, disposition, flags, template);
    create_flags = 0;
    return file;
}

/* Wine's marks a symlink to a folder as a reparse point, but gives it no tag. */
static WINAPI int FindNextFileW(HANDLE search, FIND_DATA *entry) {
    int found = wine_FindNextFileW(search, entry);
    if (found && entry->attributes & FILE_ATTRIBUTE_REPARSE_POINT)
        entry->tag = IO_REPARSE_TAG_MOUNT_POINT;
    return found;
}

void install_junctions(void) {
    snprintf(store, sizeof store, "%s/junctions/", getenv("WINEPREFIX"));
    wine_unix_name = ntdll_function("wine_nt_to_unix_file_name");
    wine_handle_to_fd = ntdll_function("wine_server_handle_to_fd");
    wine_widen = ntdll_function("ntdll_umbstowcs");
    wine_narrow = ntdll_function("ntdll_wcstoumbs");
    wine_create_file = hook_system_call("NtCreateFile", create_file);
    hook_system_call("NtOpenFile", open_file);
    wine_close_handle = hook_system_call("NtClose", close_handle);
    wine_control = hook_system_call("NtFsControlFile", control);
    wine_query_file = hook_system_call("NtQueryInformationFile", query_file);
    wine_set_file = hook_system_call("NtSetInformationFile", set_file);
    wine_query_object = hook_system_call("NtQueryObject", query_object);
    hook_kernelbase("CreateFileW", CreateFileW, &wine_CreateFileW);
    hook_kernelbase("FindNextFileW", FindNextFileW, &wine_FindNextFileW);
}
