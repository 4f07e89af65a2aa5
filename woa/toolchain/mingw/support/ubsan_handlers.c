/* The handlers that -fsanitize=undefined calls. zig's cannot go on after a report. */

#include "ubsan.h"

#define report __woa_ubsan_report
#define shown(type, value) __woa_ubsan_number(type, value).text

/* Each has a twin for -fno-sanitize-recover. None takes more than four words. */
#define HANDLER(name, Data) \
    void __ubsan_handle_##name(Data *data, Value a, Value b, Value c); \
    void __ubsan_handle_##name##_abort(Data *data, Value a, Value b, Value c) { \
        __ubsan_handle_##name(data, a, b, c); \
        __woa_ubsan_stop(); \
    } \
    void __ubsan_handle_##name(Data *data, Value a, Value b, Value c)

typedef struct { Place place; const Type *type; uint8_t log_alignment, kind; } Access;
typedef struct { Place place; uint8_t kind; } Builtin;
typedef struct { Place place, attribute; int index; } Argument;

static void overflow(Check *data, Value a, const char *sign, Value b) {
    const Type *type = data->type;
    report(&data->place, "%s integer overflow: %s %s %s cannot be represented in type %s",
           __woa_ubsan_signed(type) ? "signed" : "unsigned", shown(type, a), sign, shown(type, b),
           type->name);
}

HANDLER(add_overflow, Check) { overflow(data, a, "+", b); }
HANDLER(sub_overflow, Check) { overflow(data, a, "-", b); }
HANDLER(mul_overflow, Check) { overflow(data, a, "*", b); }

HANDLER(negate_overflow, Check) {
    report(&data->place, "negation of %s cannot be represented in type %s", shown(data->type, a),
           data->type->name);
}

HANDLER(divrem_overflow, Check) {
    if (!__woa_ubsan_negative(data->type, b)) return report(&data->place, "division by zero");
    report(&data->place, "division of %s by -1 cannot be represented in type %s",
           shown(data->type, a), data->type->name);
}

HANDLER(shift_out_of_bounds, Check) {
    Number left = __woa_ubsan_number(data->type, a), right = __woa_ubsan_number(data->second, b);
    unsigned bits = 1u << (data->type->info >> 1);
    if (__woa_ubsan_negative(data->second, b))
        report(&data->place, "shift exponent %s is negative", right.text);
    else if (b >= bits)
        report(&data->place, "shift exponent %s is too large for %u-bit type %s", right.text, bits,
               data->type->name);
    else if (__woa_ubsan_negative(data->type, a))
        report(&data->place, "left shift of negative value %s", left.text);
    else
        report(&data->place, "left shift of %s by %s places cannot be represented in type %s",
               left.text, right.text, data->type->name);
}

HANDLER(out_of_bounds, Check) {
    report(&data->place, "index %s out of bounds for type %s", shown(data->second, a),
           data->type->name);
}

HANDLER(type_mismatch_v1, Access) {
    static const char *const kinds[] = {
        "load of", "store to", "reference binding to", "member access within", "member call on",
        "constructor call on", "downcast of", "downcast of", "upcast of",
    };
    const char *use = data->kind < sizeof kinds / sizeof *kinds ? kinds[data->kind] : "use of";
    const char *type = data->type->name;
    uintptr_t alignment = (uintptr_t)1 << data->log_alignment;
    if (!a)
        report(&data->place, "%s null pointer of type %s", use, type);
    else if (a % alignment)
        report(&data->place, "%s misaligned address %#llx for type %s, which requires %llu byte "
               "alignment", use, a, type, alignment);
    else
        report(&data->place, "%s address %#llx with insufficient space for an object of type %s",
               use, a, type);
}

HANDLER(alignment_assumption, Place) {
    report(data, "assumption of %llu byte alignment for pointer %#llx failed", b, a);
}

HANDLER(pointer_overflow, Place) {
    if (!a)
        report(data, "applying %szero offset %llu to null pointer", b ? "non-" : "", b);
    else
        report(data, "pointer index expression with base %#llx overflowed to %#llx", a, b);
}

HANDLER(vla_bound_not_positive, Check) {
    report(&data->place, "variable length array bound evaluates to non-positive value %s",
           shown(data->type, a));
}

HANDLER(float_cast_overflow, Check) {
    report(&data->place, "%s is outside the range of representable values of type %s",
           shown(data->type, a), data->second->name);
}

HANDLER(load_invalid_value, Check) {
    report(&data->place, "load of value %s, which is not a valid value for type %s",
           shown(data->type, a), data->type->name);
}

HANDLER(implicit_conversion, Check) {
    report(&data->place, "implicit conversion from type %s of value %s to type %s changed the "
           "value to %s", data->type->name, shown(data->type, a), data->second->name,
           shown(data->second, b));
}

HANDLER(invalid_builtin, Builtin) {
    if (data->kind > 1) return report(&data->place, "assumption is violated during execution");
    report(&data->place, "passing zero to __builtin_%s(), which is not a valid argument",
           data->kind ? "clz" : "ctz");
}

HANDLER(function_type_mismatch, Check) {
    report(&data->place, "call to function %#llx through pointer to incorrect function type %s", a,
           data->type->name);
}

HANDLER(nonnull_arg, Argument) {
    report(&data->place, "null pointer passed as argument %d, which is declared to never be null",
           data->index);
}

HANDLER(nullability_arg, Argument) { __ubsan_handle_nonnull_arg(data, a, b, c); }

HANDLER(nonnull_return_v1, Place) {
    report((Place *)a, "null pointer returned from function declared to never return null");
}

HANDLER(nullability_return_v1, Place) { __ubsan_handle_nonnull_return_v1(data, a, b, c); }

HANDLER(local_out_of_bounds, void) { report(&(Place){0}, "access out of bounds"); }

void __ubsan_handle_builtin_unreachable(Place *place) {
    report(place, "execution reached an unreachable program point");
    __woa_ubsan_stop();
}

void __ubsan_handle_missing_return(Place *place) {
    report(place, "execution reached the end of a value-returning function without returning a value");
    __woa_ubsan_stop();
}
