// Prints its further arguments, a line each, and ends in the way that the first one names.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int main(int count, char **words) {
  const char *way = words[1];
  for (int n = 2; n < count; n++) puts(words[n]);
  fflush(stdout);
  if (!strcmp(way, "fault")) *(volatile int *)8 = 0;
  if (!strcmp(way, "trap")) __builtin_trap();
  if (!strcmp(way, "abort")) abort();
  while (!strcmp(way, "hang")) sleep(1);
  return atoi(way);
}
