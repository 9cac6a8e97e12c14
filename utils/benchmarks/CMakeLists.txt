find_library(libpoint-to-point ns3-point-to-point REQUIRED)
add_executable(gpu-rdma-stock-baseline stock-baseline.cc)
target_link_libraries(
  gpu-rdma-stock-baseline PRIVATE ${libgpu-rdma} ${libinternet} ${libpoint-to-point}
)
add_custom_target(gpu-rdma-benchmarks DEPENDS gpu-rdma-stock-baseline)

find_package(benchmark QUIET)
if(benchmark_FOUND)
  add_executable(gpu-rdma-micro-benchmarks micro-benchmarks.cc)
  target_link_libraries(gpu-rdma-micro-benchmarks PRIVATE ${libgpu-rdma} benchmark::benchmark)
  add_dependencies(gpu-rdma-benchmarks gpu-rdma-micro-benchmarks)
endif()
