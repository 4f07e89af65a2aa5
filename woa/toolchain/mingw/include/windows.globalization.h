/* The time zone of WinRT's Calendar, by which abseil and cctz learn the local one.
 * zig leaves out the headers of WinRT's classes. This has no other part of Windows.Globalization. */
#ifndef __windows_globalization_h__
#define __windows_globalization_h__

#include <eventtoken.h>
#include <inspectable.h>
#include <winstring.h>

static const WCHAR RuntimeClass_Windows_Globalization_Calendar[] __attribute__((__unused__)) =
    L"Windows.Globalization.Calendar";

#ifdef __cplusplus
namespace ABI {
namespace Windows {
namespace Globalization {
struct ITimeZoneOnCalendar : public IInspectable {
    virtual HRESULT STDMETHODCALLTYPE GetTimeZone(HSTRING *__zone) = 0;
    virtual HRESULT STDMETHODCALLTYPE ChangeTimeZone(HSTRING __zone) = 0;
    virtual HRESULT STDMETHODCALLTYPE TimeZoneAsFullString(HSTRING *__name) = 0;
    virtual HRESULT STDMETHODCALLTYPE TimeZoneAsString(INT32 __length, HSTRING *__name) = 0;
};
}
}
}
__CRT_UUID_DECL(ABI::Windows::Globalization::ITimeZoneOnCalendar,
                0xbb3c25e5, 0x46cf, 0x4317, 0xa3, 0xf5, 0x02, 0x62, 0x1a, 0xd5, 0x44, 0x78)
#endif

#endif
