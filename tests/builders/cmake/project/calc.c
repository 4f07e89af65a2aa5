#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "sum.h"

#ifndef SIGN
#define SIGN 0
#endif

int main(int argc, char **argv) {
    const char *verb = argc > 1 ? argv[1] : "";
    if (!strcmp(verb, "show")) printf("1 + 2 = %d\n", sum(1, 2));
    if (!strcmp(verb, "sign")) printf("%d\n", SIGN);
    if (!strcmp(verb, "crash")) *(volatile int *)8 = 1;
    if (!strcmp(verb, "skip")) return 77;
    for (volatile int forever = !strcmp(verb, "hang"); forever;) {}
    if (!strcmp(verb, "expect") && sum(1, 2) != atoi(argv[2])) {
        printf("error: 1 + 2 is not %s\n", argv[2]);
        return 1;
    }
    return 0;
}
