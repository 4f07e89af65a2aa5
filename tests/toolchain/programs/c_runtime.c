/* The parts of C, POSIX and GNU C that need the runtime's help. Build it with -fexceptions. */
#include <complex.h>
#include <errno.h>
#include <fenv.h>
#include <math.h>
#include <pthread.h>
#include <semaphore.h>
#include <setjmp.h>
#include <stdatomic.h>
#include <string.h>
#include <time.h>
#include <unistd.h>
#include <windows.h>

#include "check.h"

static volatile double zero = 0, one = 1, three = 3, result;

static void floating_point(void) {
    feclearexcept(FE_ALL_EXCEPT);
    CHECK(!fetestexcept(FE_ALL_EXCEPT));
    result = one / zero;
    CHECK(fetestexcept(FE_ALL_EXCEPT) == FE_DIVBYZERO);
    fenv_t saved;
    feholdexcept(&saved);
    CHECK(!fetestexcept(FE_DIVBYZERO));
    result = zero / zero;
    feupdateenv(&saved);
    CHECK(fetestexcept(FE_DIVBYZERO | FE_INVALID) == (FE_DIVBYZERO | FE_INVALID));
    fesetround(FE_UPWARD);
    result = one / three;
    fesetround(FE_TONEAREST);
    CHECK(result > one / three);
    /* The 128-bit division brings in zig's helpers, whose own log must stay out. */
    CHECK(((__int128)three << 100) / ((__int128)one << 99) == 6);
    errno = 0;
    result = log(-one);
    CHECK(errno == EDOM);
    CHECK(cimag((one + I) * (three + I)) == 4);
}

typedef struct { long long parts[5]; } Large;
static _Atomic Large total;
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_key_t key;
static sem_t started;
static int counted;
static atomic_int destroyed;

static void destroy(void *value) { destroyed += *(int *)value; }

static void *count(void *value) {
    pthread_setspecific(key, value);
    sem_post(&started);
    for (int i = 0; i < 1000; i++) {
        Large old = total, new;
        do new = old, new.parts[0]++, new.parts[4]++;
        while (!atomic_compare_exchange_weak(&total, &old, new));
        pthread_mutex_lock(&mutex);
        counted++;
        pthread_mutex_unlock(&mutex);
    }
    pthread_exit(value);
    return NULL;
}

static void threads_and_atomics(void) {
    pthread_t threads[3];
    int value = 5;
    void *returned;
    sem_init(&started, 0, 0);
    pthread_key_create(&key, destroy);
    for (int i = 0; i < 3; i++) CHECK(!pthread_create(&threads[i], NULL, count, &value));
    for (int i = 0; i < 3; i++) CHECK(!sem_wait(&started) && !pthread_join(threads[i], &returned));
    Large sum = total;
    CHECK(returned == &value && counted == 3000 && destroyed == 15);
    CHECK(sum.parts[0] == 3000 && sum.parts[4] == 3000);
    volatile size_t size = 8;
    CHECK(!atomic_is_lock_free(&total) && __atomic_is_lock_free(size, 0));
    pthread_spinlock_t spin;
    CHECK(!pthread_spin_init(&spin, 0) && !pthread_spin_lock(&spin));
    CHECK(pthread_spin_trylock(&spin) == EBUSY);
}

static void clocks(void) {
    struct timespec before, after, nap = {0, 30000000};
    CHECK(!clock_gettime(CLOCK_MONOTONIC, &before) && !nanosleep(&nap, NULL) && !usleep(1));
    CHECK(!clock_gettime(CLOCK_MONOTONIC, &after));
    CHECK((after.tv_sec - before.tv_sec) * 1000000000 + after.tv_nsec - before.tv_nsec > 10000000);
    CHECK(!clock_gettime(CLOCK_REALTIME, &after) && llabs(after.tv_sec - time(NULL)) < 60);
}

static void generated_code(void) {
    unsigned *code = VirtualAlloc(NULL, 8, MEM_COMMIT, PAGE_EXECUTE_READWRITE);
    code[0] = 0x52800000 | 42 << 5; /* mov w0, #42 */
    code[1] = 0xd65f03c0;           /* ret */
    __builtin___clear_cache((char *)code, (char *)(code + 2));
    CHECK(((int (*)(void))code)() == 42);
}

static jmp_buf back;
static void (*volatile hook)(void);
static void jump(void) { longjmp(back, 3); }
static void note(int **flag) { **flag = 1; }

static void leaving(void) {
    int cleaned = 0;
    {
        __attribute__((cleanup(note))) int *flag = &cleaned;
        if (hook) hook();
    }
    CHECK(cleaned);
    hook = jump;
    if (!setjmp(back)) hook(), CHECK(0);
}

__attribute__((noinline)) static void large_frame(void) {
    volatile char frame[300000];
    frame[0] = 1;
    CHECK(frame[0] == 1);
}

int main(void) {
    floating_point();
    threads_and_atomics();
    clocks();
    generated_code();
    leaving();
    large_frame();
    return PASSED();
}
