add_executable(row_speed row_speed.cpp)
target_link_libraries(row_speed PRIVATE kilochain_test_support)

if(KILOCHAIN_HAS_CUDA)
  add_executable(write_cubin write_cubin.cpp)
  target_link_libraries(write_cubin PRIVATE kilochain_test_support)
endif()
