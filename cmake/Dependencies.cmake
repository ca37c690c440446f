# Finds the libraries. scripts/lib/packages.sh names their Debian and Ubuntu packages.

set(Boost_USE_STATIC_LIBS ON CACHE BOOL "Link Boost statically, so that the shim can be static")
if(POLICY CMP0167)
  cmake_policy(SET CMP0167 NEW)
endif()
find_package(Boost 1.74 REQUIRED COMPONENTS filesystem)
find_package(Threads REQUIRED)
find_package(LibArchive 3.4 REQUIRED)
find_package(ZLIB REQUIRED)

add_library(cudaenv_base_dependencies INTERFACE)
target_link_libraries(cudaenv_base_dependencies INTERFACE Boost::filesystem Threads::Threads ${CMAKE_DL_LIBS})

# These are used as headers alone, whichever way the system has packaged them.
foreach(header IN ITEMS toml++/toml.h CLI/CLI.hpp nlohmann/json.hpp fmt/core.h)
  string(MAKE_C_IDENTIFIER "CUDAENV_FOLDER_OF_${header}" folder)
  find_path(${folder} ${header} REQUIRED)
  target_include_directories(cudaenv_base_dependencies SYSTEM INTERFACE ${${folder}})
endforeach()

add_library(cudaenv_feature_dependencies INTERFACE)
target_link_libraries(cudaenv_feature_dependencies INTERFACE LibArchive::LibArchive ZLIB::ZLIB)
