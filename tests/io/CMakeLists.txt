kilochain_test(io SOURCES table_test.cpp LIBRARIES kilochain_io)
