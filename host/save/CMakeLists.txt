find_path(KILOCHAIN_NETCDF_DIR netcdf.h REQUIRED)
find_library(KILOCHAIN_NETCDF netcdf REQUIRED)
# It is not linked, but loaded by its versioned name when a file is first written.
file(REAL_PATH ${KILOCHAIN_NETCDF} netcdf_path)
string(REGEX MATCH "libnetcdf\\.so[.0-9]?[0-9]*" netcdf_name ${netcdf_path})

add_library(kilochain_save STATIC netcdf.cpp output_folder.cpp posterior_file.cpp rows_csv.cpp save.cpp
                                  staged_file.cpp)
target_compile_definitions(kilochain_save PRIVATE KILOCHAIN_NETCDF_LIBRARY="${netcdf_name}"
                                                  KILOCHAIN_VERSION="${PROJECT_VERSION}")
target_include_directories(kilochain_save SYSTEM PRIVATE ${KILOCHAIN_NETCDF_DIR})
target_link_libraries(kilochain_save PUBLIC kilochain_page kilochain_mixture PRIVATE ${CMAKE_DL_LIBS})
