kilochain_test(backend SOURCES cache_test.cpp density_test.cpp primitives_test.cpp targets_test.cpp
               LIBRARIES kilochain_test_support)

if(KILOCHAIN_HAS_CUDA)
  target_sources(backend_test PRIVATE toolkit_test.cpp)
  target_include_directories(backend_test SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS}
                                                         ${THRUST_INCLUDE})
endif()
