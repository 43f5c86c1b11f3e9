kilochain_test(reject SOURCES reject_test.cpp LIBRARIES kilochain_reject kilochain_test_support)

if(KILOCHAIN_HAS_CUDA)
  target_sources(reject_test PRIVATE toolkit_test.cpp)
endif()
