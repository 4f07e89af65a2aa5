cmake_minimum_required(VERSION 3.20)
project(answers C CXX RC)
enable_testing()

find_path(HOST_HEADER linux/version.h)
find_library(OWN_LIBRARY own)
message(STATUS "Found: ${HOST_HEADER} ${OWN_LIBRARY}")

add_library(answer SHARED lib/answer.c)
add_library(twice STATIC twice.c)
add_executable(passes passes.cc app.rc)
target_link_libraries(passes answer twice)
add_executable(fails fails.c)
add_test(NAME passes COMMAND passes)
add_test(NAME fails COMMAND fails)

# CMake itself gives these no emulator.
add_test(by_name passes)
add_subdirectory(lib)
