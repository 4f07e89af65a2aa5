/* C that an exception passes through, for cxx_runtime.cc. */
static void note(int **flag) { **flag = 1; }

void call_with_cleanup(void (*function)(void), int *cleaned) {
    __attribute__((cleanup(note))) int *flag = cleaned;
    function();
}
