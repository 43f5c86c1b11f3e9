find_library(FITS_LIBRARY cfitsio REQUIRED)

kilochain_test(fuzz SOURCES models_test.cpp tables_test.cpp where_test.cpp
                    LIBRARIES kilochain_model kilochain_language ${FITS_LIBRARY})
target_include_directories(fuzz_test SYSTEM PRIVATE ${FITS_INCLUDE_DIR})
