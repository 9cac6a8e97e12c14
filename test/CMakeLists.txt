# The stand-alone build's tests. In an ns-3 tree, test.py runs the suites and examples instead.

if(NOT GPU_RDMA_SANITIZE)
  # The time of a test goes to the library, so the tests may as well compile quickly.
  add_compile_options(-O1)
endif()

# ThreadSanitizer needs only what starts threads.
if(GPU_RDMA_SANITIZE_THREADS)
  list(FILTER gpu_rdma_suites INCLUDE REGEX "parallel|threads|support")
endif()

# Suites run at picoseconds, as programs do. These test the rounding of times, and so run at
# nanoseconds too. In an ns-3 tree all do.
set(rounding_suites credit engine link nic switch)
# The sanitizers leave out these, which repeat at length what others do.
set(long_runs gpu-rdma-claims gpu-rdma-collective-data gpu-rdma-collective-time gpu-rdma-rate-control
              gpu-rdma-jafc gpu-rdma-scale gpu-rdma-job-mix gpu-rdma-perftest)

list(TRANSFORM gpu_rdma_suites PREPEND ${PROJECT_SOURCE_DIR}/ OUTPUT_VARIABLE suite_sources)
add_executable(gpu-rdma-suites runner/suite-runner.cc ${suite_sources})
target_link_libraries(gpu-rdma-suites PRIVATE ${libgpu-rdma})
gpu_rdma_compile_in_batches(gpu-rdma-suites)
foreach(source ${suite_sources})
  if(source MATCHES "rdma-([a-z-]+)-test-suite.cc$")
    set(suite gpu-rdma-${CMAKE_MATCH_1})
    if(GPU_RDMA_SANITIZE AND suite IN_LIST long_runs)
      continue()
    endif()
    add_test(NAME ${suite}-ps COMMAND gpu-rdma-suites --suite=${suite} --verbose)
    set_tests_properties(${suite}-ps PROPERTIES ENVIRONMENT GPU_RDMA_TEST_PICOSECONDS=1)
    if(GPU_RDMA_SANITIZE AND suite STREQUAL gpu-rdma-crossing)
      set_property(TEST ${suite}-ps APPEND PROPERTY ENVIRONMENT GPU_RDMA_TEST_SEEDS=40)
    endif()
    if(CMAKE_MATCH_1 IN_LIST rounding_suites AND NOT GPU_RDMA_SANITIZE)
      add_test(NAME ${suite}-ns COMMAND gpu-rdma-suites --suite=${suite} --verbose)
    endif()
  endif()
endforeach()

# utils/fuzz builds this with clang. Here it only has to keep compiling.
add_library(gpu-rdma-fuzz-target OBJECT fuzz/readers-fuzzer.cc)
target_link_libraries(gpu-rdma-fuzz-target PRIVATE ${libgpu-rdma})

find_package(GTest REQUIRED)
file(GLOB unit_sources CONFIGURE_DEPENDS unit/*.cc)
add_executable(gpu-rdma-unit-tests ${unit_sources})
target_link_libraries(gpu-rdma-unit-tests PRIVATE ${libgpu-rdma} GTest::gtest)
gpu_rdma_compile_in_batches(gpu-rdma-unit-tests)
if(Protobuf_FOUND AND Protobuf_PROTOC_EXECUTABLE)
  target_compile_definitions(gpu-rdma-unit-tests PRIVATE GPU_RDMA_HAS_PROTOBUF)
endif()
add_test(NAME unit COMMAND gpu-rdma-unit-tests)

# The examples run as they do under test.py.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS examples-to-run.py)
file(STRINGS examples-to-run.py example_lines REGEX "^ +\\(\"gpu-rdma-")
foreach(line ${example_lines})
  string(REGEX MATCH "gpu-rdma-[^\"]*" command "${line}")
  separate_arguments(command)
  list(GET command 0 example)
  if(NOT (GPU_RDMA_SANITIZE AND example IN_LIST long_runs))
    add_test(NAME ${example} COMMAND ${command})
  endif()
endforeach()

if(NOT GPU_RDMA_SANITIZE)
  add_subdirectory(compatibility)
endif()

# The system's Python first, since that is the one for which jsonschema was installed.
find_program(GPU_RDMA_PYTHON python3 HINTS /usr/bin REQUIRED)
file(GLOB program_tests CONFIGURE_DEPENDS program/test_*.py)
if(GPU_RDMA_SANITIZE)
  # A project that is not sanitised cannot link this library, and the others test no C++
  # or run long.
  list(FILTER program_tests EXCLUDE REGEX "/test_(compatibility|gauntlet|install|project|python|report|schema|threads|validate)[.]py$")
endif()
foreach(script ${program_tests})
  get_filename_component(name ${script} NAME_WE)
  add_test(NAME program-${name} COMMAND ${GPU_RDMA_PYTHON} -B -m unittest -v ${name}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/program)
  set_tests_properties(
    program-${name}
    PROPERTIES ENVIRONMENT GPU_RDMA_BIN=${CMAKE_RUNTIME_OUTPUT_DIRECTORY}
               SKIP_REGULAR_EXPRESSION "OK \\(skipped"
  )
endforeach()
