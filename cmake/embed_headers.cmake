# Writes OUTPUT, the definitions that host/backend/embedded.hpp declares.
# FILES lists absolute paths; each is embedded under its last folder from ROOTS.
set(entries "")
foreach(file IN LISTS FILES)
  foreach(root IN LISTS ROOTS)
    cmake_path(IS_PREFIX root ${file} inside)
    if(inside)
      cmake_path(GET root PARENT_PATH parent)
      cmake_path(RELATIVE_PATH file BASE_DIRECTORY ${parent} OUTPUT_VARIABLE name)
    endif()
  endforeach()
  file(READ ${file} text)
  string(APPEND entries "{\"${name}\", R\"embedded(${text})embedded\"},\n")
endforeach()
string(SHA256 digest "${entries}")
file(WRITE ${OUTPUT} "#include \"host/backend/embedded.hpp\"
namespace kilochain {
std::span<const EmbeddedFile> embedded_headers() {
  static const EmbeddedFile files[] = {${entries}};
  return files;
}
std::string_view embedded_headers_digest() { return \"${digest}\"; }
}
")
