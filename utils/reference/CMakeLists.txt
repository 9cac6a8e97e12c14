add_executable(gpu-rdma-reference print-reference.cc)
target_link_libraries(gpu-rdma-reference PRIVATE ${libgpu-rdma})
