add_library(kilochain_checkpoint STATIC identity.cpp journal.cpp results.cpp run.cpp tape.cpp)
target_compile_definitions(kilochain_checkpoint PRIVATE KILOCHAIN_VERSION="${PROJECT_VERSION}")
target_link_libraries(kilochain_checkpoint PUBLIC kilochain_backend kilochain_io PRIVATE ${XXHASH_LIBRARY})
