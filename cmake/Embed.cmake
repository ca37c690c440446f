# Writes OUTPUT, a C++ source that holds each of the comma-separated FILES.
string(REPLACE "," ";" files "${FILES}")
set(arrays "")
set(entries "")
foreach(file IN LISTS files)
  string(MAKE_C_IDENTIFIER "${file}" name)
  file(READ ${file} bytes HEX)
  string(REGEX REPLACE "(..)" "'\\\\x\\1'," bytes "${bytes}")
  string(APPEND arrays "constexpr char ${name}[] = {${bytes}0};\n")
  string(APPEND entries "{\"${file}\", {${name}, sizeof ${name} - 1}},\n")
endforeach()
file(WRITE ${OUTPUT} "#include \"util/embedded.hpp\"
namespace {
${arrays}
constexpr cudaenv::EmbeddedFile files[] = {${entries}};
}
std::span<const cudaenv::EmbeddedFile> cudaenv::embedded_files() { return files; }
")
