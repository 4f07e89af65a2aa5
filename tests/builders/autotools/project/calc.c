#include <stdio.h>

#include "sum.h"

int main(void) { return puts(words()) < 0; }
