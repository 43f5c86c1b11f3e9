add_library(kilochain_reject STATIC bound.cpp curves.cpp ratio.cpp reject.cpp trials.cpp
                                    variate.cpp)
target_link_libraries(kilochain_reject PUBLIC kilochain_fit kilochain_report)
