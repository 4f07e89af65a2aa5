/* Standard C has it, and MinGW-w64 only declares it. */

#include <stdarg.h>
#include <stdio.h>

int vswscanf(const wchar_t *text, const wchar_t *format, va_list values) {
    return __stdio_common_vswscanf(_CRT_INTERNAL_LOCAL_SCANF_OPTIONS, text, -1, format, NULL, values);
}
