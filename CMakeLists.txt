# Builds as contrib/gpu-rdma in an ns-3 tree, or stand-alone against an installed ns-3: at the top
# level or as a part of a user's project.
if(COMMAND build_lib AND NS3_VER)
  set(gpu_rdma_in_tree ON)
else()
  set(gpu_rdma_in_tree OFF)
  cmake_minimum_required(VERSION 3.18)
  project(gpu-rdma LANGUAGES CXX)
  include(utils/cmake/stand-alone.cmake)
endif()

file(STRINGS model/base/rdma-version.h gpu_rdma_version REGEX "VERSION = ")
string(REGEX MATCH "[0-9.]+" gpu_rdma_version "${gpu_rdma_version}")

find_path(GPU_RDMA_BOOST_DIR boost/json/src.hpp HINTS ${Boost_INCLUDE_DIRS})
if(NOT GPU_RDMA_BOOST_DIR)
  set(severity FATAL_ERROR)
  if(gpu_rdma_in_tree)
    set(severity WARNING)
  endif()
  message(${severity} "gpu-rdma needs the headers of Boost 1.81 or later (Debian 12: libboost1.81-dev)")
  return()
endif()
include_directories(SYSTEM ${GPU_RDMA_BOOST_DIR})

# Relative paths, because ns-3 makes each header's stub from them. The model comes first, so that the
# linker keeps its copies of inline functions, which may be the only optimised ones.
set(here ${CMAKE_CURRENT_SOURCE_DIR})
file(GLOB_RECURSE gpu_rdma_sources CONFIGURE_DEPENDS RELATIVE ${here} model/*.cc)
file(GLOB_RECURSE gpu_rdma_helper_sources CONFIGURE_DEPENDS RELATIVE ${here} helper/*.cc)
list(APPEND gpu_rdma_sources ${gpu_rdma_helper_sources})
file(GLOB_RECURSE gpu_rdma_private_headers CONFIGURE_DEPENDS RELATIVE ${here} model/*.h helper/*.h)
file(GLOB gpu_rdma_suites CONFIGURE_DEPENDS RELATIVE ${here} test/rdma-*.cc)

# The manual's list says which headers are installed.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS doc/public-headers.txt)
file(STRINGS doc/public-headers.txt gpu_rdma_headers REGEX "^(model|helper)/")
list(TRANSFORM gpu_rdma_headers REPLACE " .*" "")
list(REMOVE_ITEM gpu_rdma_private_headers ${gpu_rdma_headers})

set_source_files_properties(
  helper/output/rdma-result-writers.cc
  PROPERTIES COMPILE_DEFINITIONS "GPU_RDMA_NS3_VERSION=\"${NS3_VER}\""
)

include(utils/cmake/report-assets.cmake)
list(APPEND gpu_rdma_sources ${gpu_rdma_assets})

# Chakra traces need protobuf. The schema is compiled now, so that linting needs no build.
find_package(Protobuf QUIET)
set(gpu_rdma_links)
if(Protobuf_FOUND AND Protobuf_PROTOC_EXECUTABLE)
  set(schema ${here}/helper/formats/rdma-chakra.proto)
  set(generated ${CMAKE_CURRENT_BINARY_DIR}/generated)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${schema})
  if(${schema} IS_NEWER_THAN ${generated}/rdma-chakra.pb.cc)
    file(MAKE_DIRECTORY ${generated})
    execute_process(COMMAND ${Protobuf_PROTOC_EXECUTABLE} -I${here}/helper/formats
                            --cpp_out=${generated} ${schema})
  endif()
  include_directories(SYSTEM ${Protobuf_INCLUDE_DIRS})
  list(APPEND gpu_rdma_sources ${generated}/rdma-chakra.pb.cc)
  list(APPEND gpu_rdma_links ${Protobuf_LIBRARIES})
  set_source_files_properties(${generated}/rdma-chakra.pb.cc PROPERTIES COMPILE_OPTIONS -w)
  set_source_files_properties(
    helper/formats/rdma-chakra-file.cc PROPERTIES COMPILE_DEFINITIONS GPU_RDMA_HAS_PROTOBUF
                                                  COMPILE_OPTIONS -isystem${generated})
endif()

find_package(Threads REQUIRED)
list(APPEND gpu_rdma_links Threads::Threads)
option(GPU_RDMA_MPI "Let gpu-rdma run on several processes, if MPI is installed" ON)
if(GPU_RDMA_MPI)
  find_package(MPI QUIET COMPONENTS CXX)
endif()
if(GPU_RDMA_MPI AND MPI_CXX_FOUND)
  list(APPEND gpu_rdma_links MPI::MPI_CXX)
  # An ns-3 tree compiles a module in a target that gets nothing from the libraries that it links.
  include_directories(SYSTEM ${MPI_CXX_INCLUDE_DIRS})
  set_source_files_properties(
    model/processes/rdma-processes.cc
    PROPERTIES COMPILE_DEFINITIONS "GPU_RDMA_HAS_MPI;OMPI_SKIP_MPICXX;MPICH_SKIP_MPICXX")
endif()

include(utils/cmake/batches.cmake)
if(NOT gpu_rdma_in_tree)
  include(utils/cmake/targets.cmake)
  return()
endif()

build_lib(
  LIBNAME gpu-rdma
  SOURCE_FILES ${gpu_rdma_sources}
  HEADER_FILES ${gpu_rdma_headers}
  PRIVATE_HEADER_FILES ${gpu_rdma_private_headers}
  LIBRARIES_TO_LINK ${libinternet} ${libtraffic-control} ${libnetwork} ${libcore} ${gpu_rdma_links}
  TEST_SOURCES ${gpu_rdma_suites}
)

if(GPU_RDMA_BATCHES)
  # Earlier releases of ns-3 compile the files in a target of their own.
  if(TARGET ${libgpu-rdma}-obj)
    gpu_rdma_compile_by_folder(${libgpu-rdma}-obj)
  else()
    gpu_rdma_compile_by_folder(${libgpu-rdma})
  endif()
  if(TARGET "${testgpu-rdma}")
    gpu_rdma_compile_in_batches(${testgpu-rdma})
  endif()
endif()
