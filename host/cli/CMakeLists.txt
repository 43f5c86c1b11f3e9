find_package(CLI11 2.1 REQUIRED)

add_executable(
  kilochain_cli
  arguments.cpp
  by_groups.cpp
  columns_command.cpp
  compare_command.cpp
  compile_command.cpp
  console.cpp
  delivery.cpp
  fit_command.cpp
  fitting.cpp
  histogram_command.cpp
  launch.cpp
  main.cpp
  mixture_command.cpp
  reject_command.cpp
  report_command.cpp
  signals.cpp)
set_target_properties(kilochain_cli PROPERTIES OUTPUT_NAME kilochain)
target_compile_definitions(kilochain_cli PRIVATE KILOCHAIN_VERSION="${PROJECT_VERSION}")
target_link_libraries(kilochain_cli PRIVATE kilochain_api CLI11::CLI11 TBB::tbb)
if(TARGET kilochain_mpi)
  add_dependencies(kilochain_cli kilochain_mpi)
endif()
