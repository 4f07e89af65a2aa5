#include <winsock2.h>

int not_exported(int n) { return ntohs(htons(n)); }
int sum(int a, int b) { return not_exported(a + b); }
