/* Microsoft's ARM64 intrinsics. It is valid C and C++. */
#ifdef INTRIN_FIRST
#include <intrin.h>
#endif
#include <Windows.h>
#include <arm64_neon.h>
#include <Intrin.h>
#include <stdlib.h>

#include "check.h"

static void bits(void) {
    CHECK(_CountLeadingZeros(1) == 31 && _CountLeadingZeros(0) == 32);
    CHECK(_CountLeadingZeros64(1) == 63 && _CountLeadingZeros64(0) == 64);
    CHECK(_CountLeadingOnes(0xF0000000) == 4 && _CountLeadingOnes64(~0ull) == 64);
    CHECK(_CountLeadingSigns(-2) == 30 && _CountLeadingSigns64(0) == 63);
    CHECK(_CountTrailingZeros(8) == 3 && _CountTrailingZeros64(0) == 64);
    CHECK(_CountOneBits(7) == 3 && _CountOneBits64(~0ull) == 64);
    CHECK(__umulh(~0ull, 4) == 3 && __mulh(-1, 4) == -1);
    CHECK(_CopyInt32FromFloat(1) == 0x3F800000 && _CopyDoubleFromInt64(_CopyInt64FromDouble(2)) == 2);
    unsigned long index;
    CHECK(_BitScanReverse64(&index, 1ull << 40) && index == 40);
    CHECK(_byteswap_ulong(0x01020304) == 0x04030201 && _rotl(0x80000000, 1) == 1);
    CHECK(_rotl64(1ull << 63, 2) == 2 && _rotr64(1, 1) == 1ull << 63 && _rotl8(0x81, 1) == 3);
    CHECK(vaddvq_s32(vdupq_n_s32(2)) == 8);
}

static void atomics(void) {
    volatile char byte = 6;
    volatile short half = 1;
    volatile long word = 1;
    volatile long long wide = 1;
    void *volatile pointer = NULL;
    CHECK(_InterlockedAnd8(&byte, 3) == 6 && _InterlockedExchange8_acq(&byte, 9) == 2 && byte == 9);
    CHECK(_InterlockedExchangeAdd16(&half, 2) == 1 && _InterlockedDecrement16_rel(&half) == 2);
    CHECK(_InterlockedIncrement_nf(&word) == 2 && _InterlockedAdd_acq(&word, 3) == 5);
    CHECK(_InterlockedCompareExchange_rel(&word, 7, 4) == 5 && word == 5);
    CHECK(_InterlockedCompareExchange64_acq(&wide, 7, 1) == 1 && _InterlockedXor64_nf(&wide, 2) == 7);
    CHECK(!_interlockedbittestandset_acq(&word, 9) && word == 517);
    CHECK(_interlockedbittestandreset64_rel(&wide, 2) && wide == 1);
    CHECK(!_InterlockedCompareExchangePointer_nf(&pointer, &checks, NULL) && pointer == &checks);
    __attribute__((aligned(16))) volatile long long pair[2] = {1, 2};
    long long expected[2] = {0, 0};
    CHECK(!_InterlockedCompareExchange128(pair, 4, 3, expected) && expected[1] == 2);
    CHECK(_InterlockedCompareExchange128(pair, 4, 3, expected) && pair[0] == 3 && pair[1] == 4);
    __iso_volatile_store64(&wide, 8);
    CHECK(__iso_volatile_load64(&wide) == 8 && __ldar8((volatile unsigned char *)&byte) == 9);
    volatile unsigned value = 1;
    CHECK(__swpal32(&value, 2) == 1 && __cas32(&value, 9, 3) == 2 && __casa32(&value, 2, 4) == 2);
    CHECK(__ldapr32(&value) == 4);
}

__attribute__((noinline)) static void processor(void) {
    __dmb(_ARM64_BARRIER_ISH), __dsb(_ARM64_BARRIER_SY), __isb(_ARM64_BARRIER_SY);
    __yield(), __nop(), __prefetch(&checks), __prefetch2(&checks, 1);
    _ReadWriteBarrier();
    long long control = _ReadStatusReg(ARM64_FPCR);
    _WriteStatusReg(ARM64_FPCR, control | 1 << 24);
    CHECK(_ReadStatusReg(0x5A20) == (control | 1 << 24));
    _WriteStatusReg(ARM64_FPCR, control);
    CHECK(_ReadStatusReg(ARM64_CNTVCT) > 0);
    CHECK(__getReg(18) == (unsigned long long)NtCurrentTeb());
    CHECK(__readx18dword(0x48) == GetCurrentThreadId());
    CHECK(*(void **)_AddressOfReturnAddress() == _ReturnAddress());
    if (!checks) __break(1);
}

int main(void) {
    bits();
    atomics();
    processor();
    return PASSED();
}
