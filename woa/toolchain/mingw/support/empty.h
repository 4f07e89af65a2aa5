/* The source of crtbegin.o and crtend.o, which have nothing to do on Windows. */
