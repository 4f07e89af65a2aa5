// Makes a window in the way that its argument names, and does not mind if that fails.
#include <windows.h>

int main(int, char **argv) {
    char way = *argv[1];
    HMODULE user32 = LoadLibraryA("user32.dll");
    typeof(CreateWindowExA) *create = (void *)GetProcAddress(user32, "CreateWindowExA");
    HWND parent = way == 'm' ? HWND_MESSAGE : NULL;
    if (way != 'b') create(0, way == 'u' ? "unknown" : "STATIC", "a", 0, 0, 0, 9, 9, parent, NULL, NULL, NULL);
#ifdef LINKED
    if (way == 'b') MessageBoxA(NULL, "a", "b", MB_OK);
#endif
    return 0;
}
