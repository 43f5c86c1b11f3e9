add_library(kilochain_api STATIC calls.cpp module.cpp outcome.cpp report.cpp version.cpp)
target_compile_definitions(kilochain_api PRIVATE KILOCHAIN_VERSION="${PROJECT_VERSION}")
target_link_libraries(kilochain_api PUBLIC kilochain_compare kilochain_groups kilochain_histogram kilochain_reject kilochain_mixture
                                           kilochain_save kilochain_settings)

# Marks all that link this with the instruction set that they were compiled for, so that on an
# older processor the loader refuses them with a message.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  target_compile_options(kilochain_api PRIVATE $<$<CXX_COMPILER_ID:GNU>:-mneeded>)
endif()
