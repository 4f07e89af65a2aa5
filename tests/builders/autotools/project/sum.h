int sum(int a, int b);
const char *words(void);
