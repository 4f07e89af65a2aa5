# The libraries that TensorFlow needs, from the recipe's further sources.
function(add_source name)
  string(TOUPPER ${name} key)
  add_subdirectory("${FETCHCONTENT_SOURCE_DIR_${key}}" ${name} EXCLUDE_FROM_ALL)
endfunction()

set(CMAKE_POLICY_DEFAULT_CMP0077 NEW)
set(CMAKE_POLICY_VERSION_MINIMUM 3.5)
set(ABSL_PROPAGATE_CXX_STD ON)
set(BUILD_TESTING OFF)
set(NSYNC_ENABLE_TESTS OFF)
set(protobuf_BUILD_TESTS OFF)
set(protobuf_INSTALL OFF)
set(protobuf_WITH_ZLIB OFF)
add_source(abseil)
add_source(double-conversion)
add_source(nsync)
add_source(protobuf)
add_source(re2)

add_library(farmhash STATIC "${FETCHCONTENT_SOURCE_DIR_FARMHASH}/src/farmhash.cc")
target_include_directories(farmhash PUBLIC "${FETCHCONTENT_SOURCE_DIR_FARMHASH}/src")

add_library(dependencies INTERFACE)
target_include_directories(dependencies INTERFACE
  "${FETCHCONTENT_SOURCE_DIR_EIGEN}"
  "${FETCHCONTENT_SOURCE_DIR_ML_DTYPES}/ml_dtypes"
  "${FETCHCONTENT_SOURCE_DIR_NSYNC}/public")
target_link_libraries(dependencies INTERFACE
  absl::btree absl::check absl::cord absl::flat_hash_map absl::flat_hash_set absl::log
  absl::statusor absl::synchronization absl::time
  double-conversion farmhash nsync_cpp re2)

# The precompiled headers in this build only save time.
set(STANDARD_HEADERS <algorithm> <atomic> <functional> <map> <memory> <mutex> <set> <sstream>
  <string> <unordered_map> <unordered_set> <vector>)
target_precompile_headers(libprotobuf PRIVATE ${STANDARD_HEADERS})
target_precompile_headers(libprotoc PRIVATE ${STANDARD_HEADERS} <google/protobuf/descriptor.pb.h>)
# protoc runs once, and is not shipped.
target_compile_options(libprotoc PRIVATE -O0 -g0)
