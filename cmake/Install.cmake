# What is installed, and where each shell looks for its completions.
install(TARGETS cudaenv cudaenv-shim)
install(FILES README.md README.zh-CN.md CHANGELOG.md TYPE DOC)
install(DIRECTORY docs TYPE DOC FILES_MATCHING PATTERN *.md)
install(FILES completions/cudaenv.ps1 DESTINATION ${CMAKE_INSTALL_DATADIR}/cudaenv)

if(NOT WIN32)
  install(FILES docs/cudaenv.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
  install(FILES completions/cudaenv.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME cudaenv)
  install(FILES completions/cudaenv.fish DESTINATION ${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d)
  install(FILES completions/cudaenv.zsh DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/site-functions RENAME _cudaenv)
endif()
