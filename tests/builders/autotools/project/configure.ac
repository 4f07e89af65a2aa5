AC_INIT([calc], [1.0])
AC_CONFIG_AUX_DIR([aux-files])
AM_INIT_AUTOMAKE([foreign])
AC_PROG_CC
AC_PROG_CXX
LT_INIT([win32-dll])
AC_ARG_WITH([expected], [], [], [with_expected=4])
AC_DEFINE_UNQUOTED([EXPECTED], [$with_expected])
AC_CONFIG_FILES([Makefile tests/Makefile])
AC_OUTPUT
