# CPack runs this on the staged tree. Its own scan would make libclang and MPI required, for the companions' sake.
set(prefix ${CPACK_TEMPORARY_DIRECTORY}/usr)
# dpkg-shlibdeps runs only beside such a file.
file(WRITE ${CPACK_TOPLEVEL_DIRECTORY}/debian/control "")

function(packages_for out)
  execute_process(COMMAND dpkg-shlibdeps -O ${ARGN} WORKING_DIRECTORY ${CPACK_TOPLEVEL_DIRECTORY}
                  OUTPUT_VARIABLE line ERROR_VARIABLE complaint RESULT_VARIABLE status)
  if(NOT status EQUAL 0 OR NOT line MATCHES "shlibs:Depends=([^\n]+)")
    message(FATAL_ERROR "dpkg-shlibdeps, of the package dpkg-dev, failed: ${status}\n${complaint}")
  endif()
  string(REPLACE ", " ";" packages "${CMAKE_MATCH_1}")
  set(${out} ${packages} PARENT_SCOPE)
endfunction()

file(GLOB_RECURSE library ${prefix}/libinstar.so.*.*)
packages_for(required ${prefix}/bin/instar ${library})
file(GLOB companions ${prefix}/libexec/instar/*)
set(optional "")
if(companions)
  packages_for(optional ${companions})
  foreach(package ${required})
    string(REGEX REPLACE " .*" "" name "${package}")
    list(FILTER optional EXCLUDE REGEX "^${name}( |$)")
  endforeach()
endif()
string(JOIN ", " CPACK_DEBIAN_PACKAGE_DEPENDS ${CPACK_DEBIAN_PACKAGE_DEPENDS} ${required})
string(JOIN ", " CPACK_DEBIAN_PACKAGE_SUGGESTS ${CPACK_DEBIAN_PACKAGE_SUGGESTS} ${optional})
