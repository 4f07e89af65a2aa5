#include <stdio.h>

#include "sum.h"

int main(void) {
  if (sum(1, 2) == EXPECTED) return 0;
  printf("error: 1 + 2 is not %d\n", EXPECTED);
  return 1;
}
