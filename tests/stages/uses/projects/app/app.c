#include <middle.h>
#include <stdio.h>

int main(void) { printf("%d", middle()); }
