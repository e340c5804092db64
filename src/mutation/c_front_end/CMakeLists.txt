# A program of its own, so that instar starts, and builds, without libclang.
file(GLOB llvm_folders /usr/lib/llvm-* /usr/lib64/llvm*)
find_path(LIBCLANG_INCLUDE clang-c/Index.h HINTS ${llvm_folders} PATH_SUFFIXES include)
find_library(LIBCLANG_LIBRARY clang HINTS ${LIBCLANG_INCLUDE}/../lib)
if(NOT LIBCLANG_INCLUDE OR NOT LIBCLANG_LIBRARY)
  message(WARNING "libclang was not found, so 'instar mutate' will not read C sources.")
  return()
endif()

add_executable(instar-c-sites expressions.c loops.c main.c statements.c unit.c)
set_target_properties(instar-c-sites PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}
                                                INSTALL_RPATH_USE_LINK_PATH ON)
target_include_directories(instar-c-sites SYSTEM PRIVATE ${LIBCLANG_INCLUDE})
target_link_libraries(instar-c-sites PRIVATE instar_base ${LIBCLANG_LIBRARY})
add_dependencies(instar instar-c-sites)
# libclang cannot parse much without its own stddef.h, which Debian packages apart from the library.
if(LIBCLANG_INCLUDE MATCHES "/llvm-([0-9]+)/")
  set(LIBCLANG_HEADERS_PACKAGE libclang-common-${CMAKE_MATCH_1}-dev PARENT_SCOPE)
endif()
install(TARGETS instar-c-sites DESTINATION ${companion_folder})
