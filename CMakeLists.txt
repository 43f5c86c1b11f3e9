cmake_minimum_required(VERSION 3.22)
project(kilochain VERSION 0.1.0 LANGUAGES CXX)

set(KILOCHAIN_ARCH native CACHE STRING "The -march of the code compiled ahead of time")
option(KILOCHAIN_CUDA "Build the CUDA back end if the toolkit is installed" ON)
option(KILOCHAIN_TESTS "Build the tests" ON)
option(KILOCHAIN_WERROR "Treat warnings as errors" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

find_package(Boost REQUIRED)
find_package(Eigen3 3.4 REQUIRED NO_MODULE)
find_package(fmt REQUIRED)
find_package(TBB REQUIRED)

# What every part is compiled with.
add_library(kilochain_common INTERFACE)
target_include_directories(kilochain_common INTERFACE ${PROJECT_SOURCE_DIR}
                                                      ${PROJECT_SOURCE_DIR}/include)
set(host_flags -march=${KILOCHAIN_ARCH} -fno-math-errno -ffp-contract=fast -Wall -Wextra
               $<$<BOOL:${KILOCHAIN_WERROR}>:-Werror>)
target_compile_options(kilochain_common INTERFACE "$<$<COMPILE_LANGUAGE:CXX>:${host_flags}>")
target_link_libraries(kilochain_common INTERFACE fmt::fmt)

if(KILOCHAIN_TESTS)
  enable_testing()
  find_package(GTest REQUIRED)
endif()

foreach(part io language diagnostics model backend inference fit report cli)
  if(EXISTS ${PROJECT_SOURCE_DIR}/host/${part}/CMakeLists.txt)
    add_subdirectory(host/${part})
  endif()
endforeach()

if(KILOCHAIN_TESTS)
  add_subdirectory(tests)
endif()
