/* The parts of Windows' native API that the shim uses, as Wine 10's ntdll.so has them on x64. */
#pragma once
#include <stddef.h>
#include <stdint.h>

typedef uint16_t WCHAR;
typedef uint32_t DWORD;
typedef uint32_t NTSTATUS;
typedef void *HANDLE;

#define WINAPI __attribute__((ms_abi))
#define CURRENT_PROCESS ((HANDLE)-1)
#define IS_ERROR(status) ((status) >= 0xc0000000)

#define STATUS_BUFFER_OVERFLOW 0x80000005
#define STATUS_NO_SUCH_FILE 0xc000000f
#define STATUS_ACCESS_DENIED 0xc0000022
#define STATUS_BUFFER_TOO_SMALL 0xc0000023
#define STATUS_OBJECT_NAME_COLLISION 0xc0000035
#define STATUS_FILE_LOCK_CONFLICT 0xc0000054
#define STATUS_LOCK_NOT_GRANTED 0xc0000055
#define STATUS_DIRECTORY_NOT_EMPTY 0xc0000101
#define STATUS_IO_REPARSE_TAG_INVALID 0xc0000276

#define DELETE 0x10000
#define FILE_ATTRIBUTE_REPARSE_POINT 0x400
#define FILE_OPEN 1
#define FILE_OPEN_IF 3
#define FILE_OPEN_REPARSE_POINT 0x200000
#define FSCTL_SET_REPARSE_POINT 0x900a4
#define FSCTL_GET_REPARSE_POINT 0x900a8
#define IOCTL_MOUNTMGR_QUERY_POINTS 0x6d0008
#define IO_REPARSE_TAG_MOUNT_POINT 0xa0000003
#define MAXIMUM_REPARSE_DATA_BUFFER_SIZE 16384
#define OBJ_CASE_INSENSITIVE 0x40
#define PAGE_READWRITE 0x4
#define PAGE_GUARD 0x100

enum { ObjectNameInformation = 1 };
enum { MemoryBasicInformation = 0 };
enum {
    FileBasicInformation = 4,
    FileRenameInformation = 10,
    FileDispositionInformation = 13,
    FileAllInformation = 18,
    FilePipeLocalInformation = 24,
    FileNetworkOpenInformation = 34,
    FileAttributeTagInformation = 35,
    FileDispositionInformationEx = 64,
    FileRenameInformationEx = 65,
    FileStatInformation = 68,
};

typedef struct {
    uint16_t bytes, capacity;
    WCHAR *text;
} UNICODE_STRING;

typedef struct {
    DWORD size;
    HANDLE root;
    UNICODE_STRING *name;
    DWORD flags;
    void *security, *quality_of_service;
} OBJECT_ATTRIBUTES;

typedef struct {
    uintptr_t status, information;
} IO_STATUS_BLOCK;

typedef struct {
    DWORD tag;
    uint16_t size, reserved;
    uint16_t target_offset, target_bytes, print_offset, print_bytes;
    WCHAR text[];
} REPARSE_DATA_BUFFER;

typedef struct {
    DWORD flags;
    HANDLE root;
    DWORD bytes;
    WCHAR text[];
} FILE_RENAME_INFORMATION;

/* FILE_ALL_INFORMATION starts with this. */
typedef struct {
    int64_t times[4];
    DWORD attributes;
} FILE_BASIC_INFORMATION;

typedef struct {
    int64_t times[4], sizes[2];
    DWORD attributes;
} FILE_NETWORK_OPEN_INFORMATION;

typedef struct {
    DWORD attributes, tag;
} FILE_ATTRIBUTE_TAG_INFORMATION;

typedef struct {
    int64_t id, times[4], sizes[2];
    DWORD attributes, tag;
} FILE_STAT_INFORMATION;

typedef struct {
    DWORD type, configuration, maximum_instances, instances;
    DWORD inbound_quota, readable, outbound_quota, writable;
    DWORD state, is_server_end;
} FILE_PIPE_LOCAL_INFORMATION;

typedef struct {
    char *base, *allocation_base;
    DWORD allocation_protection;
    size_t size;
    DWORD state, protection, type;
} MEMORY_BASIC_INFORMATION;

/* The start of WIN32_FIND_DATAW. */
typedef struct {
    DWORD attributes, times[6], size[2], tag;
} FIND_DATA;
