# TensorFlow's C library, from the files that its own build takes for phones.
cmake_minimum_required(VERSION 3.21)
project(libtensorflow C CXX)

set(TENSORFLOW "" CACHE PATH "TensorFlow's tree")
set(MORE_KERNELS "" CACHE STRING "Further files of core/kernels, with spaces between them")
set(TF "${TENSORFLOW}/tensorflow")
set(GENERATED "${CMAKE_BINARY_DIR}/generated")

set(CMAKE_CXX_STANDARD 17)
# Upstream builds with -O2. Line tables are enough for a backtrace, and far smaller.
add_compile_options($<$<NOT:$<CONFIG:Debug>>:-O2> -g1 -w)
add_compile_definitions(NOMINMAX NOGDI WIN32_LEAN_AND_MEAN _USE_MATH_DEFINES)

# Sets `out` to the files of some Bazel targets, but for those that match `left_out`.
function(bazel_sources out left_out)
  execute_process(
    COMMAND "${PYTHON}" -I "${CMAKE_CURRENT_SOURCE_DIR}/filegroups.py" "${TENSORFLOW}" ${ARGN}
    OUTPUT_VARIABLE files OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  string(REPLACE "\n" ";" files "${files}")
  list(FILTER files EXCLUDE REGEX "${left_out}")
  list(TRANSFORM files PREPEND "${TENSORFLOW}/")
  set(${out} ${files} PARENT_SCOPE)
endfunction()

include(dependencies.cmake)
include(protos.cmake)

# What all of TensorFlow's files are compiled with.
add_library(settings INTERFACE)
target_compile_definitions(settings INTERFACE
  IS_MOBILE_PLATFORM SUPPORT_SELECTIVE_REGISTRATION TF_COMPILE_LIBRARY TENSORFLOW_MONOLITHIC_BUILD
  EIGEN_MPL2_ONLY EIGEN_NEON_GEBP_NR=4 EIGEN_USE_THREADS TENSORFLOW_USE_EIGEN_THREADPOOL)
target_compile_options(settings INTERFACE -fno-exceptions -Wno-invalid-specialization -Wno-narrowing)
target_include_directories(settings INTERFACE "${TENSORFLOW}")
target_link_libraries(settings INTERFACE dependencies protos)

file(READ "${TF}/core/framework/registration/options.h.tpl" options)
string(REGEX REPLACE "\n#define_option ([A-Z0-9_]+)" "\n#define TF_OPTION_\\1() 0" options "${options}")
file(CONFIGURE OUTPUT "${GENERATED}/tensorflow/core/framework/registration/options.h" CONTENT "${options}")

# The layer over the operating system. Phones have POSIX's in place of Windows'.
bazel_sources(platform "/default/(env|load_library|port|posix_file_system|subprocess)[.]cc"
  //tensorflow/tsl/platform:mobile_srcs_no_runtime
  //tensorflow/tsl/platform:mobile_srcs_only_runtime
  //tensorflow/tsl/platform/default:mobile_srcs_only_runtime
  //tensorflow/tsl/platform/default:logging
  //tensorflow/tsl/platform/default:mutex
  //tensorflow/tsl/platform/default:resource
  //tensorflow/tsl/platform/default:tracing)
file(GLOB windows "${TF}/tsl/platform/windows/*.cc")
list(FILTER windows EXCLUDE REGEX "/(net|stacktrace_handler)[.]cc$")
add_library(platform STATIC ${platform} ${windows})
target_link_libraries(platform PUBLIC settings dbghelp shlwapi ws2_32)
target_precompile_headers(platform PRIVATE ${STANDARD_HEADERS} <absl/status/status.h>)

# No kernel here reads compressed records, so their readers and zlib stay out.
bazel_sources(runtime "/tsl/platform/|_test_util|/io/(record_reader|zlib_|snappy)"
  //tensorflow/core:mobile_srcs
  //tensorflow/tsl/framework:device_type
  //tensorflow/tsl/util:stats_calculator_portable
  //tensorflow/cc/saved_model:loader_lite_impl
  //tensorflow/cc/saved_model:loader_util
  //tensorflow/cc/saved_model:reader
  //tensorflow/cc/saved_model:util
  //tensorflow/cc/saved_model:metrics_impl)
bazel_sources(ops "/c/kernels/" //tensorflow/core/ops:portable_op_registrations_and_gradients)
include(kernels.cmake)
text_functions(text attr_value resource_handle tensor tensor_shape types)

# Objects, since ops and kernels register themselves, and a linker would drop them from an archive.
add_library(runtime OBJECT ${runtime} ${ops} ${text})
add_library(kernels OBJECT ${kernels})
# Only the kernels take few types. The runtime must know them all, or it gives wrong sizes.
target_compile_definitions(kernels PRIVATE __ANDROID_TYPES_FULL__)
foreach(part runtime kernels)
  target_link_libraries(${part} PUBLIC platform)
  target_precompile_headers(${part} PRIVATE
    <tensorflow/core/framework/common_shape_fns.h>
    <tensorflow/core/framework/function.h>
    <tensorflow/core/framework/op_kernel.h>
    <tensorflow/core/framework/register_types.h>
    <tensorflow/core/framework/resource_mgr.h>
    <tensorflow/core/graph/graph.h>)
endforeach()

add_library(tensorflow SHARED)
target_link_libraries(tensorflow PRIVATE runtime kernels)
set_target_properties(tensorflow PROPERTIES PREFIX "")

include(tests.cmake)
