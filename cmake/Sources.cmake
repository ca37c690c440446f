# Sources are found by folder, so a new file needs no change here.

# The sources in these folders of src/, without those for the other system.
function(cudaenv_sources result)
  list(TRANSFORM ARGN REPLACE "(.+)" "${PROJECT_SOURCE_DIR}/src/\\1/*.cpp")
  file(GLOB sources CONFIGURE_DEPENDS ${ARGN})
  if(WIN32)
    list(FILTER sources EXCLUDE REGEX "_posix\\.cpp$")
  else()
    list(FILTER sources EXCLUDE REGEX "_win32\\.cpp$")
  endif()
  # With CMAKE_UNITY_BUILD each folder is compiled as one unit, which is much quicker from nothing.
  foreach(source IN LISTS sources)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(GET folder FILENAME group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
  set(${result} ${sources} PARENT_SCOPE)
endfunction()

# A source that holds the files matching these patterns; see src/util/embedded.hpp.
function(cudaenv_embed result)
  file(GLOB files CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} ${ARGN})
  file(GLOB_RECURSE hashed CONFIGURE_DEPENDS src/*)
  set(output ${PROJECT_BINARY_DIR}/generated/embedded_files.cpp)
  string(REPLACE ";" "," file_list "${files}")
  add_custom_command(OUTPUT ${output}
    COMMAND ${CMAKE_COMMAND} -DFILES=${file_list} -DOUTPUT=${output} -P cmake/Embed.cmake
    DEPENDS ${files} ${hashed} cmake/Embed.cmake
    WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
    VERBATIM)
  set(${result} ${output} PARENT_SCOPE)
endfunction()

# A source that defines all_commands(): each src/cli/commands/NAME.cpp supplies NAME_command(), and each
# NAME_commands.cpp supplies NAME_commands(), which returns several.
function(cudaenv_list_commands result)
  file(GLOB names CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/src/cli/commands src/cli/commands/*.cpp)
  set(families ${names})
  list(FILTER families INCLUDE REGEX "_commands\\.cpp$")
  list(REMOVE_ITEM names ${families})
  list(TRANSFORM names REPLACE "\\.cpp$" "_command()")
  list(TRANSFORM families REPLACE "\\.cpp$" "()")
  list(JOIN names ", " calls)
  list(JOIN families ", " family_calls)
  set(output ${PROJECT_BINARY_DIR}/generated/command_list.cpp)
  file(CONFIGURE OUTPUT ${output} @ONLY CONTENT [[
#include "cli/command.hpp"
namespace cudaenv {
Command @calls@;
std::vector<Command> @family_calls@;
std::vector<Command> all_commands() {
    std::vector<Command> all{@calls@};
    for (const auto& family : {@family_calls@}) append(all, family);
    return all;
}
}
]])
  set(${result} ${output} PARENT_SCOPE)
endfunction()
