kilochain_test(plot SOURCES plot_test.cpp LIBRARIES kilochain_page)
