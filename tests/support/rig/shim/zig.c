/* Mends the faults of Wine 10.0 that stop zig's own driver, for files on drive C:. */
#include <string.h>
#include <sys/prctl.h>

#include "hooks.h"
#include "nt.h"

static const WCHAR drive[] = u"\\??\\C:", volume[] = u"\\Device\\HarddiskVolume1";
enum { DRIVE_BYTES = sizeof drive - sizeof(WCHAR), VOLUME_BYTES = sizeof volume - sizeof(WCHAR) };

static NTSTATUS (*wine_query_object)(HANDLE, DWORD, void *, DWORD, DWORD *);
static NTSTATUS (*wine_control_device)(HANDLE, HANDLE, void *, void *, IO_STATUS_BLOCK *, DWORD,
                                       void *, DWORD, void *, DWORD);
static NTSTATUS (*wine_lock_file)(HANDLE, HANDLE, void *, void *, IO_STATUS_BLOCK *, void *, void *,
                                  void *, uint8_t, uint8_t);
static NTSTATUS (*wine_unlock_file)(HANDLE, IO_STATUS_BLOCK *, void *, void *, void *);
static DWORD(WINAPI *wine_GetFinalPathNameByHandleW)(HANDLE, WCHAR *, DWORD, DWORD);
static THREAD_LOCAL bool wine_is_asking;

static WINAPI DWORD GetFinalPathNameByHandleW(HANDLE file, WCHAR *name, DWORD size, DWORD flags) {
    wine_is_asking = true;
    DWORD length = wine_GetFinalPathNameByHandleW(file, name, size, flags);
    wine_is_asking = false;
    return length;
}

/* Wine names each Unix process for the program in it. */
static bool is_zig(void) {
    char name[16];
    return !prctl(PR_GET_NAME, name) && !strcmp(name, "zig.exe");
}

/* zig accepts only Windows' name for a file, \Device\VOLUME\PATH. Wine's is \??\C:\PATH, and its
 * own GetFinalPathNameByHandleW counts on that. */
static NTSTATUS query_object(HANDLE handle, DWORD kind, void *info, DWORD size, DWORD *used) {
    NTSTATUS status = wine_query_object(handle, kind, info, size, used);
    UNICODE_STRING *name = info;
    if (status || kind != ObjectNameInformation || wine_is_asking) return status;
    if (name->bytes < DRIVE_BYTES || memcmp(name->text, drive, DRIVE_BYTES)) return status;
    if (!is_zig()) return status;

    DWORD rest = name->bytes - DRIVE_BYTES + sizeof(WCHAR);
    if (sizeof *name + VOLUME_BYTES + rest > size) return STATUS_BUFFER_OVERFLOW;
    memmove((char *)name->text + VOLUME_BYTES, (char *)name->text + DRIVE_BYTES, rest);
    memcpy(name->text, volume, VOLUME_BYTES);
    name->capacity = VOLUME_BYTES + rest;
    name->bytes = name->capacity - sizeof(WCHAR);
    return 0;
}

/* zig then asks for that volume's mount points, and Wine's mount manager never answers. */
static NTSTATUS control_device(HANDLE device, HANDLE event, void *routine, void *context,
                               IO_STATUS_BLOCK *io, DWORD code, void *in, DWORD in_size, void *out,
                               DWORD out_size) {
    static const struct {
        DWORD size, count, link_offset, link_bytes, other_names[4];
        WCHAR link[14];
    } answer = {sizeof answer, 1, 32, sizeof answer.link, {0}, u"\\DosDevices\\C:"};
    if (code != IOCTL_MOUNTMGR_QUERY_POINTS || out_size < sizeof answer || !is_zig())
        return wine_control_device(device, event, routine, context, io, code, in, in_size, out,
                                   out_size);
    memcpy(out, &answer, sizeof answer);
    *io = (IO_STATUS_BLOCK){0, sizeof answer};
    return 0;
}

/* zig locks its cache. Wine refuses the status block that Windows demands, takes the key for a
 * pointer, and reports a lock that is taken with another status. */
static NTSTATUS lock_file(HANDLE file, HANDLE event, void *routine, void *context,
                          IO_STATUS_BLOCK *io, void *offset, void *size, void *key,
                          uint8_t fail_at_once, uint8_t exclusive) {
    NTSTATUS status = wine_lock_file(file, event, routine, context, NULL, offset, size, NULL,
                                     fail_at_once, exclusive);
    return status == STATUS_FILE_LOCK_CONFLICT ? STATUS_LOCK_NOT_GRANTED : status;
}

static NTSTATUS unlock_file(HANDLE file, IO_STATUS_BLOCK *io, void *offset, void *size, void *key) {
    return wine_unlock_file(file, NULL, offset, size, NULL);
}

void install_zig_fixes(void) {
    wine_lock_file = hook_system_call("NtLockFile", lock_file);
    wine_unlock_file = hook_system_call("NtUnlockFile", unlock_file);
    wine_control_device = hook_system_call("NtDeviceIoControlFile", control_device);
    wine_query_object = hook_system_call("NtQueryObject", query_object);
    hook_kernelbase("GetFinalPathNameByHandleW", GetFinalPathNameByHandleW,
                    &wine_GetFinalPathNameByHandleW);
}
