SUBDIRS = . tests
lib_LTLIBRARIES = libsum.la libwords.la libplain.la
include_HEADERS = sum.h

# libtool needs nm to choose the exports, and objdump to accept ws2_32.
libsum_la_SOURCES = sum.c
libsum_la_LDFLAGS = -no-undefined -export-symbols-regex '^sum'
libsum_la_LIBADD = -lws2_32

libwords_la_SOURCES = words.cc
libwords_la_LDFLAGS = -no-undefined
libwords_la_LIBADD = libsum.la

# Without -no-undefined, libtool makes no DLL.
libplain_la_SOURCES = sum.c

bin_PROGRAMS = calc
calc_SOURCES = calc.c
calc_LDADD = libwords.la libsum.la
