# The program holds its adapters and data, so all else that is installed is for people and editors to read.
install(FILES packaging/instar.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES packaging/completion.bash RENAME instar
        DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)

# Not below doc/, which slim container images leave out. As in the source tree, so that links hold.
set(shared_folder ${CMAKE_INSTALL_DATADIR}/instar)
install(FILES README.md LICENSE DESTINATION ${shared_folder})
install(DIRECTORY data docs examples schemas DESTINATION ${shared_folder} USE_SOURCE_PERMISSIONS
        PATTERN __pycache__ EXCLUDE PATTERN reports EXCLUDE REGEX "/id3[.][ch]$" EXCLUDE)
# In the source tree, the examples only link to these.
install(FILES src/tabular/subjects/id3.c src/tabular/subjects/id3.h DESTINATION ${shared_folder}/examples/id3)
install(FILES LICENSE RENAME copyright DESTINATION ${CMAKE_INSTALL_DOCDIR})

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The Instar developers")
set(CPACK_PACKAGE_DESCRIPTION "Instar changes the input of training code in a way whose effect is known,
trains again, and checks that effect. It tests classifiers and federated
learning, shrinks each failure, and scores its checks on mutants.")
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR})
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_PRE_BUILD_SCRIPTS ${PROJECT_SOURCE_DIR}/cmake/deb_dependencies.cmake)
set(CPACK_DEBIAN_PACKAGE_DEPENDS libcurl4) # Loaded for a download, so no scan finds it.
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "ca-certificates, python3 (>= 3.9)")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "dataset-fashion-mnist, default-jdk-headless, openmpi-bin, python3-sklearn, weka")
if(LIBCLANG_HEADERS_PACKAGE)
  string(APPEND CPACK_DEBIAN_PACKAGE_SUGGESTS ", ${LIBCLANG_HEADERS_PACKAGE}")
endif()
include(CPack)
