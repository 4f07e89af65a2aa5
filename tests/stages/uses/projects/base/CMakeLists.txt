cmake_minimum_required(VERSION 3.20)
project(base C)
add_library(base SHARED base.c)
add_library(base_static STATIC base.c)
# As many projects do, it writes the prefix into what it installs.
target_include_directories(base INTERFACE $<INSTALL_INTERFACE:${CMAKE_INSTALL_PREFIX}/include>)
install(TARGETS base base_static EXPORT base)
install(EXPORT base FILE base-config.cmake DESTINATION ${CMAKE_INSTALL_PREFIX}/lib/cmake/base)
install(FILES base.h DESTINATION include)
