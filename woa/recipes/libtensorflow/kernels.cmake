# Sets `kernels` to the core kernels of the build for phones, and those that networks need.
bazel_sources(kernels "/c/kernels/|/image/|example_parsing|sparse_concat"
  //tensorflow/core/kernels:portable_core_ops)

set(names
  # Functions and control flow
  control_flow_ops functional_ops logging_ops partitioned_function_ops
  # Variables and optimisers
  resource_variable_ops resource_variable_util scatter_functor training_op_helpers training_ops
  # Checkpoints
  checkpoint_callback_manager regex_full_match_op restore_op save_op save_restore_tensor
  save_restore_v2_ops string_join_op
  # Convolution and pooling
  avgpooling_op conv_grad_filter_ops conv_grad_filter_ops_launcher conv_grad_input_ops
  conv_grad_input_ops_float conv_grad_shape_utils conv_ops conv_ops_float deep_conv2d
  depthwise_conv_grad_op depthwise_conv_op fused_batch_norm_op maxpooling_op
  # Dilation, upsampling and embeddings
  batchtospace_op image/resize_bilinear_op image/resize_nearest_neighbor_op
  segment_reduction_ops_impl_1 segment_reduction_ops_impl_3 spacetobatch_functor spacetobatch_op
  unique_op
  # Activations and losses
  cwise_op_leakyrelu l2loss_op relu_op softplus_op softsign_op sparse_xent_op xent_op
  # Arithmetic
  cwise_op_abs cwise_op_add_* cwise_op_cos cwise_op_div cwise_op_erf cwise_op_exp cwise_op_floor
  cwise_op_floor_div cwise_op_floor_mod cwise_op_log cwise_op_log1p cwise_op_maximum
  cwise_op_minimum cwise_op_mul_* cwise_op_neg_* cwise_op_pow cwise_op_reciprocal cwise_op_rsqrt
  cwise_op_sigmoid cwise_op_sign cwise_op_sqrt cwise_op_square cwise_op_squared_difference
  cwise_op_sub cwise_op_tanh
  # Comparison and logic
  cwise_op_equal_to_* cwise_op_greater cwise_op_greater_equal cwise_op_less cwise_op_less_equal
  cwise_op_isfinite cwise_op_logical_* cwise_op_not_equal_to_* cwise_op_select
  # Reductions
  argmax_op reduction_ops_all reduction_ops_any reduction_ops_common reduction_ops_max
  reduction_ops_mean reduction_ops_min reduction_ops_prod reduction_ops_sum
  # Shapes, which gradients need too
  bcast_ops broadcast_to_op dynamic_stitch_op inplace_ops pad_op tile_functor_cpu_float
  tile_functor_cpu_int32 tile_functor_cpu_int64 tile_functor_cpu_bool tile_functor_cpu_tstring
  tile_ops tile_ops_cpu_impl_* transpose_functor_cpu transpose_op
  # Random numbers
  random_op random_poisson_op stateless_random_ops stateless_random_ops_v2)
separate_arguments(more NATIVE_COMMAND "${MORE_KERNELS}")

foreach(name IN LISTS names more)
  file(GLOB files "${TF}/core/kernels/${name}.cc")
  list(FILTER files EXCLUDE REGEX "(_test|[.]cu)[.]cc$")
  if(NOT files)
    message(FATAL_ERROR "There is no kernel file ${name}.cc in ${TF}/core/kernels. "
      "Give the name of a file there, without .cc.")
  endif()
  list(APPEND kernels ${files})
endforeach()
list(REMOVE_DUPLICATES kernels)
