// The complex maths of ucrtbase.dll, where Wine has only stubs that end the program.
//
// The formulas are Kahan's ("Branch Cuts for Complex Elementary Functions"), and the results for
// zeros, infinities and NaNs are those of the C standard's annex G. Each float function rounds the
// double's result. On ARM64 a struct of two numbers is passed as Microsoft's _Dcomplex is.

#define EXPORT __declspec(dllexport)
#define INF __builtin_inf()
#define isinf __builtin_isinf
#define isnan __builtin_isnan
#define finite __builtin_isfinite
#define fabs __builtin_fabs
#define copysign __builtin_copysign
#define sqrt __builtin_sqrt

typedef struct { double x, y; } Complex;
typedef struct { float x, y; } Single;

double asinh(double), atan2(double, double), cos(double), cosh(double), exp(double);
double _hypot(double, double), log(double), log1p(double), sin(double), sinh(double), tan(double);

static const double PI = 3.141592653589793, LN2 = 0.6931471805599453, LN10 = 2.302585092994046;
// Past these, a square or an exponential overflows or vanishes.
static const double LARGE = 0x1p500, SMALL = 0x1p-500, LARGEST_EXPONENT = 709;

static Complex pair(double x, double y) { return (Complex){x, y}; }
static Complex times_i(Complex z) { return pair(-z.y, z.x); }
static Complex over_i(Complex z) { return pair(z.y, -z.x); }
static int is_large(Complex z) { return fabs(z.x) > LARGE || fabs(z.y) > LARGE; }

EXPORT Complex _Cbuild(double x, double y) { return pair(x, y); }
EXPORT Complex _Cmulcr(Complex z, double r) { return pair(z.x * r, z.y * r); }
EXPORT Complex _Cmulcc(Complex z, Complex w) {
    return pair(z.x * w.x - z.y * w.y, z.x * w.y + z.y * w.x);
}
EXPORT double creal(Complex z) { return z.x; }
EXPORT double cimag(Complex z) { return z.y; }
EXPORT double cabs(Complex z) { return _hypot(z.x, z.y); }
EXPORT double carg(Complex z) { return atan2(z.y, z.x); }
EXPORT double norm(Complex z) { return z.x * z.x + z.y * z.y; }
EXPORT Complex conj(Complex z) { return pair(z.x, -z.y); }
EXPORT Complex cproj(Complex z) { return isinf(z.x) || isinf(z.y) ? pair(INF, copysign(0, z.y)) : z; }

// factor * e^x * (cos y + i sin y), which may fit in a double although e^x does not.
static Complex rotated(double factor, double x, double y) {
    double first = exp(x > LARGEST_EXPONENT ? x / 2 : x), second = x > LARGEST_EXPONENT ? first : 1;
    return pair(first * factor * cos(y) * second, first * factor * sin(y) * second);
}

EXPORT Complex cexp(Complex z) {
    if (z.y == 0) return pair(exp(z.x), z.y);
    if (isinf(z.x) && !finite(z.y)) return z.x < 0 ? pair(0, 0) : pair(z.x, z.y - z.y);
    return rotated(1, z.x, z.y);
}

EXPORT Complex clog(Complex z) {
    double a = fabs(z.x) > fabs(z.y) ? z.x : z.y, b = fabs(z.x) > fabs(z.y) ? z.y : z.x;
    if (is_large(z)) return pair(log(cabs(_Cmulcr(z, 0.5))) + LN2, carg(z));
    if (fabs(a) < SMALL) return pair(log(cabs(_Cmulcr(z, 0x1p60))) - 60 * LN2, carg(z));
    double length = cabs(z);
    if (length > 0.7 && length < 1.4) return pair(log1p((a - 1) * (a + 1) + b * b) / 2, carg(z));
    return pair(log(length), carg(z));
}

EXPORT Complex clog10(Complex z) { return _Cmulcr(clog(z), 1 / LN10); }

EXPORT Complex cpow(Complex z, Complex w) {
    if (w.x == 0 && w.y == 0) return pair(1, 0);
    if (z.x == 0 && z.y == 0 && w.x > 0) return pair(0, 0);
    return cexp(_Cmulcc(w, clog(z)));
}

EXPORT Complex csqrt(Complex z) {
    if (z.x == 0 && z.y == 0) return pair(0, z.y);
    if (isinf(z.y)) return pair(INF, z.y);
    double scale = is_large(z) ? 0.5 : fabs(z.x) < SMALL && fabs(z.y) < SMALL ? 0x1p60 : 1;
    Complex scaled = _Cmulcr(z, scale * scale);
    double root = sqrt((fabs(scaled.x) + cabs(scaled)) / 2) / scale;
    if (isinf(z.x)) root = INF;
    double other = fabs(z.y) / (2 * root);
    return z.x >= 0 ? pair(root, copysign(other, z.y)) : pair(other, copysign(root, z.y));
}

EXPORT Complex ccosh(Complex z) {
    if (z.y == 0) return pair(cosh(z.x), copysign(0, z.x) * z.y);
    if (z.x == 0 && !finite(z.y)) return pair(z.y - z.y, 0);
    if (isinf(z.x) && !finite(z.y)) return pair(INF, z.y - z.y);
    if (fabs(z.x) > LARGEST_EXPONENT) return rotated(0.5, fabs(z.x), z.x < 0 ? -z.y : z.y);
    return pair(cosh(z.x) * cos(z.y), sinh(z.x) * sin(z.y));
}

EXPORT Complex csinh(Complex z) {
    if (z.y == 0) return pair(sinh(z.x), z.y);
    if ((z.x == 0 || isinf(z.x)) && !finite(z.y)) return pair(z.x, z.y - z.y);
    if (fabs(z.x) > LARGEST_EXPONENT) return _Cmulcr(ccosh(z), copysign(1, z.x));
    return pair(sinh(z.x) * cos(z.y), cosh(z.x) * sin(z.y));
}

EXPORT Complex ctanh(Complex z) {
    if (isnan(z.x)) return pair(z.x, z.y == 0 ? z.y : z.x);
    if (isinf(z.x) && !finite(z.y)) return pair(copysign(1, z.x), 0);
    if (!finite(z.y)) return pair(z.x == 0 ? z.x : z.y - z.y, z.y - z.y);
    if (fabs(z.x) > 22) {
        double decay = exp(-fabs(z.x));
        return pair(copysign(1, z.x), 4 * sin(z.y) * cos(z.y) * decay * decay);
    }
    double t = tan(z.y), secant2 = 1 + t * t, s = sinh(z.x), divisor = 1 + secant2 * s * s;
    return pair(secant2 * sqrt(1 + s * s) * s / divisor, t / divisor);
}

EXPORT Complex cacosh(Complex z) {
    if (z.x == 0 && isnan(z.y)) return pair(z.y, PI / 2);
    if (is_large(z)) return pair(clog(z).x + LN2, carg(z));
    Complex a = csqrt(pair(z.x - 1, z.y)), b = csqrt(pair(z.x + 1, z.y));
    return pair(asinh(a.x * b.x + a.y * b.y), 2 * atan2(a.y, b.x));
}

EXPORT Complex cacos(Complex z) {
    Complex w = cacosh(z);
    return pair(fabs(w.y), -copysign(w.x, z.y));
}

EXPORT Complex casinh(Complex z) {
    if (isnan(z.x) && z.y == 0) return z;
    if (is_large(z)) return pair(copysign(clog(z).x + LN2, z.x), atan2(z.y, fabs(z.x)));
    Complex a = csqrt(pair(1 + z.y, -z.x)), b = csqrt(pair(1 - z.y, z.x));
    return pair(asinh(a.x * b.y - b.x * a.y), atan2(z.y, a.x * b.x - a.y * b.y));
}

EXPORT Complex catanh(Complex z) {
    double a = fabs(z.x), b = fabs(z.y), real, imaginary;
    if (a == 0 && isnan(b)) return z;
    if (is_large(z) && !(isnan(a) && finite(b))) {
        double half = cabs(_Cmulcr(z, 0.5));
        real = isinf(half) ? 0 : a / 4 / half / half;
        imaginary = isnan(b) ? b : PI / 2;
    } else if (a == 1 && b < SMALL) {
        real = (LN2 - log(b)) / 2;
        imaginary = b == 0 ? 0 : PI / 4;
    } else {
        real = log1p(4 * a / ((1 - a) * (1 - a) + b * b)) / 4;
        imaginary = atan2(2 * b, (1 - a) * (1 + a) - b * b) / 2;
    }
    return pair(copysign(real, z.x), copysign(imaginary, z.y));
}

EXPORT Complex ccos(Complex z) { return ccosh(times_i(z)); }
EXPORT Complex csin(Complex z) { return over_i(csinh(times_i(z))); }
EXPORT Complex ctan(Complex z) { return over_i(ctanh(times_i(z))); }
EXPORT Complex casin(Complex z) { return over_i(casinh(times_i(z))); }
EXPORT Complex catan(Complex z) { return over_i(catanh(times_i(z))); }

// The forms for float, and for long double, which is double on Windows.

static Complex wide(Single z) { return pair(z.x, z.y); }
static Single narrow(Complex z) { return (Single){z.x, z.y}; }

#define TO_REAL(name)                                         \
    EXPORT float name##f(Single z) { return name(wide(z)); } \
    EXPORT double name##l(Complex z) { return name(z); }
#define TO_COMPLEX(name)                                               \
    EXPORT Single name##f(Single z) { return narrow(name(wide(z))); } \
    EXPORT Complex name##l(Complex z) { return name(z); }

TO_REAL(creal) TO_REAL(cimag) TO_REAL(cabs) TO_REAL(carg) TO_REAL(norm)
TO_COMPLEX(conj) TO_COMPLEX(cproj) TO_COMPLEX(csqrt)
TO_COMPLEX(cexp) TO_COMPLEX(clog) TO_COMPLEX(clog10)
TO_COMPLEX(ccos) TO_COMPLEX(ccosh) TO_COMPLEX(cacos) TO_COMPLEX(cacosh)
TO_COMPLEX(csin) TO_COMPLEX(csinh) TO_COMPLEX(casin) TO_COMPLEX(casinh)
TO_COMPLEX(ctan) TO_COMPLEX(ctanh) TO_COMPLEX(catan) TO_COMPLEX(catanh)

EXPORT Single cpowf(Single z, Single w) { return narrow(cpow(wide(z), wide(w))); }
EXPORT Single _FCbuild(float x, float y) { return (Single){x, y}; }
EXPORT Single _FCmulcr(Single z, float r) { return narrow(_Cmulcr(wide(z), r)); }
EXPORT Single _FCmulcc(Single z, Single w) { return narrow(_Cmulcc(wide(z), wide(w))); }
EXPORT Complex cpowl(Complex z, Complex w) { return cpow(z, w); }
EXPORT Complex _LCbuild(double x, double y) { return pair(x, y); }
EXPORT Complex _LCmulcr(Complex z, double r) { return _Cmulcr(z, r); }
EXPORT Complex _LCmulcc(Complex z, Complex w) { return _Cmulcc(z, w); }
