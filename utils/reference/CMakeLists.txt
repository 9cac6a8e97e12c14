add_executable(gpu-rdma-reference print-reference.cc)
target_link_libraries(gpu-rdma-reference PRIVATE ${libgpu-rdma})
add_executable(gpu-rdma-compute-times print-compute-times.cc)
target_link_libraries(gpu-rdma-compute-times PRIVATE ${libgpu-rdma})
