# Finds the libraries, and names all that are missing in one message, which is all that a user of pip reads.
find_package(Threads REQUIRED)
find_package(PkgConfig QUIET)
add_compile_definitions(GLIB_VERSION_MIN_REQUIRED=GLIB_VERSION_2_68) # Later deprecations are no warnings.
set(missing "")

# need_modules(NAME MODULE PACKAGE ...) makes the target PkgConfig::NAME.
macro(need_modules name)
  set(pairs ${ARGN})
  set(modules "")
  while(pairs)
    list(POP_FRONT pairs module package)
    list(APPEND modules ${module})
    pkg_check_modules(${package} QUIET ${module})
    if(NOT ${package}_FOUND)
      list(APPEND missing ${package})
    endif()
  endwhile()
  pkg_check_modules(${name} QUIET IMPORTED_TARGET ${modules})
endmacro()

if(PKG_CONFIG_FOUND)
  need_modules(CORE glib-2.0>=2.68 libglib2.0-dev jansson libjansson-dev libsodium libsodium-dev)
  need_modules(YAML libfyaml libfyaml-dev)
  need_modules(ARCHIVE libarchive libarchive-dev)
else()
  list(APPEND missing pkg-config)
endif()

# Older releases of libdeflate have no pkg-config file, and libcsv has none.
find_library(DEFLATE_LIBRARY deflate)
if(NOT DEFLATE_LIBRARY)
  list(APPEND missing libdeflate-dev)
endif()
find_library(CSV_LIBRARY csv)
find_path(CSV_INCLUDE csv.h)
if(NOT CSV_LIBRARY OR NOT CSV_INCLUDE)
  list(APPEND missing libcsv-dev)
endif()
find_path(CURL_INCLUDE curl/curl.h)
if(NOT CURL_INCLUDE)
  list(APPEND missing libcurl4-openssl-dev)
endif()

if(missing)
  list(JOIN missing " " missing)
  message(FATAL_ERROR "Instar needs build packages that are missing or too old. On Debian or Ubuntu, run:\n"
                      "  sudo apt-get install ${missing}\n"
                      "Elsewhere, install their equivalents, or a wheel of Instar, which needs none of them.")
endif()
include_directories(SYSTEM ${CSV_INCLUDE} ${CURL_INCLUDE})
