/* The answer when the compiler cannot tell by itself. Other atomics take a lock in compiler_rt. */

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The name is a builtin's, which C cannot define. */
bool is_lock_free(size_t size, const volatile void *object) __asm__("__atomic_is_lock_free");

bool is_lock_free(size_t size, const volatile void *object) {
    size_t largest = __atomic_always_lock_free(16, 0) ? 16 : 8;
    bool power_of_two = size && !(size & (size - 1));
    return power_of_two && size <= largest && (uintptr_t)object % size == 0;
}
