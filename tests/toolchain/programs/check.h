#include <stdio.h>
#include <stdlib.h>

static int checks;
#define CHECK(condition) \
    ((condition) ? (void)checks++ : (printf("line %d: %s\n", __LINE__, #condition), exit(1)))
#define PASSED() (printf("passed %d\n", checks), 0)
