kilochain_test(diagnostics SOURCES summary_test.cpp LIBRARIES kilochain_diagnostics)
target_compile_options(diagnostics_test PRIVATE -O1)
