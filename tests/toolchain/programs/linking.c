/* What the linker and the start-up code do together. With -DLIBRARY it is the DLL. */
#include <stdarg.h>
#include <stdio.h>
#include <wchar.h>
#include <windows.h>

#ifdef LIBRARY
int numbers[3] = {1, 2, 3};
int third(void) { return numbers[2]; }
#else
#include <delayimp.h>

#include "check.h"

/* Data of a DLL's, with no dllimport. The pointer into it needs mending at start-up. */
extern int numbers[3];
int third(void);
static int *volatile last = &numbers[2];

static int loads;
static FARPROC WINAPI count_loads(unsigned event, DelayLoadInfo *about) {
    loads += event == dliNotePreLoadLibrary;
    return NULL;
}
PfnDliHook __pfnDliNotifyHook2 = count_loads;

static int scan(const wchar_t *text, const wchar_t *format, ...) {
    va_list values;
    va_start(values, format);
    int count = vswscanf(text, format, values);
    va_end(values);
    return count;
}

static __thread int per_thread = 5;
static DWORD WINAPI change(void *unused) { return ++per_thread; }

int main(void) {
    *last = 7;
    CHECK(third() == 7 && numbers[0] == 1);
    CHECK(!loads && !GetFileVersionInfoSizeA("absent", NULL) && loads == 1);
    int number;
    CHECK(scan(L"x42", L"x%d", &number) == 1 && number == 42);
    char text[32];
    snprintf(text, sizeof text, "%zu %Lg %lld", sizeof number, 2.5L, 1ll << 40);
    CHECK(!strcmp(text, "4 2.5 1099511627776"));
    DWORD result;
    HANDLE thread = CreateThread(NULL, 0, change, NULL, 0, NULL);
    WaitForSingleObject(thread, INFINITE);
    CHECK(GetExitCodeThread(thread, &result) && result == 6 && per_thread == 5);
    return PASSED();
}
#endif
