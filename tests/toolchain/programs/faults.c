/* Commits the fault that its argument names. With none it does the same things within bounds. */
#define _GNU_SOURCE
#include <limits.h>
#include <stdio.h>
#include <string.h>

static volatile int most = INT_MAX, step = 1;

__attribute__((noinline)) static void fill(volatile char *to, int count) {
    while (count--) to[count] = 'x';
}

__attribute__((noinline)) static void smash(int count) {
    char buffer[8];
    fill(buffer, count);
}

static void arithmetic(void) {
    int numbers[2] = {0}, after = 0;
    for (int twice = 0; twice < 2; twice++) after = most + step;
    after = step << (step + 40);
    after = (int)(1e30 * step);
    int *volatile misaligned = (int *)((char *)numbers + step);
    after = *misaligned;
    printf("went on %d\n", !after);
}

int main(int count, char **words) {
    const char *fault = count > 1 ? words[1] : "";
    char small[8] = "";
    smash(strcmp(fault, "smash") ? 8 : 24);
    memcpy(small, "0123456789abcdef", strcmp(fault, "memcpy") ? 7 * step : 9 * step);
    mempcpy(small, "0123456789abcdef", strcmp(fault, "mempcpy") ? 7 * step : 9 * step);
    strcpy(small, "0123456789" + (strcmp(fault, "strcpy") ? 4 * step : 2 * step));
    strcat(small, "0123456789" + (strcmp(fault, "strcat") ? 9 * step : 8 * step));
    if (!strcmp(fault, "arithmetic")) arithmetic();
    puts(small);
}
