# The end of the toolchain file for a Python extension. The WOA_ variables are set before it.

list(PREPEND CMAKE_MODULE_PATH "${CMAKE_CURRENT_LIST_DIR}")
list(APPEND CMAKE_PREFIX_PATH ${WOA_PREFIXES})
# The work folder has the source and the build's requirements, such as pybind11's CMake files.
list(APPEND CMAKE_FIND_ROOT_PATH ${WOA_PREFIXES} "${WOA_WORK}")

add_compile_options(${WOA_COMPILE_OPTIONS})
add_link_options(${WOA_LINK_OPTIONS} $<$<CONFIG:Release,MinSizeRel>:-s>)

# pybind11's own search would describe the Python that runs the build.
set(PYBIND11_FINDPYTHON ON CACHE BOOL "")
