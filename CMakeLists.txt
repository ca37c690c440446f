cmake_minimum_required(VERSION 3.20)
project(cudaenv VERSION 0.2.0 DESCRIPTION "A version manager for CUDA and cuDNN" LANGUAGES CXX)

option(BUILD_TESTING "Build the tests" ON)
option(CUDAENV_WERROR "Treat the compiler's warnings as errors" OFF)
option(CUDAENV_FUZZ "Build the libFuzzer program in place of the tests; see scripts/fuzz" OFF)
set(CUDAENV_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

include(GNUInstallDirs)
include(cmake/Options.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Sources.cmake)

file(STRINGS src/layers.txt layers REGEX "^[a-z]")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS src/layers.txt)
list(GET layers 0 selecting_folders)
list(GET layers 1 feature_folders)
separate_arguments(selecting_folders)
separate_arguments(feature_folders)

# What a selection needs, and so all that the shim links.
cudaenv_sources(selecting_sources ${selecting_folders})
cudaenv_embed(embedded_source registry/*.toml registry/*/*.toml shims/init.* shims/*.bat shims/*.py completions/*
  src/verify/probes/*)
add_library(cudaenv_selecting STATIC ${selecting_sources} ${embedded_source})
target_link_libraries(cudaenv_selecting PUBLIC cudaenv_options cudaenv_base_dependencies)
target_precompile_headers(cudaenv_selecting PRIVATE ${cudaenv_common_headers})
set_source_files_properties(src/util/fmt.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON SKIP_UNITY_BUILD_INCLUSION ON)

# So that the static shim does not link dlopen().
set_source_files_properties(src/platform/library_posix.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

cudaenv_sources(feature_sources ${feature_folders} install/*)
add_library(cudaenv_features STATIC ${feature_sources})
target_link_libraries(cudaenv_features PUBLIC cudaenv_selecting cudaenv_feature_dependencies)
target_precompile_headers(cudaenv_features REUSE_FROM cudaenv_selecting)

cudaenv_sources(cli_sources cli cli/commands)
cudaenv_list_commands(command_list)
add_executable(cudaenv ${cli_sources} ${command_list})
target_link_libraries(cudaenv PRIVATE cudaenv_features)
target_precompile_headers(cudaenv REUSE_FROM cudaenv_selecting)

set_target_properties(cudaenv_selecting cudaenv_features cudaenv PROPERTIES UNITY_BUILD_MODE GROUP)

add_executable(cudaenv-shim shims/shim.cpp)
target_link_libraries(cudaenv-shim PRIVATE cudaenv_selecting)
cudaenv_link_statically(cudaenv-shim)

if(WIN32)
  include(cmake/WindowsResources.cmake)
  # Task Manager shows these descriptions.
  cudaenv_add_resources(cudaenv "cudaenv: ${PROJECT_DESCRIPTION}")
  cudaenv_add_resources(cudaenv-shim "cudaenv: Runs the tools of the selected CUDA")
endif()

include(cmake/Install.cmake)

if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
endif()
