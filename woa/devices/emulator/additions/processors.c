// Describes each processor in the registry, as cpuinfo and others expect of Windows on Arm.
//
// These keys last only as long as Wine's server, so this runs at each boot.

#define WIN32_LEAN_AND_MEAN
#include <windows.h>

static void add(HKEY key, const char *name, DWORD type, const void *value, DWORD size) {
    if (RegQueryValueExA(key, name, NULL, NULL, NULL, NULL))
        RegSetValueExA(key, name, 0, type, value, size);
}

void entry(void) {
    static const char model[] = "Cortex-A76 on QEMU";
    // Wine gives the host's speed, if it can read that.
    DWORD megahertz = 1000;
    // Linux lets programs read this register, and QEMU answers for the processor that it plays.
    ULONGLONG identity;
    __asm__("mrs %0, midr_el1" : "=r"(identity));
    HKEY all, processor;
    const char *path = "HARDWARE\\DESCRIPTION\\System\\CentralProcessor";
    if (RegOpenKeyA(HKEY_LOCAL_MACHINE, path, &all)) ExitProcess(1);
    char number[16];
    for (DWORD n = 0; !RegEnumKeyA(all, n, number, sizeof number); n++) {
        if (RegOpenKeyA(all, number, &processor)) ExitProcess(1);
        add(processor, "ProcessorNameString", REG_SZ, model, sizeof model);
        add(processor, "CP 4000", REG_QWORD, &identity, sizeof identity);
        add(processor, "~MHz", REG_DWORD, &megahertz, sizeof megahertz);
    }
    ExitProcess(0);
}
