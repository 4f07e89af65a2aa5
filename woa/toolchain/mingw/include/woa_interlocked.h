/* Part of <intrin.h>: the _Interlocked functions in every size, with _acq, _rel and _nf. */

#define __WOA_ORDERS(make, ...) \
    make(_acq, __ATOMIC_ACQUIRE, __ATOMIC_ACQUIRE, __VA_ARGS__) \
    make(_rel, __ATOMIC_RELEASE, __ATOMIC_RELAXED, __VA_ARGS__) \
    make(_nf, __ATOMIC_RELAXED, __ATOMIC_RELAXED, __VA_ARGS__)
#define __WOA_FULL(make, ...) make(, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST, __VA_ARGS__)

#define __WOA_UPDATE(suffix, order, failed, name, type, operation) \
    __WOA_INTRINSIC(type, name##suffix, (type volatile *__p, type __x), \
                    return __atomic_##operation(__p, __x, order))
#define __WOA_STEP(suffix, order, failed, name, type, step) \
    __WOA_INTRINSIC(type, name##suffix, (type volatile *__p), \
                    return __atomic_add_fetch(__p, step, order))
#define __WOA_COMPARE(suffix, order, failed, name, type) \
    __WOA_INTRINSIC(type, name##suffix, (type volatile *__p, type __x, type __old), \
                    __atomic_compare_exchange_n(__p, &__old, __x, 0, order, failed); return __old)
#define __WOA_COMPARE_PAIR(suffix, order, failed, name) \
    __WOA_INTRINSIC(unsigned char, name##suffix, \
                    (long long volatile *__p, long long __high, long long __low, long long *__old), \
        unsigned __int128 __x = (unsigned __int128)__high << 64 | (unsigned long long)__low, __was; \
        __builtin_memcpy(&__was, __old, 16); \
        unsigned char __same = __atomic_compare_exchange_n( \
            (unsigned __int128 volatile *)__p, &__was, __x, 0, order, failed); \
        __builtin_memcpy(__old, &__was, 16); \
        return __same)
#define __WOA_BIT(suffix, order, failed, name, type, operation, sign) \
    __WOA_INTRINSIC(unsigned char, name##suffix, (type volatile *__p, type __bit), \
        unsigned char __mask = 1 << (__bit & 7); \
        unsigned char volatile *__byte = (unsigned char volatile *)__p + (__bit >> 3); \
        return !!(__atomic_##operation(__byte, sign __mask, order) & __mask))

#define __WOA_UPDATES(each, size, type) \
    each(__WOA_UPDATE, _InterlockedAnd##size, type, fetch_and) \
    each(__WOA_UPDATE, _InterlockedOr##size, type, fetch_or) \
    each(__WOA_UPDATE, _InterlockedXor##size, type, fetch_xor) \
    each(__WOA_UPDATE, _InterlockedExchange##size, type, exchange_n) \
    each(__WOA_UPDATE, _InterlockedExchangeAdd##size, type, fetch_add)
#define __WOA_STEPS(size, type) \
    __WOA_ORDERS(__WOA_STEP, _InterlockedIncrement##size, type, 1) \
    __WOA_ORDERS(__WOA_STEP, _InterlockedDecrement##size, type, -1)
#define __WOA_WIDE(size, type) \
    __WOA_ORDERS(__WOA_UPDATE, _InterlockedAdd##size, type, add_fetch) \
    __WOA_ORDERS(__WOA_BIT, _interlockedbittestandset##size, type, fetch_or, +) \
    __WOA_ORDERS(__WOA_BIT, _interlockedbittestandreset##size, type, fetch_and, ~)
#define __WOA_ANY(size, type) \
    __WOA_UPDATES(__WOA_ORDERS, size, type) \
    __WOA_ORDERS(__WOA_COMPARE, _InterlockedCompareExchange##size, type)

__WOA_ANY(8, char)
__WOA_ANY(16, short) __WOA_STEPS(16, short)
__WOA_ANY(, long) __WOA_STEPS(, long) __WOA_WIDE(, long)
__WOA_ANY(64, long long) __WOA_STEPS(64, long long) __WOA_WIDE(64, long long)
__WOA_ORDERS(__WOA_UPDATE, _InterlockedExchangePointer, void *, exchange_n)
__WOA_ORDERS(__WOA_COMPARE, _InterlockedCompareExchangePointer, void *)
__WOA_ORDERS(__WOA_COMPARE_PAIR, _InterlockedCompareExchange128)

/* MinGW-w64 has the other names without a suffix. */
__WOA_UPDATES(__WOA_FULL, 8, char)
__WOA_UPDATES(__WOA_FULL, 16, short)
__WOA_FULL(__WOA_COMPARE_PAIR, _InterlockedCompareExchange128)
