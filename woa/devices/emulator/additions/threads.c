// vcruntime140_threads.dll: C11's threads, with the sizes and numbers of Microsoft's <threads.h>.

#define WIN32_LEAN_AND_MEAN
#include <windows.h>

#define EXPORT __declspec(dllexport)

enum { SUCCESS, NO_MEMORY, TIMED_OUT, BUSY, FAILURE };
enum { RECURSIVE = 1, MOST_KEYS = TLS_MINIMUM_AVAILABLE + 1024 };

// `guard` is held only while the other members are read or changed.
typedef struct {
    ULONG_PTR type;
    SRWLOCK guard;
    CONDITION_VARIABLE released;
    DWORD owner, depth;
} Mutex;
typedef struct { HANDLE handle; DWORD id; } Thread;
typedef struct { LONGLONG seconds; LONG nanoseconds; } Time;
typedef struct { LONG seconds, nanoseconds; } Time32;
typedef void Destructor(void *);

static Destructor *destructors[MOST_KEYS];

// Rounded up, and at most a day, so whoever waits must look at the clock again.
static DWORD milliseconds(LONGLONG seconds, LONGLONG nanoseconds) {
    if (seconds < 0 || seconds >= 86400) return seconds < 0 ? 0 : 86400000;
    LONGLONG all = seconds * 1000000000 + nanoseconds;
    return all > 0 ? (all + 999999) / 1000000 : 0;
}

static Time now(void) {
    FILETIME time;
    GetSystemTimePreciseAsFileTime(&time);
    LONGLONG ticks = (LONGLONG)time.dwHighDateTime << 32 | time.dwLowDateTime;
    return (Time){ticks / 10000000 - 11644473600, ticks % 10000000 * 100};
}

static DWORD until(const Time *end) {
    if (!end) return INFINITE;
    Time start = now();
    return milliseconds(end->seconds - start.seconds, end->nanoseconds - start.nanoseconds);
}

// Mutexes.

static int take(Mutex *mutex, const Time *end) {
    DWORD self = GetCurrentThreadId();
    while (mutex->owner && !(mutex->owner == self && mutex->type & RECURSIVE)) {
        DWORD wait = until(end);
        if (!wait) return TIMED_OUT;
        SleepConditionVariableSRW(&mutex->released, &mutex->guard, wait, 0);
    }
    mutex->owner = self;
    mutex->depth++;
    return SUCCESS;
}

static void release(Mutex *mutex) {
    mutex->owner = mutex->depth = 0;
    WakeConditionVariable(&mutex->released);
}

EXPORT int mtx_init(Mutex *mutex, int type) { return *mutex = (Mutex){.type = type}, SUCCESS; }

EXPORT void mtx_destroy(Mutex *mutex) {}

EXPORT int _mtx_timedlock64(Mutex *mutex, const Time *end) {
    AcquireSRWLockExclusive(&mutex->guard);
    int result = take(mutex, end);
    ReleaseSRWLockExclusive(&mutex->guard);
    return result;
}

EXPORT int mtx_lock(Mutex *mutex) { return _mtx_timedlock64(mutex, NULL); }

EXPORT int mtx_trylock(Mutex *mutex) { return _mtx_timedlock64(mutex, &(Time){0}) ? BUSY : SUCCESS; }

EXPORT int mtx_unlock(Mutex *mutex) {
    AcquireSRWLockExclusive(&mutex->guard);
    if (!--mutex->depth) release(mutex);
    ReleaseSRWLockExclusive(&mutex->guard);
    return SUCCESS;
}

// Conditions.

EXPORT int cnd_init(CONDITION_VARIABLE *condition) { return condition->Ptr = NULL, SUCCESS; }

EXPORT void cnd_destroy(CONDITION_VARIABLE *condition) {}

EXPORT int cnd_signal(CONDITION_VARIABLE *condition) {
    WakeConditionVariable(condition);
    return SUCCESS;
}

EXPORT int cnd_broadcast(CONDITION_VARIABLE *condition) {
    WakeAllConditionVariable(condition);
    return SUCCESS;
}

EXPORT int _cnd_timedwait64(CONDITION_VARIABLE *condition, Mutex *mutex, const Time *end) {
    AcquireSRWLockExclusive(&mutex->guard);
    DWORD depth = mutex->depth;
    release(mutex);
    BOOL woken = SleepConditionVariableSRW(condition, &mutex->guard, until(end), 0);
    int result = woken || until(end) ? SUCCESS : TIMED_OUT;
    take(mutex, NULL);
    mutex->depth = depth;
    ReleaseSRWLockExclusive(&mutex->guard);
    return result;
}

EXPORT int cnd_wait(CONDITION_VARIABLE *condition, Mutex *mutex) {
    return _cnd_timedwait64(condition, mutex, NULL);
}

// Threads.

EXPORT int thrd_create(Thread *thread, LPTHREAD_START_ROUTINE function, void *argument) {
    thread->handle = CreateThread(NULL, 0, function, argument, CREATE_SUSPENDED, &thread->id);
    if (!thread->handle) return GetLastError() == ERROR_NOT_ENOUGH_MEMORY ? NO_MEMORY : FAILURE;
    ResumeThread(thread->handle);
    return SUCCESS;
}

EXPORT Thread thrd_current(void) { return (Thread){NULL, GetCurrentThreadId()}; }

EXPORT int thrd_equal(Thread a, Thread b) { return a.id == b.id; }

EXPORT int thrd_detach(Thread thread) { return CloseHandle(thread.handle) ? SUCCESS : FAILURE; }

EXPORT int thrd_join(Thread thread, DWORD *result) {
    if (WaitForSingleObject(thread.handle, INFINITE)) return FAILURE;
    if (result) GetExitCodeThread(thread.handle, result);
    return thrd_detach(thread);
}

EXPORT void thrd_exit(int result) { ExitThread(result); }

EXPORT void thrd_yield(void) { SwitchToThread(); }

EXPORT int _thrd_sleep64(const Time *span, Time *left) {
    for (LONGLONG seconds = span->seconds; seconds >= 0; seconds -= 86400)
        Sleep(milliseconds(seconds, span->nanoseconds));
    return 0;
}

static BOOL WINAPI call(INIT_ONCE *flag, void *function, void **unused) {
    ((void (*)(void))function)();
    return TRUE;
}

EXPORT void call_once(INIT_ONCE *flag, void *function) {
    InitOnceExecuteOnce(flag, call, function, NULL);
}

// Thread-specific storage.

EXPORT int tss_create(DWORD *key, Destructor *destructor) {
    if ((*key = TlsAlloc()) >= MOST_KEYS) return FAILURE;
    destructors[*key] = destructor;
    return SUCCESS;
}

EXPORT void tss_delete(DWORD key) {
    destructors[key] = NULL;
    TlsFree(key);
}

EXPORT void *tss_get(DWORD key) { return TlsGetValue(key); }

EXPORT int tss_set(DWORD key, void *value) { return TlsSetValue(key, value) ? SUCCESS : FAILURE; }

BOOL WINAPI entry(HINSTANCE self, DWORD reason, void *unused) {
    for (DWORD key = 0; reason == DLL_THREAD_DETACH && key < MOST_KEYS; key++) {
        Destructor *destructor = destructors[key];
        void *value = destructor ? TlsGetValue(key) : NULL;
        if (value && TlsSetValue(key, NULL)) destructor(value);
    }
    return TRUE;
}

// The forms for a 32-bit time_t.

#define WIDE(time) &(Time){time->seconds, time->nanoseconds}

EXPORT int _mtx_timedlock32(Mutex *mutex, const Time32 *end) {
    return _mtx_timedlock64(mutex, WIDE(end));
}

EXPORT int _cnd_timedwait32(CONDITION_VARIABLE *condition, Mutex *mutex, const Time32 *end) {
    return _cnd_timedwait64(condition, mutex, WIDE(end));
}

EXPORT int _thrd_sleep32(const Time32 *span, Time32 *left) { return _thrd_sleep64(WIDE(span), NULL); }
