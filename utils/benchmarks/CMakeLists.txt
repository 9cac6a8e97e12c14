find_library(libpoint-to-point ns3-point-to-point REQUIRED)
add_executable(gpu-rdma-stock-baseline stock-baseline.cc)
target_link_libraries(
  gpu-rdma-stock-baseline PRIVATE ${libgpu-rdma} ${libinternet} ${libpoint-to-point}
)
