// A program that ends in the way that its argument names. Tests find lines by their comments.
#include <assert.h>
#include <process.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <windows.h>

#include <stdexcept>

extern "C" int in_library(volatile int *);

// Assembly as it is often written: it calls `function`, and has no unwind data.
extern "C" void without_unwind_data(void (*function)());
asm(".text\n.globl without_unwind_data\nwithout_unwind_data:\n"
    "stp x29, x30, [sp, -16]!\nblr x0\nldp x29, x30, [sp], 16\nret");

namespace ways {

void library() {
    in_library((int *)16);  // calls the library
}

void assertion() {
    assert(1 + 1 == 3);  // asserts
}

// Wine's abort() ends in exit(3). This one ends as Microsoft's does on ARM64, in __fastfail.
void microsofts_abort() {
    if (signal(SIGABRT, [](int) { asm("mov x0, 7\nbrk 0xF003"); }) != SIG_DFL) return;
    abort();  // aborts
}

void uncaught() {
    throw std::runtime_error("thrown");  // throws
}

void trap() {
    __builtin_trap();  // traps
}

int recursion(int depth) {
    volatile char room[1000] = {};
    return recursion(depth + 1) + room[0];
}

void null_call() {
    void (*volatile function)() = nullptr;
    function();  // calls null
}

void caught() {
    for (int n = 0; n < 100; n++) try {
            uncaught();
        } catch (std::exception &) {
        }
}

void broken_stack() {
    asm volatile("mov x29, 8\nmov x30, 8\nldr x0, [x29]");
}

}  // namespace ways

static LONG WINAPI skip(EXCEPTION_POINTERS *exception) {
    exception->ContextRecord->Pc += 4;
    return EXCEPTION_CONTINUE_EXECUTION;
}

static DWORD WINAPI in_thread(void *) { return ways::library(), 0; }

int main(int, char **argv) {
#define ASKED(word) !strcmp(argv[1], word)
    if (ASKED("library")) ways::library();
    if (ASKED("assertion")) ways::assertion();
    if (ASKED("fast-abort")) ways::microsofts_abort();
    if (ASKED("uncaught")) ways::uncaught();
    if (ASKED("trap")) ways::trap();
    if (ASKED("recursion")) ways::recursion(0);
    if (ASKED("null-call")) ways::null_call();
    if (ASKED("broken-stack")) ways::broken_stack();
    if (ASKED("thread")) WaitForSingleObject(CreateThread(0, 0, in_thread, 0, 0, 0), INFINITE);
    if (ASKED("child")) return _spawnl(_P_WAIT, argv[0], "child", "library", NULL) != 0;
    if (ASKED("exit-3")) return 3;
    if (ASKED("no-unwind")) try {
            without_unwind_data(ways::uncaught);
        } catch (...) {
        }
    if (ASKED("fault-no-unwind")) without_unwind_data(ways::library);
    if (ASKED("handled")) {
        without_unwind_data(ways::caught);
        SetUnhandledExceptionFilter(skip);
        ways::library();
        Sleep(2000);
        return 7;
    }
    return 0;
}
