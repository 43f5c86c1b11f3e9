find_package(ZLIB REQUIRED)
find_path(FAST_FLOAT_INCLUDE_DIR fast_float/fast_float.h REQUIRED)
find_path(CSV_INCLUDE_DIR csv.h REQUIRED)
find_library(CSV_LIBRARY csv REQUIRED)
# CFITSIO is not linked, but loaded when a FITS file is first read.
find_path(FITS_INCLUDE_DIR fitsio.h PATH_SUFFIXES cfitsio REQUIRED)

add_library(
  kilochain_io STATIC
  archive_layouts.cpp
  cell.cpp
  column.cpp
  column_builder.cpp
  cuts.cpp
  delimited.cpp
  fits.cpp
  groups.cpp
  input_file.cpp
  layout.cpp
  memory.cpp
  names.cpp
  read_table.cpp
  records.cpp
  row_block.cpp
  row_test.cpp
  summary.cpp
  table.cpp
  totals.cpp
  wanted.cpp
  where.cpp)
target_include_directories(kilochain_io SYSTEM PRIVATE ${FAST_FLOAT_INCLUDE_DIR} ${CSV_INCLUDE_DIR}
                                                       ${FITS_INCLUDE_DIR})
# Lets the per-cell functions be inlined in position-independent code.
target_compile_options(kilochain_io PRIVATE -fno-semantic-interposition)
target_link_libraries(kilochain_io PUBLIC kilochain_common
                      PRIVATE kilochain_language TBB::tbb ZLIB::ZLIB ${CSV_LIBRARY} ${CMAKE_DL_LIBS})
