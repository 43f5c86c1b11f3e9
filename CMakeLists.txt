cmake_minimum_required(VERSION 3.22)
project(kilochain VERSION 0.1.0 DESCRIPTION "A many-chain Bayesian sampler" LANGUAGES CXX)

set(KILOCHAIN_ARCH native CACHE STRING "The -march of the code compiled ahead of time")
option(KILOCHAIN_CUDA "Build the CUDA back end if the toolkit is installed" ON)
option(KILOCHAIN_MPI "Let the program run on several ranks if MPI is installed" ON)
option(KILOCHAIN_PYTHON "Build the Python package, for a Python that has nanobind" OFF)
option(KILOCHAIN_TESTS "Build the tests" ON)
option(KILOCHAIN_WERROR "Treat warnings as errors" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CUDA_EXTENSIONS OFF)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
# Each library is one translation unit, so that Eigen and the like are compiled once for it.
option(CMAKE_UNITY_BUILD "Turn off for quicker rebuilds while editing" ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

if(KILOCHAIN_CUDA)
  find_package(CUDAToolkit 12.8 QUIET)
endif()
if(KILOCHAIN_CUDA AND CUDAToolkit_FOUND)
  set(KILOCHAIN_HAS_CUDA ON)
  set(CMAKE_CUDA_COMPILER ${CUDAToolkit_NVCC_EXECUTABLE})
  # Machine code for Ampere and Hopper, and PTX for other cards from Turing on.
  set(CMAKE_CUDA_ARCHITECTURES 75-virtual 80-real 90 CACHE STRING "")
  set(CMAKE_CUDA_FLAGS_RELEASE "-O2 -DNDEBUG")
  enable_language(CUDA)
  set(CMAKE_CUDA_STANDARD 20)
  set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20) # which CMake knows from 3.25.2 on
  message(STATUS "Building for the CPU and for CUDA ${CUDAToolkit_VERSION}")
else()
  message(STATUS "Building for the CPU alone")
endif()

find_package(Boost REQUIRED)
find_package(Eigen3 3.4 REQUIRED NO_MODULE)
find_package(fmt REQUIRED)
find_package(TBB REQUIRED)

# What every part is compiled with.
add_library(kilochain_common INTERFACE)
target_include_directories(kilochain_common INTERFACE ${PROJECT_SOURCE_DIR}
                                                      ${PROJECT_SOURCE_DIR}/include)
set(host_flags -march=${KILOCHAIN_ARCH} -fno-math-errno -ffp-contract=fast -Wall -Wextra
               # GCC 12 finds these in its own AVX-512 intrinsics.
               $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized> -Wno-uninitialized
               $<$<BOOL:${KILOCHAIN_WERROR}>:-Werror>)
set(cuda_flags $<$<BOOL:${KILOCHAIN_WERROR}>:--Werror=all-warnings>)
target_compile_options(kilochain_common INTERFACE "$<$<COMPILE_LANGUAGE:CXX>:${host_flags}>"
                                                  "$<$<COMPILE_LANGUAGE:CUDA>:${cuda_flags}>")
target_link_libraries(kilochain_common INTERFACE fmt::fmt)

if(KILOCHAIN_TESTS)
  enable_testing()
  find_package(GTest REQUIRED)
endif()

# Each is a folder of host/ that defines the target kilochain_PART.
set(library_parts io language column diagnostics model backend inference evidence criteria predict
                  checkpoint fit compare mixture histogram reject report plot page save ranks groups settings api c)
foreach(part IN LISTS library_parts ITEMS cli)
  add_subdirectory(host/${part})
endforeach()

if(NOT SKBUILD)
  include(cmake/library.cmake)
endif()
if(KILOCHAIN_PYTHON)
  add_subdirectory(python)
endif()
if(KILOCHAIN_TESTS)
  add_subdirectory(tests)
  add_subdirectory(benchmarks/kernels)
endif()
