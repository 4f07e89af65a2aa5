add_library(sum SHARED sum.c)
target_include_directories(sum PUBLIC .)
install(TARGETS sum)
install(FILES sum.h DESTINATION include)
