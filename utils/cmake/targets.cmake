# The targets of a stand-alone build. A user's project gets only the library.

# Each header gets its flat name under ns3/, as in ns-3's build.
set(stubs ${PROJECT_BINARY_DIR}/include)
foreach(header ${gpu_rdma_headers} ${gpu_rdma_private_headers})
  get_filename_component(name ${header} NAME)
  file(CONFIGURE OUTPUT ${stubs}/ns3/${name} CONTENT "#include \"${PROJECT_SOURCE_DIR}/${header}\"\n")
endforeach()
list(TRANSFORM gpu_rdma_headers REPLACE ".*/(.*)" "#include \"ns3/\\1\"\n" OUTPUT_VARIABLE includes)
string(CONCAT includes ${includes})
file(CONFIGURE OUTPUT ${stubs}/ns3/gpu-rdma-module.h CONTENT "${includes}")

# Shared, because a static library would lose the classes that are used only by name.
add_library(${libgpu-rdma} SHARED ${gpu_rdma_sources})
add_library(gpu-rdma::gpu-rdma ALIAS ${libgpu-rdma})
target_include_directories(${libgpu-rdma} PUBLIC $<BUILD_INTERFACE:${stubs}>)
target_include_directories(${libgpu-rdma} SYSTEM PUBLIC ${NS3_INCLUDE_DIR})
target_link_libraries(
  ${libgpu-rdma}
  INTERFACE ${libapplications} ${libflow-monitor}
  PUBLIC ${libinternet} ${libtraffic-control} ${libnetwork} ${libcore}
  PRIVATE ${gpu_rdma_links})
target_compile_features(${libgpu-rdma} PUBLIC cxx_std_17)
# ns-3's headers keep state in inline functions. A program that hides its symbols gets a second copy,
# which silently sets the time resolution back to nanoseconds.
target_compile_options(
  ${libgpu-rdma}
  INTERFACE $<$<BOOL:$<TARGET_PROPERTY:CXX_VISIBILITY_PRESET>>:-fvisibility=default>)
target_link_options(${libgpu-rdma} PRIVATE -Wl,-Bsymbolic-functions)
gpu_rdma_compile_by_folder(${libgpu-rdma})

if(NOT gpu_rdma_top_level)
  # As with an installed copy, the user's warnings are not for our code, and the library exports
  # its symbols, of which it marks none, whatever the user's project hides.
  target_include_directories(${libgpu-rdma} SYSTEM INTERFACE ${stubs})
  target_compile_options(${libgpu-rdma} PRIVATE -w -fvisibility=default)
  return()
endif()

add_subdirectory(examples)
# Only our own program: a library must not choose the allocator of its users.
find_library(GPU_RDMA_JEMALLOC jemalloc)
if(GPU_RDMA_JEMALLOC AND NOT GPU_RDMA_SANITIZE AND NOT GPU_RDMA_SANITIZE_THREADS)
  target_sources(gpu-rdma-sim PRIVATE utils/cmake/jemalloc-options.cc)
  target_link_libraries(gpu-rdma-sim PRIVATE -Wl,--no-as-needed ${GPU_RDMA_JEMALLOC})
endif()
include(utils/cmake/package.cmake)
add_subdirectory(utils/reference EXCLUDE_FROM_ALL)
add_subdirectory(utils/benchmarks EXCLUDE_FROM_ALL)
if(GPU_RDMA_TESTS)
  add_subdirectory(test)
  if(NOT GPU_RDMA_SANITIZE AND NOT GPU_RDMA_SANITIZE_THREADS)
    add_dependencies(gpu-rdma-suites gpu-rdma-benchmarks gpu-rdma-reference gpu-rdma-compute-times)
  endif()
endif()
