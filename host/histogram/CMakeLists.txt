add_library(kilochain_histogram STATIC axis.cpp bin_resonance.cpp bin_score.cpp bin_search.cpp
                                       blocks.cpp cells.cpp events.cpp knuth.cpp partition.cpp)
target_link_libraries(kilochain_histogram PUBLIC kilochain_column kilochain_report
                      PRIVATE kilochain_backend Boost::boost Eigen3::Eigen TBB::tbb)
# The loops that count the values under an edge are only vectorised at -O3.
target_compile_options(kilochain_histogram PRIVATE $<$<CONFIG:Release>:-O3>)
