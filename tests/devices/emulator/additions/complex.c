// Prints what the C library's complex functions give for a grid of numbers: ucrtbase's or glibc's.
#include <math.h>
#include <stdio.h>
#include <string.h>
#ifdef _WIN32
#include <windows.h>
#define FIND(name) GetProcAddress(GetModuleHandleA("ucrtbase.dll"), name)
#else
#include <dlfcn.h>
#define FIND(name) dlsym(dlopen("libm.so.6", RTLD_NOW), name)
#endif

typedef struct { double x, y; } Double;
typedef struct { float x, y; } Single;

static const double sizes[] = {0, 1e-310, 1e-200, 1e-9, 0.3, 0.9, 1, 2.5, 30, 710, 1e40, 1.7e308,
                               INFINITY, NAN};
enum { COUNT = 2 * sizeof sizes / sizeof *sizes };

int main(int count, char **names) {
    static double row[4];
    FILE *out = fopen(names[1], "wb");
    for (int n = 2; n < count; n++)
        for (int i = 0; i < COUNT * COUNT; i++) {
            const char *name = names[n];
            void *function = FIND(name);
            int a = i / COUNT, b = i % COUNT;
            Double z = {copysign(sizes[a / 2], a % 2 - 0.5), copysign(sizes[b / 2], b % 2 - 0.5)}, w;
            if (name[strlen(name) - 1] == 'f') {
                Single result = ((Single(*)(Single, Single))function)((Single){z.x, z.y}, (Single){1.5, -0.5});
                w = (Double){result.x, result.y};
                z = (Double){(float)z.x, (float)z.y};
            } else {
                w = ((Double(*)(Double, Double))function)(z, (Double){1.5, -0.5});
            }
            row[0] = z.x, row[1] = z.y, row[2] = w.x, row[3] = w.y;
            fwrite(row, sizeof row, 1, out);
        }
    return fclose(out);
}
