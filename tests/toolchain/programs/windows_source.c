/* Source as it is written on Windows: any letter case, and libraries that it names itself. */
#define COBJMACROS
#include <WinSock2.h>
#include <WS2tcpip.h>
#include <Windows.h>
#include <PathCch.h>
#include <ShlObj.h>
#include <Sys\Stat.h>
#include <Float.h>
#include <Limits.h>
#include <StdDef.h>
#include <gl/GL.h>
#include <roapi.h>
#include "WinString.h"

#include "check.h"
#include "windows_libraries.h"

#pragma comment(lib, "Synchronization.lib")
#pragma comment (lib, "ole32")
#pragma comment(lib, "uuid.lib")
#ifdef NEVER
#pragma comment(lib, "absent.lib")
#endif

#ifdef STRUCTURED
static void crash(void) { *(volatile int *)0 = 1; }
#endif

int main(void) {
#ifdef STRUCTURED
    volatile int handled = 0;
    __try { crash(); } __except (EXCEPTION_EXECUTE_HANDLER) { handled = 1; }
    if (!handled) return 1;
#endif
    WSADATA data;
    CHECK(!WSAStartup(0x202, &data) && in6addr_loopback.s6_addr[15] == 1);
    LONG now = 1, old = 0;
    CHECK(WaitOnAddress(&now, &old, sizeof now, 10));
    WCHAR path[] = L"C:\\a\\b";
    CHECK(PathCchRemoveFileSpec(path, 7) == S_OK && !wcscmp(path, L"C:\\a"));
    HSTRING text;
    CHECK(WindowsCreateString(path, 4, &text) == S_OK && WindowsGetStringLen(text) == 4);
    WCHAR name[40];
    CHECK(StringFromGUID2(&IID_IUnknown, name, 40) && name[20] == 'C');
    CHECK(DBL_DIG == 15 && INT_MAX > PATH_MAX && offsetof(POINT, y) == 4);
    return PASSED();
}
