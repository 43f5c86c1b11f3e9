find_path(XSIMD_INCLUDE xsimd/xsimd.hpp REQUIRED)
find_library(XXHASH_LIBRARY xxhash REQUIRED)

file(GLOB_RECURSE run_time_headers CONFIGURE_DEPENDS ${XSIMD_INCLUDE}/xsimd/*.hpp)
foreach(name batch density functions grid integral kepler matrix mesh mixture module_grid module_simd normal_tail
             pack pack_exponent polynomial portable real_scalar real_simd runs unit)
  list(APPEND run_time_headers ${PROJECT_SOURCE_DIR}/kernels/${name}.hpp)
endforeach()
set(embedded ${CMAKE_CURRENT_BINARY_DIR}/embedded.cpp)
add_custom_command(
  OUTPUT ${embedded}
  COMMAND ${CMAKE_COMMAND} -DOUTPUT=${embedded} "-DFILES=${run_time_headers}"
          "-DROOTS=${XSIMD_INCLUDE}/xsimd;${PROJECT_SOURCE_DIR}/kernels"
          -P ${PROJECT_SOURCE_DIR}/cmake/embed_headers.cmake
  DEPENDS ${run_time_headers} ${PROJECT_SOURCE_DIR}/cmake/embed_headers.cmake
  COMMENT "Embedding the run-time headers"
  VERBATIM)

add_library(kilochain_backend STATIC cache.cpp cpu_device.cpp host_compiler.cpp host_device.cpp
                                     host_module.cpp machine_code.cpp packer.cpp ${embedded})
target_link_libraries(kilochain_backend PUBLIC kilochain_common Eigen3::Eigen TBB::tbb
                      PRIVATE ${XXHASH_LIBRARY} ${CMAKE_DL_LIBS})
set_source_files_properties(${embedded} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  # So that loops over lanes, such as Philox's, use whole registers as the packs do.
  set_source_files_properties(cpu_device.cpp PROPERTIES COMPILE_OPTIONS -mprefer-vector-width=512)
endif()
set_source_files_properties(host_device.cpp PROPERTIES COMPILE_DEFINITIONS
                                                       THRUST_DEVICE_SYSTEM=THRUST_DEVICE_SYSTEM_CPP)

if(KILOCHAIN_HAS_CUDA)
  target_sources(kilochain_backend PRIVATE cuda_device.cu nvrtc.cpp)
  target_link_libraries(kilochain_backend PRIVATE CUDA::cudart_static)
  target_compile_definitions(kilochain_backend
                             PRIVATE KILOCHAIN_CUDA_LIBRARIES="${CUDAToolkit_LIBRARY_DIR}")
  # From CUDA 13 on, Thrust has a folder of its own.
  find_path(THRUST_INCLUDE thrust/version.h HINTS ${CUDAToolkit_INCLUDE_DIRS} PATH_SUFFIXES cccl
            NO_DEFAULT_PATH REQUIRED)
  target_include_directories(kilochain_backend SYSTEM PRIVATE ${THRUST_INCLUDE})
else()
  target_sources(kilochain_backend PRIVATE no_cuda.cpp)
endif()
