# Puts data/, python/, adapters/ and the report's style sheet inside the program, so that it runs wherever it is copied.
file(GLOB_RECURSE embedded CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} data/* python/instar/*.py adapters/* src/*.css)
list(FILTER embedded EXCLUDE REGEX "\\.md$|__pycache__")

set(blobs "")
set(rows "")
foreach(name ${embedded})
  string(MAKE_C_IDENTIFIER "embedded_${name}" symbol)
  string(APPEND blobs "EMBED(${symbol}, \"${PROJECT_SOURCE_DIR}/${name}\");\n")
  string(APPEND rows "    { \"${name}\", ${symbol}, ${symbol}_end },\n")
endforeach()
configure_file(cmake/embedded_files.c.in embedded_files.c @ONLY)

list(TRANSFORM embedded PREPEND ${PROJECT_SOURCE_DIR}/)
set_source_files_properties(${PROJECT_BINARY_DIR}/embedded_files.c PROPERTIES OBJECT_DEPENDS "${embedded}")
target_sources(instar_base PRIVATE ${PROJECT_BINARY_DIR}/embedded_files.c)
