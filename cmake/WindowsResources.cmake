# A Windows program's version resource, and its manifest, which keeps Windows from asking for an administrator and
# allows long paths.
enable_language(RC)

function(cudaenv_add_resources program description)
  set(manifest ${PROJECT_SOURCE_DIR}/cmake/windows.manifest)
  set(script ${PROJECT_BINARY_DIR}/generated/${program}.rc)
  set(version_numbers ${PROJECT_VERSION_MAJOR},${PROJECT_VERSION_MINOR},${PROJECT_VERSION_PATCH},0)
  if(MSVC)
    # Its linker adds a manifest by itself, and refuses a second.
    target_sources(${program} PRIVATE ${manifest})
  else()
    set(manifest_line "1 24 \"${manifest}\"")
    set_source_files_properties(${script} PROPERTIES OBJECT_DEPENDS ${manifest})
  endif()
  configure_file(${PROJECT_SOURCE_DIR}/cmake/windows.rc.in ${script} @ONLY)
  target_sources(${program} PRIVATE ${script})
endfunction()
