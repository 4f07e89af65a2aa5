/* What clang hands to the handlers of -fsanitize=undefined, and how they report it. */

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    const char *file;
    uint32_t line, column;
} Place;

typedef struct {
    uint16_t kind; /* 1 for floating point */
    uint16_t info; /* its bits; for an integer, twice their logarithm, plus one if it is signed */
    char name[];   /* in quotes */
} Type;

/* Most checks' data start like this, with as many types as they need. */
typedef struct {
    Place place;
    const Type *type, *second;
} Check;

/* The bits themselves if they fit, or else a pointer to them. */
typedef uintptr_t Value;

typedef struct {
    char text[48];
} Number;

bool __woa_ubsan_signed(const Type *type);
bool __woa_ubsan_negative(const Type *type, Value value);
Number __woa_ubsan_number(const Type *type, Value value);
void __woa_ubsan_report(Place *place, const char *format, ...);
_Noreturn void __woa_ubsan_stop(void);
