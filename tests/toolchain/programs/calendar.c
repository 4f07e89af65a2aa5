/* A stand-in for WinRT's Calendar, which Wine 10 lacks. Its time zone is Kathmandu's. */

#include <windows.h>
#include <winstring.h>

static const GUID time_zone_on_calendar = {
    0xbb3c25e5, 0x46cf, 0x4317, {0xa3, 0xf5, 0x02, 0x62, 0x1a, 0xd5, 0x44, 0x78}};

static ULONG count(void *self) { return 1; }
static HRESULT zone(void *self, HSTRING *name) {
    return WindowsCreateString(L"Asia/Kathmandu", 14, name);
}
static HRESULT query_calendar(void *self, const GUID *wanted, void **found) {
    *found = self;
    return IsEqualGUID(wanted, &time_zone_on_calendar) ? S_OK : E_NOINTERFACE;
}
/* An interface's own methods follow the six of IInspectable. */
static void *calendar_methods[] = {query_calendar, count, count, [6] = zone};
static void *calendar = calendar_methods;

static HRESULT activate(void *self, void **made) { return *made = &calendar, S_OK; }
static HRESULT query_factory(void *self, const GUID *wanted, void **found) {
    return *found = self, S_OK;
}
static void *factory_methods[] = {query_factory, count, count, [6] = activate};
static void *factory = factory_methods;

__declspec(dllexport) HRESULT DllGetActivationFactory(HSTRING name, void **found) {
    return *found = &factory, S_OK;
}
