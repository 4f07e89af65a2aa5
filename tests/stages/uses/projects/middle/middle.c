#include <base.h>

int middle(void) { return 10 * base(); }
