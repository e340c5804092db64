# The target `fuzzers` needs Clang and INSTAR_SANITIZE=fuzzer-no-link.
# NAME.c becomes the libFuzzer program fuzz/NAME, linked to the given libraries.
function(fuzz_target name)
  add_executable(fuzz_${name} ${name}.c)
  target_link_libraries(fuzz_${name} PRIVATE fuzz_input ${ARGN})
  target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  set_target_properties(fuzz_${name} PROPERTIES
    OUTPUT_NAME ${name} RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/fuzz)
  add_dependencies(fuzzers fuzz_${name})
endfunction()

add_custom_target(fuzzers)
add_library(fuzz_input STATIC input.c)
target_link_libraries(fuzz_input PUBLIC instar_data)

fuzz_target(config instar_config)
fuzz_target(table)
fuzz_target(idx)
fuzz_target(npy)
fuzz_target(cifar)
fuzz_target(journal instar_exec)
fuzz_target(counterexample instar_tabular)
fuzz_target(reply instar_tabular)
# Not the whole federated layer, whose kernels take long to build.
target_sources(fuzz_reply PRIVATE ${PROJECT_SOURCE_DIR}/src/federated/subjects/command_result.c
                                  ${PROJECT_SOURCE_DIR}/src/federated/subjects/command_arrays.c
                                  ${PROJECT_SOURCE_DIR}/src/federated/result.c)
