# A module of its own, so that instar starts, and builds, without MPI.
# Debian's openmpi-bin has the compiler wrapper without the headers, and FindMPI stops the whole build on that.
find_program(MPI_C_COMPILER mpicc HINTS ${MPI_HOME} ENV MPI_HOME PATH_SUFFIXES bin)
set(wrapper_fails FALSE)
if(MPI_C_COMPILER)
  execute_process(COMMAND ${MPI_C_COMPILER} -E -include mpi.h -x c /dev/null
                  RESULT_VARIABLE wrapper_fails OUTPUT_QUIET ERROR_QUIET)
endif()
if(NOT wrapper_fails)
  find_package(MPI QUIET COMPONENTS C)
endif()
if(NOT MPI_C_FOUND)
  message(STATUS "MPI was not found, so Instar will run on one machine at a time.")
  return()
endif()

add_library(instar-mpi MODULE transport.c ${PROJECT_SOURCE_DIR}/src/base/system.c)
set_target_properties(instar-mpi PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}
                                            INSTALL_RPATH_USE_LINK_PATH ON)
target_link_libraries(instar-mpi PRIVATE PkgConfig::CORE MPI::MPI_C)
add_dependencies(instar instar-mpi)
install(TARGETS instar-mpi DESTINATION ${companion_folder})
