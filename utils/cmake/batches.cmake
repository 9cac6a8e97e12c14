# Compiles files in batches: parsing ns-3's headers anew for each would be most of a build.
# utils/lint also reads them one by one, and so notices a missing include.

option(GPU_RDMA_BATCHES "Compile gpu-rdma in a few large units: least CPU, but slow after an edit" OFF)
# The time of a run goes to the model, and that of optimising mostly to the rest.
set(GPU_RDMA_MODEL_FLAGS "" CACHE STRING "With GPU_RDMA_BATCHES, more flags for the unit of model/")

function(gpu_rdma_compile_in_batches target)
  set_target_properties(
    ${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_CODE_BEFORE_INCLUDE
                         "// NOLINTNEXTLINE(bugprone-suspicious-include)")
  if(GPU_RDMA_BATCHES)
    set_target_properties(${target} PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
  endif()
endfunction()

function(gpu_rdma_compile_by_folder target)
  gpu_rdma_compile_in_batches(${target})
  set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
  set(sources ${gpu_rdma_sources})
  list(FILTER sources EXCLUDE REGEX "boost-json|report-assets|[.]pb[.]cc")
  foreach(source ${sources})
    get_filename_component(folder ${source} DIRECTORY)
    string(REPLACE / - group "${folder}")
    # A folder with few files is not worth its own pass over the headers.
    file(GLOB siblings ${folder}/*.cc)
    list(LENGTH siblings count)
    if(GPU_RDMA_BATCHES)
      string(REGEX REPLACE "-.*" "" group "${group}")
    elseif(count LESS 5)
      string(REGEX REPLACE "-.*" "-rest" group "${group}")
    endif()
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP "${group}")
  endforeach()
  set_source_files_properties(
    ${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/${target}.dir/Unity/unity_model_cxx.cxx
    PROPERTIES COMPILE_FLAGS "${GPU_RDMA_MODEL_FLAGS}" SKIP_PRECOMPILE_HEADERS ON)
endfunction()
