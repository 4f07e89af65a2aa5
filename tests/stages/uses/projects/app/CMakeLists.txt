cmake_minimum_required(VERSION 3.20)
project(app C)
enable_testing()

find_package(PkgConfig REQUIRED)
pkg_check_modules(hosts_package libcrypt)
find_path(hosts_header gnu/libc-version.h PATHS /usr/include/x86_64-linux-gnu)
find_path(hosts_other_header features.h)
if(hosts_package_FOUND OR hosts_header OR hosts_other_header)
  message(FATAL_ERROR "found a library of the host")
endif()

pkg_check_modules(middle REQUIRED IMPORTED_TARGET middle)
find_package(base CONFIG REQUIRED)
add_executable(app app.c)
target_link_libraries(app PkgConfig::middle)
install(TARGETS app)

add_executable(by_name app.c)
target_include_directories(by_name PRIVATE ${middle_INCLUDE_DIRS})
target_link_libraries(by_name -lmiddle)

add_test(NAME direct COMMAND app)
add_test(NAME "from a script" COMMAND ${CMAKE_COMMAND} -DAPP=$<TARGET_FILE:app>
  -P ${CMAKE_SOURCE_DIR}/check.cmake)
