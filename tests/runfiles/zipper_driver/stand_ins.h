// As much of <string> and of Bazel's utilities as mapped_file_windows.cc uses.
#pragma once
#include <windows.h>

namespace std {
struct string {};
struct wstring {
  wchar_t text[MAX_PATH];
  const wchar_t* c_str() const { return text; }
};
}  // namespace std

namespace blaze_util {
inline bool AsAbsoluteWindowsPath(const char* path, std::wstring* result, std::string*) {
  return MultiByteToWideChar(CP_ACP, 0, path, -1, result->text, MAX_PATH);
}
inline std::string GetLastErrorString() { return {}; }
inline std::string WstringToCstring(const std::wstring&) { return {}; }
}  // namespace blaze_util

struct Death {
  template <class T> Death& operator<<(const T&) { return *this; }
};
#define BAZEL_DIE(code) (ExitProcess(code), Death())
