find_package(ZLIB REQUIRED)
find_library(FITS_LIBRARY cfitsio REQUIRED)

kilochain_test(io SOURCES formats_test.cpp rows_test.cpp table_test.cpp
                  LIBRARIES kilochain_io ZLIB::ZLIB ${FITS_LIBRARY})
target_include_directories(io_test SYSTEM PRIVATE ${FITS_INCLUDE_DIR})
