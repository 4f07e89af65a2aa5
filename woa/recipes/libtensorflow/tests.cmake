# Some of TensorFlow's own tests, linked from the very objects that the DLL is made of.
set(BENCHMARK_ENABLE_TESTING OFF)
set(BENCHMARK_ENABLE_WERROR OFF)
add_source(benchmark)
add_source(googletest)
enable_testing()

add_library(test_support STATIC
  "${TF}/c/experimental/filesystem/modular_filesystem.cc"
  "${TF}/c/experimental/filesystem/modular_filesystem_registration.cc"
  "${TF}/core/common_runtime/function_testlib.cc"
  "${TF}/core/common_runtime/kernel_benchmark_testlib.cc"
  "${TF}/core/framework/fake_input.cc"
  "${TF}/core/framework/function_testlib.cc"
  "${TF}/core/framework/tensor_testutil.cc"
  "${TF}/core/graph/testlib.cc"
  "${TF}/core/kernels/ops_testutil.cc"
  "${TF}/tsl/platform/status_matchers.cc"
  "${TF}/tsl/platform/test.cc"
  "${TF}/tsl/platform/windows/net.cc"
  "${TF}/tsl/platform/windows/stacktrace_handler.cc"
  "${TF}/tsl/util/command_line_flags.cc")
target_link_libraries(test_support PUBLIC platform benchmark gmock)
target_precompile_headers(test_support REUSE_FROM runtime)
add_custom_target(tests)

# Adds the test in `file`. The patterns in LEFT_OUT name cases that it does not run.
function(tensorflow_test file)
  cmake_parse_arguments(PARSE_ARGV 1 TEST "" "" "LEFT_OUT;ARGUMENTS")
  cmake_path(GET file STEM name)
  add_executable(${name} "${TF}/${file}")
  target_link_libraries(${name} runtime kernels test_support gtest_main)
  target_precompile_headers(${name} REUSE_FROM runtime)
  add_dependencies(tests ${name})
  list(JOIN TEST_LEFT_OUT : left_out)
  set(folder "${CMAKE_BINARY_DIR}/scratch/${name}")
  file(MAKE_DIRECTORY "${folder}")
  add_test(NAME ${name} COMMAND ${name} --gtest_filter=-${left_out} ${TEST_ARGUMENTS}
    WORKING_DIRECTORY "${folder}")
endfunction()

tensorflow_test(c/experimental/filesystem/modular_filesystem_test.cc ARGUMENTS --scheme= LEFT_OUT
  # These expect the error codes of POSIX,
  *PathIsInvalid* *ExistingDir/* *SourceIsDirectory/* *TargetIsDirectory/* *WhichIsDirectory/*
  *DirectoryWhichIsFile/* *DirectoryNotEmpty/* *AllFailureModes/* *FileSizeDirectory/*
  *ChildrenOfFile/*
  # its paths,
  *TranslateName/* *MatchingPaths/* *LiteralMatch/*
  # or that a folder with an open file can be deleted.
  *RecursivelyNotEmpty/*)
# The first puts a drive in a URI as its host, and the second deletes an open file.
tensorflow_test(core/platform/env_test.cc LEFT_OUT *.LocalFileSystem *.LocalTempFilename)
tensorflow_test(core/platform/file_system_test.cc)
tensorflow_test(core/framework/tensor_test.cc)
tensorflow_test(core/framework/op_kernel_test.cc)
# That case reads files of the tree, which it finds through Bazel.
tensorflow_test(core/util/tensor_bundle/tensor_bundle_test.cc LEFT_OUT *.StringTensorsOldFormat)
tensorflow_test(core/common_runtime/direct_session_test.cc LEFT_OUT
  # These need kernels that are not in.
  *.RunHandleTest* *.TimeoutSession *CollectiveTest.*
  # These ask dbghelp for a backtrace, and Wine's crashes on this program.
  *.SessionSyncRun*)
tensorflow_test(core/kernels/fused_batch_norm_op_test.cc)
