/* MinGW-w64's <intrin.h>, and the ARM64 intrinsics of Microsoft's compiler that it lacks. */
#include_next <intrin.h>

#if defined(__aarch64__) && !defined(RC_INVOKED) && !defined(__WOA_INTRIN_H)
#define __WOA_INTRIN_H

#include <arm64intr.h>
#include <arm_acle.h> /* __dmb, __dsb, __isb, __yield, __nop, __crc32b and their kin */

/* Under -fms-extensions clang has many of these built in, and wants only a declaration. */
#define __WOA_INTRINSIC(type, name, parameters, ...) \
    __WOA_CHOOSE(__has_builtin(name))(type name parameters, __VA_ARGS__)
#define __WOA_CHOOSE(builtin) __WOA_JOIN(__WOA_BUILTIN_, builtin)
#define __WOA_JOIN(left, right) left##right
#define __WOA_BUILTIN_1(signature, ...) signature;
#define __WOA_BUILTIN_0(signature, ...) \
    static __inline__ __attribute__((__always_inline__, __nodebug__)) signature { __VA_ARGS__; }

#ifdef __cplusplus
extern "C" {
#endif

#include <woa_interlocked.h>

#define __WOA_COUNTS(size, type, bits, l) \
    __WOA_INTRINSIC(unsigned, _CountLeadingZeros##size, (unsigned type __x), \
                    return __x ? __builtin_clz##l(__x) : bits) \
    __WOA_INTRINSIC(unsigned, _CountLeadingOnes##size, (unsigned type __x), \
                    return ~__x ? __builtin_clz##l(~__x) : bits) \
    __WOA_INTRINSIC(unsigned, _CountLeadingSigns##size, (type __x), return __builtin_clrsb##l(__x)) \
    __WOA_INTRINSIC(unsigned, _CountTrailingZeros##size, (unsigned type __x), \
                    return __x ? __builtin_ctz##l(__x) : bits) \
    __WOA_INTRINSIC(unsigned, _CountOneBits##size, (unsigned type __x), \
                    return __builtin_popcount##l(__x))
__WOA_COUNTS(, long, 32, l)
__WOA_COUNTS(64, long long, 64, ll)

__WOA_INTRINSIC(long long, __mulh, (long long __a, long long __b), return (__int128)__a * __b >> 64)
__WOA_INTRINSIC(unsigned long long, __umulh, (unsigned long long __a, unsigned long long __b),
                return (unsigned __int128)__a * __b >> 64)

/* MinGW-w64 sends these to functions that only x64 has. The UCRT has them under these names. */
#undef _rotl64
#undef _rotr64

#define __WOA_COPY(name, to, from) \
    __WOA_INTRINSIC(to, name, (from __x), to __y; __builtin_memcpy(&__y, &__x, sizeof __y); return __y)
__WOA_COPY(_CopyDoubleFromInt64, double, long long)
__WOA_COPY(_CopyFloatFromInt32, float, int)
__WOA_COPY(_CopyInt32FromFloat, int, float)
__WOA_COPY(_CopyInt64FromDouble, long long, double)

#define __WOA_EXCHANGES(suffix, bits, type, order, failed) \
    __WOA_INTRINSIC(type, __swp##suffix##bits, (volatile type *__p, type __x), \
                    return __atomic_exchange_n(__p, __x, order)) \
    __WOA_INTRINSIC(type, __cas##suffix##bits, (volatile type *__p, type __old, type __x), \
                    __atomic_compare_exchange_n(__p, &__old, __x, 0, order, failed); return __old)
#define __WOA_ACCESS(bits, type) \
    __WOA_INTRINSIC(type, __iso_volatile_load##bits, (const volatile type *__p), return *__p) \
    __WOA_INTRINSIC(void, __iso_volatile_store##bits, (volatile type *__p, type __x), *__p = __x) \
    __WOA_INTRINSIC(unsigned type, __ldar##bits, (const volatile unsigned type *__p), \
                    return __atomic_load_n(__p, __ATOMIC_SEQ_CST)) \
    __WOA_INTRINSIC(unsigned type, __load_acquire##bits, (const volatile unsigned type *__p), \
                    return __atomic_load_n(__p, __ATOMIC_ACQUIRE)) \
    __WOA_INTRINSIC(unsigned type, __ldapr##bits, (const volatile unsigned type *__p), \
                    return __atomic_load_n(__p, __ATOMIC_ACQUIRE)) \
    __WOA_EXCHANGES(, bits, unsigned type, __ATOMIC_RELAXED, __ATOMIC_RELAXED) \
    __WOA_EXCHANGES(a, bits, unsigned type, __ATOMIC_ACQUIRE, __ATOMIC_ACQUIRE) \
    __WOA_EXCHANGES(l, bits, unsigned type, __ATOMIC_RELEASE, __ATOMIC_RELAXED) \
    __WOA_EXCHANGES(al, bits, unsigned type, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE) \
    __WOA_INTRINSIC(void, __stlr##bits, (volatile unsigned type *__p, unsigned type __x), \
                    __atomic_store_n(__p, __x, __ATOMIC_SEQ_CST))
__WOA_ACCESS(8, char)
__WOA_ACCESS(16, short)
__WOA_ACCESS(32, int)
__WOA_ACCESS(64, long long)

/* x18 points to the thread's environment block. */
#define __WOA_X18(type) \
    char *__teb; __asm__ __volatile__("mov %0, x18" : "=r"(__teb)); \
    volatile type *__p = (volatile type *)(__teb + __at)
#define __WOA_TEB(size, type) \
    __WOA_INTRINSIC(type, __readx18##size, (unsigned long __at), __WOA_X18(type); return *__p) \
    __WOA_INTRINSIC(void, __writex18##size, (unsigned long __at, type __x), \
                    __WOA_X18(type); *__p = __x) \
    __WOA_INTRINSIC(void, __addx18##size, (unsigned long __at, type __x), \
                    __WOA_X18(type); *__p = *__p + __x) \
    __WOA_INTRINSIC(void, __incx18##size, (unsigned long __at), __WOA_X18(type); *__p = *__p + 1)
__WOA_TEB(byte, unsigned char)
__WOA_TEB(word, unsigned short)
__WOA_TEB(dword, unsigned long)
__WOA_TEB(qword, unsigned long long)

/* These need a constant, or their caller's own frame, so they cannot be functions. */
#define __prefetch2(p, operation) __extension__({ \
    __asm__ __volatile__("prfm %1, [%0]" :: "r"((const void *)(p)), "i"(operation)); })
#if __has_builtin(_ReadStatusReg)
long long _ReadStatusReg(int);
void _WriteStatusReg(int, long long);
unsigned long long __getReg(int);
void __break(int);
unsigned __hlt(unsigned, ...);
void *_ReturnAddress(void);
void *_AddressOfReturnAddress(void);
#else
#define __WOA_SYSREG(r) \
    "i"(2 | ((r) >> 14 & 1)), "i"((r) >> 11 & 7), "i"((r) >> 7 & 15), "i"((r) >> 3 & 15), "i"((r) & 7)
#define _ReadStatusReg(r) __extension__({ long long __value; \
    __asm__ __volatile__("mrs %0, S%c1_%c2_C%c3_C%c4_%c5" : "=r"(__value) : __WOA_SYSREG(r)); \
    __value; })
#define _WriteStatusReg(r, x) __extension__({ \
    __asm__ __volatile__("msr S%c1_%c2_C%c3_C%c4_%c5, %0" :: "r"((long long)(x)), __WOA_SYSREG(r) \
                         : "memory"); })
#define __getReg(n) __extension__({ unsigned long long __value; \
    __asm__ __volatile__(".if %c1 == 31\nmov %0, sp\n.else\nmov %0, x%c1\n.endif" \
                         : "=r"(__value) : "i"(n)); \
    __value; })
#define __break(code) __extension__({ __asm__ __volatile__("brk %0" :: "i"(code)); })
#define __hlt(code) __extension__({ __asm__ __volatile__("hlt %0" :: "i"(code)); 0u; })
#define _ReturnAddress() __builtin_return_address(0)
#define _AddressOfReturnAddress() ((void *)((void **)__builtin_frame_address(0) + 1))
#endif

#ifdef __cplusplus
}
#endif
#endif
