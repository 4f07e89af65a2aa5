// Uses C11's threads as a program from Microsoft's compiler does. A failed check's line is the exit code.
#include <windows.h>

#define CHECK(condition) if (!(condition)) ExitProcess(__LINE__)

typedef struct { void *members[4]; } mtx_t;
typedef struct { void *handle; unsigned id; } thrd_t;
typedef struct { long long seconds; long nanoseconds; } span;
enum { thrd_success, thrd_nomem, thrd_timedout, thrd_busy };
enum { mtx_plain, mtx_recursive, mtx_timed };

int mtx_init(mtx_t *, int), mtx_lock(mtx_t *), mtx_trylock(mtx_t *), mtx_unlock(mtx_t *);
int _mtx_timedlock64(mtx_t *, span *), cnd_init(void **), cnd_broadcast(void **);
int cnd_wait(void **, mtx_t *), _cnd_timedwait64(void **, mtx_t *, span *);
int thrd_create(thrd_t *, int (*)(void *), void *), thrd_join(thrd_t, int *), thrd_equal(thrd_t, thrd_t);
int _thrd_sleep64(span *, span *), tss_create(unsigned *, void (*)(void *)), tss_set(unsigned, void *);
void *tss_get(unsigned), call_once(void **, void (*)(void)), thrd_exit(int), thrd_yield(void);
thrd_t thrd_current(void);

static struct { mtx_t mutex; int fence; } shared = {.fence = 77};
static mtx_t held;
static void *condition, *once;
static unsigned key;
static volatile LONG may_start, total, firsts, destroyed;

static long long now(void) {
    FILETIME time;
    GetSystemTimeAsFileTime(&time);
    return ((long long)time.dwHighDateTime << 32 | time.dwLowDateTime) / 10000 - 11644473600000;
}

static span at(long long milliseconds) { return (span){milliseconds / 1000, milliseconds % 1000 * 1000000}; }
static void first(void) { firsts++; }
static void destroy(void *value) { InterlockedAdd(&destroyed, *(int *)value); }

static int count(void *value) {
    call_once(&once, first);
    CHECK(!tss_get(key) && !tss_set(key, value) && tss_get(key) == value);
    mtx_lock(&shared.mutex);
    while (!may_start) cnd_wait(&condition, &shared.mutex);
    mtx_unlock(&shared.mutex);
    for (int n = 0; n < 500; n++) {
        mtx_lock(&shared.mutex);
        LONG before = total;
        if (n % 100 == 0) thrd_yield();
        total = before + 1;
        mtx_unlock(&shared.mutex);
    }
    if (*(int *)value == 2) thrd_exit(2);
    return *(int *)value;
}

static int contend(void *starter) {
    long long start = now();
    span end = at(start + 100);
    CHECK(!thrd_equal(thrd_current(), *(thrd_t *)starter));
    CHECK(mtx_trylock(&held) == thrd_busy);
    CHECK(_mtx_timedlock64(&held, &end) == thrd_timedout && now() >= start + 80);
    return 0;
}

void entry(void) {
    static int values[] = {1, 2, 4};
    thrd_t threads[3], self = thrd_current();
    int result;
    CHECK(!mtx_init(&shared.mutex, mtx_plain) && !cnd_init(&condition) && !tss_create(&key, destroy));
    for (int n = 0; n < 3; n++) CHECK(!thrd_create(&threads[n], count, &values[n]));
    long long start = now();
    span end = at(start + 100);
    mtx_lock(&shared.mutex);
    CHECK(_cnd_timedwait64(&condition, &shared.mutex, &end) == thrd_timedout);
    CHECK(!_thrd_sleep64(&(span){0, 100000000}, NULL) && now() >= start + 160 && !total);
    may_start = 1;
    cnd_broadcast(&condition);
    mtx_unlock(&shared.mutex);
    for (int n = 0; n < 3; n++) CHECK(!thrd_join(threads[n], &result) && result == values[n]);
    CHECK(total == 1500 && firsts == 1 && destroyed == 7 && shared.fence == 77);

    CHECK(!mtx_init(&held, mtx_timed | mtx_recursive) && !mtx_lock(&held) && !mtx_trylock(&held));
    mtx_unlock(&held);
    CHECK(!thrd_create(threads, contend, &self) && !thrd_join(threads[0], NULL));
    CHECK(thrd_equal(self, thrd_current()));
    ExitProcess(0);
}
