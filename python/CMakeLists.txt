find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

nanobind_add_module(kilochain_python NB_SUPPRESS_WARNINGS extension/commands.cpp
                    extension/groups.cpp extension/inputs.cpp extension/module.cpp extension/results.cpp)
target_link_libraries(kilochain_python PRIVATE kilochain_api)
# The parts' symbols stay inside, as in the shared library.
target_link_options(kilochain_python PRIVATE LINKER:--exclude-libs,ALL)
set(package ${CMAKE_CURRENT_BINARY_DIR}/kilochain)
set_target_properties(kilochain_python PROPERTIES OUTPUT_NAME _core
                                                  LIBRARY_OUTPUT_DIRECTORY ${package})

if(SKBUILD)
  install(TARGETS kilochain_python DESTINATION kilochain)
  install(TARGETS kilochain_cli DESTINATION ${SKBUILD_SCRIPTS_DIR})
else()
  # With these links, PYTHONPATH=build/python imports the sources as they stand.
  file(MAKE_DIRECTORY ${package})
  file(GLOB entries CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} kilochain/*)
  list(REMOVE_ITEM entries kilochain/__pycache__)
  foreach(entry IN LISTS entries)
    file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/${entry} ${CMAKE_CURRENT_BINARY_DIR}/${entry}
         SYMBOLIC)
  endforeach()
endif()
