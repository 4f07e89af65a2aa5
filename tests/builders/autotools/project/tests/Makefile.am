AM_CPPFLAGS = -I$(top_srcdir)
LDADD = ../libsum.la
check_PROGRAMS = compares
TESTS = compares prints.sh skips.sh known.sh
XFAIL_TESTS = known.sh
