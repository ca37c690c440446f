# Finds the libraries. scripts/lib/packages.sh names their Debian and Ubuntu packages, and vcpkg.json the ports.

find_package(Threads REQUIRED)
add_library(cudaenv_base_dependencies INTERFACE)
add_library(cudaenv_feature_dependencies INTERFACE)
target_link_libraries(cudaenv_base_dependencies INTERFACE Threads::Threads ${CMAKE_DL_LIBS})

function(cudaenv_link_archives target)
  foreach(name IN LISTS ARGN)
    find_library(CUDAENV_ARCHIVE_OF_${name} lib${name}.a REQUIRED)
    target_link_libraries(${target} INTERFACE ${CUDAENV_ARCHIVE_OF_${name}})
  endforeach()
endfunction()

if(MINGW AND CMAKE_CROSSCOMPILING)
  # What scripts/build-windows-dependencies makes has no CMake packages.
  cudaenv_link_archives(cudaenv_base_dependencies boost_filesystem)
  cudaenv_link_archives(cudaenv_feature_dependencies archive lzma zstd bz2 z)
  target_compile_definitions(cudaenv_base_dependencies INTERFACE BOOST_ALL_NO_LIB LIBARCHIVE_STATIC LZMA_API_STATIC)
else()
  set(Boost_USE_STATIC_LIBS ON CACHE BOOL "Link Boost statically, so that the shim can be static")
  if(POLICY CMP0167)
    cmake_policy(SET CMP0167 NEW)
  endif()
  find_package(Boost 1.74 REQUIRED COMPONENTS filesystem)
  find_package(LibArchive 3.4 REQUIRED)
  find_package(ZLIB REQUIRED)
  target_link_libraries(cudaenv_base_dependencies INTERFACE Boost::filesystem)
  target_link_libraries(cudaenv_feature_dependencies INTERFACE LibArchive::LibArchive ZLIB::ZLIB)
endif()

if(WIN32)
  target_link_libraries(cudaenv_base_dependencies INTERFACE bcrypt)
endif()

# These are used as headers alone, whichever way the system has packaged them.
foreach(header IN ITEMS toml++/toml.h CLI/CLI.hpp nlohmann/json.hpp fmt/core.h)
  string(MAKE_C_IDENTIFIER "CUDAENV_FOLDER_OF_${header}" folder)
  find_path(${folder} ${header} REQUIRED)
  target_include_directories(cudaenv_base_dependencies SYSTEM INTERFACE ${${folder}})
endforeach()
