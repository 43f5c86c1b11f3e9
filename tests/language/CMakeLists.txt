kilochain_test(language SOURCES parse_test.cpp LIBRARIES kilochain_language)
