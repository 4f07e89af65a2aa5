# The code that is generated from .proto files. Both generators run on the device.
file(GLOB protos RELATIVE "${TENSORFLOW}"
  "${TF}/core/example/*.proto"
  "${TF}/core/framework/*.proto"
  "${TF}/core/grappler/costs/*.proto"
  "${TF}/core/lib/core/*.proto"
  "${TF}/core/profiler/protobuf/xplane.proto"
  "${TF}/core/protobuf/*.proto"
  "${TF}/core/util/*.proto"
  "${TF}/core/util/quantization/*.proto"
  "${TF}/tsl/profiler/protobuf/profiler_options.proto"
  "${TF}/tsl/profiler/protobuf/xplane.proto"
  "${TF}/tsl/protobuf/*.proto")
list(FILTER protos EXCLUDE REGEX "autotuning|eager_service|master|replay_log|_test[.]|worker")
list(TRANSFORM protos REPLACE "(.*)[.]proto" "${GENERATED}/\\1.pb.cc" OUTPUT_VARIABLE sources)
list(TRANSFORM sources REPLACE "[.]cc$" ".h" OUTPUT_VARIABLE headers)
list(TRANSFORM protos PREPEND "${GENERATED}/" OUTPUT_VARIABLE inputs)

# The generators work on copies in one folder, which is all that a remote device needs.
foreach(file IN LISTS protos ITEMS tensorflow/tools/proto_text/placeholder.txt)
  configure_file("${TENSORFLOW}/${file}" "${GENERATED}/${file}" COPYONLY)
endforeach()
foreach(name any duration wrappers)
  configure_file("${FETCHCONTENT_SOURCE_DIR_PROTOBUF}/src/google/protobuf/${name}.proto"
    "${GENERATED}/imports/google/protobuf/${name}.proto" COPYONLY)
endforeach()

# protoc takes a path that starts with a slash for no path of Windows, so these are relative.
add_custom_command(OUTPUT ${sources} ${headers}
  COMMAND protoc -I . -I imports --cpp_out . ${protos}
  WORKING_DIRECTORY "${GENERATED}" DEPENDS protoc ${inputs} COMMENT "Running protoc" VERBATIM)
add_library(protos STATIC ${sources})
target_include_directories(protos PUBLIC "${GENERATED}")
target_link_libraries(protos PUBLIC libprotobuf)
target_precompile_headers(protos PRIVATE
  <google/protobuf/generated_message_reflection.h>
  <google/protobuf/map_field_inl.h>
  <google/protobuf/wire_format.h>)

# Sets `out` to the sources of TensorFlow's own text format for some protos of core/framework.
function(text_functions out)
  set(tool "${TF}/tools/proto_text")
  add_executable(proto_text
    "${tool}/gen_proto_text_functions.cc" "${tool}/gen_proto_text_functions_lib.cc")
  target_link_libraries(proto_text platform)

  set(folder tensorflow/core/framework/)
  list(TRANSFORM ARGN REPLACE ".+" "${folder}\\0.proto" OUTPUT_VARIABLE names)
  list(TRANSFORM ARGN REPLACE ".+" "${GENERATED}/${folder}\\0.pb_text.cc" OUTPUT_VARIABLE sources)
  list(TRANSFORM sources REPLACE "[.]cc$" ".h" OUTPUT_VARIABLE headers)
  list(TRANSFORM sources REPLACE "[.]cc$" "-impl.h" OUTPUT_VARIABLE inner_headers)
  add_custom_command(OUTPUT ${sources} ${headers} ${inner_headers}
    COMMAND proto_text ${folder} ${folder} ${names} tensorflow/tools/proto_text/placeholder.txt
    WORKING_DIRECTORY "${GENERATED}" DEPENDS proto_text ${inputs} COMMENT "Running proto_text"
    VERBATIM)
  set(${out} ${sources} PARENT_SCOPE)
endfunction()
