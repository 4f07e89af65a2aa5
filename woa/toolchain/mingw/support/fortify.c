/* The checked functions that _FORTIFY_SOURCE calls. `room` is the size of the destination. */

#include <stdio.h>

#include "fail.h"

_Noreturn void __chk_fail(void) {
    fail_fast("*** buffer overflow detected ***: terminated\n", RANGE_CHECK_FAILURE);
}

static size_t fitted(size_t size, size_t room) {
    if (size > room) __chk_fail();
    return size;
}

void *__memcpy_chk(void *to, const void *from, size_t size, size_t room) {
    return memcpy(to, from, fitted(size, room));
}

void *__mempcpy_chk(void *to, const void *from, size_t size, size_t room) {
    return (char *)memcpy(to, from, fitted(size, room)) + size;
}

void *__memmove_chk(void *to, const void *from, size_t size, size_t room) {
    return memmove(to, from, fitted(size, room));
}

void *__memset_chk(void *to, int value, size_t size, size_t room) {
    return memset(to, value, fitted(size, room));
}

char *__stpcpy_chk(char *to, const char *from, size_t room) {
    return (char *)__mempcpy_chk(to, from, strlen(from) + 1, room) - 1;
}

char *__strcpy_chk(char *to, const char *from, size_t room) {
    return __memcpy_chk(to, from, strlen(from) + 1, room);
}

char *__strncpy_chk(char *to, const char *from, size_t size, size_t room) {
    return strncpy(to, from, fitted(size, room));
}

char *__strcat_chk(char *to, const char *from, size_t room) {
    fitted(strlen(to) + strlen(from) + 1, room);
    return strcat(to, from);
}

char *__strncat_chk(char *to, const char *from, size_t most, size_t room) {
    const char *end = memchr(from, 0, most);
    fitted(strlen(to) + (end ? (size_t)(end - from) : most) + 1, room);
    return strncat(to, from, most);
}

char *__gets_chk(char *to, size_t room) {
    size_t length = 0;
    int letter;
    while ((letter = getchar()) != EOF && letter != '\n') to[fitted(++length, room) - 1] = letter;
    if (letter == EOF && !length) return NULL;
    to[fitted(length + 1, room) - 1] = 0;
    return to;
}
