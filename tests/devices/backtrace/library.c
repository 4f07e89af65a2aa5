// A DLL that crashes one call below its export.

__attribute__((noinline)) static int store(volatile int *place) {
    return *place = 1;  // stores
}

__declspec(dllexport) int in_library(volatile int *place) {
    return store(place) + 1;  // calls store
}
