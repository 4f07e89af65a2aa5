SUBDIRS = . tests
lib_LTLIBRARIES = libsum.la libwords.la
include_HEADERS = sum.h

# libtool needs nm to choose the exports, and objdump to accept ws2_32.
libsum_la_SOURCES = sum.c
libsum_la_LDFLAGS = -no-undefined -export-symbols-regex '^sum'
libsum_la_LIBADD = -lws2_32

libwords_la_SOURCES = words.cc
libwords_la_LDFLAGS = -no-undefined
libwords_la_LIBADD = libsum.la

bin_PROGRAMS = calc
calc_SOURCES = calc.c
calc_LDADD = libwords.la libsum.la
