# The compiler and linker settings that every target shares.
include(CheckCXXSourceCompiles)

add_library(cudaenv_options INTERFACE)
target_include_directories(cudaenv_options INTERFACE ${PROJECT_SOURCE_DIR}/src)
target_compile_definitions(cudaenv_options INTERFACE CUDAENV_RELEASE="${PROJECT_VERSION}")

if(WIN32)
  target_compile_definitions(cudaenv_options INTERFACE NOMINMAX WIN32_LEAN_AND_MEAN _WIN32_WINNT=0x0A00)
endif()

if(MSVC)
  target_compile_options(cudaenv_options INTERFACE /W4 /utf-8 $<$<BOOL:${CUDAENV_WERROR}>:/WX>)
else()
  # -O3 doubles the build time here and gains nothing.
  string(REPLACE "-O3" "-O2" CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")
  target_compile_options(cudaenv_options INTERFACE
    -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-missing-field-initializers
    $<$<CXX_COMPILER_ID:GNU>:-Wno-restrict> # GCC 12 reports it for every "text" + std::string
    $<$<BOOL:${CUDAENV_WERROR}>:-Werror>)
  if(NOT WIN32)
    target_compile_options(cudaenv_options INTERFACE -ffunction-sections -fdata-sections)
  endif()
  target_link_options(cudaenv_options INTERFACE -Wl,--gc-sections)
endif()

if(CUDAENV_SANITIZE)
  # The tests' doubles are loaded into programs that have no sanitizer.
  set(wanted $<NOT:$<BOOL:$<TARGET_PROPERTY:CUDAENV_IS_DOUBLE>>>)
  target_compile_options(cudaenv_options INTERFACE "$<${wanted}:-fsanitize=${CUDAENV_SANITIZE};-fno-sanitize-recover=all>")
  target_link_options(cudaenv_options INTERFACE $<${wanted}:-fsanitize=${CUDAENV_SANITIZE}>)
elseif(NOT MSVC)
  set(CMAKE_REQUIRED_LINK_OPTIONS -static)
  check_cxx_source_compiles("#include <string>\nint main() { return std::stoi(\"0\"); }" CUDAENV_CAN_LINK_STATICALLY)
  unset(CMAKE_REQUIRED_LINK_OPTIONS)
endif()

if(CUDAENV_CAN_LINK_STATICALLY)
  # The libstdc++ of an active conda environment may be older than ours.
  target_link_options(cudaenv_options INTERFACE -static-libstdc++ -static-libgcc)
endif()

function(cudaenv_link_statically target)
  if(CUDAENV_CAN_LINK_STATICALLY)
    target_link_options(${target} PRIVATE -static)
  endif()
endfunction()

set(cudaenv_common_headers
  <algorithm> <chrono> <functional> <map> <memory> <optional> <span> <string> <vector>
  <boost/filesystem/path.hpp> <fmt/core.h>)
