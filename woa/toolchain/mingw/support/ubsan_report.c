/* Prints what -fsanitize=undefined has found, in the form that tools know from LLVM's runtime. */

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "ubsan.h"

enum { FLOATING = 1 };

static unsigned bits_of(const Type *type) {
    return type->kind == FLOATING ? type->info : 1u << (type->info >> 1);
}

bool __woa_ubsan_signed(const Type *type) { return type->info & 1; }

static __int128 integer(const Type *type, Value value) {
    unsigned bits = bits_of(type);
    unsigned __int128 raw = value;
    if (bits > 64) memcpy(&raw, (const void *)value, sizeof raw);
    unsigned spare = bits < 128 ? 128 - bits : 0;
    return __woa_ubsan_signed(type) ? (__int128)(raw << spare) >> spare : raw << spare >> spare;
}

bool __woa_ubsan_negative(const Type *type, Value value) {
    return type->kind != FLOATING && __woa_ubsan_signed(type) && integer(type, value) < 0;
}

static double floating(const Type *type, Value value) {
    union { Value bits; _Float16 half; float single; double full; } as = {value};
    switch (bits_of(type)) {
    case 16: return as.half;
    case 32: return as.single;
    case 64: return as.full;
    default: return *(const long double *)value;
    }
}

Number __woa_ubsan_number(const Type *type, Value value) {
    Number number;
    if (type->kind == FLOATING) {
        snprintf(number.text, sizeof number.text, "%g", floating(type, value));
        return number;
    }
    bool negative = __woa_ubsan_negative(type, value);
    unsigned __int128 rest = integer(type, value);
    if (negative) rest = -rest;
    char *end = number.text;
    do *end++ = '0' + rest % 10;
    while (rest /= 10);
    if (negative) *end++ = '-';
    *end = 0;
    _strrev(number.text);
    return number;
}

void __woa_ubsan_stop(void) {
    fflush(NULL);
    _Exit(1);
}

void __woa_ubsan_report(Place *place, const char *format, ...) {
    /* Each place reports once. */
    uint32_t column = __atomic_exchange_n(&place->column, UINT32_MAX, __ATOMIC_RELAXED);
    if (column == UINT32_MAX) return;
    char message[512];
    va_list values;
    va_start(values, format);
    vsnprintf(message, sizeof message, format, values);
    va_end(values);
    const char *file = place->file ? place->file : "<unknown>";
    fprintf(stderr, "%s:%u:%u: runtime error: %s\n", file, place->line, column, message);
    fprintf(stderr, "SUMMARY: UndefinedBehaviorSanitizer: undefined-behavior %s:%u:%u\n", file,
            place->line, column);
    fflush(stderr);
    const char *options = getenv("UBSAN_OPTIONS");
    if (options && (strstr(options, "halt_on_error=1") || strstr(options, "halt_on_error=true")))
        __woa_ubsan_stop();
}
