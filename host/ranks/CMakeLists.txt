include(GNUInstallDirs)

add_library(kilochain_ranks STATIC evaluation_server.cpp ranks.cpp shared_device.cpp)
file(RELATIVE_PATH libraries_from_program ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
target_compile_definitions(kilochain_ranks
                           PRIVATE KILOCHAIN_LIBRARIES_FROM_PROGRAM="${libraries_from_program}")
target_link_libraries(kilochain_ranks PUBLIC kilochain_backend PRIVATE ${CMAKE_DL_LIBS})

if(KILOCHAIN_MPI AND NOT SKBUILD)
  set(MPI_CXX_SKIP_MPICXX ON)
  find_package(MPI QUIET COMPONENTS CXX)
endif()
if(KILOCHAIN_MPI AND MPI_CXX_FOUND)
  # The program loads it only under a launcher.
  add_library(kilochain_mpi MODULE mpi_link.cpp)
  set_target_properties(kilochain_mpi PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}
                                                 INSTALL_RPATH_USE_LINK_PATH ON)
  target_link_libraries(kilochain_mpi PRIVATE kilochain_common MPI::MPI_CXX)
  install(TARGETS kilochain_mpi LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})
  message(STATUS "Building with MPI ${MPI_CXX_VERSION}")
else()
  message(STATUS "Building without MPI")
endif()
