# The target `fuzzers` needs Clang and INSTAR_SANITIZE=fuzzer-no-link.
# NAME.c becomes the libFuzzer program fuzz/NAME, linked to the given libraries.
function(fuzz_target name)
  add_executable(fuzz_${name} ${name}.c)
  target_link_libraries(fuzz_${name} PRIVATE fuzz_input fuzz_outside ${ARGN})
  target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  set_target_properties(fuzz_${name} PROPERTIES
    OUTPUT_NAME ${name} RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/fuzz)
  add_dependencies(fuzzers fuzz_${name})
endfunction()

add_custom_target(fuzzers)
add_library(fuzz_input STATIC input.c)
target_link_libraries(fuzz_input PUBLIC instar_data)

add_library(fuzz_outside OBJECT outside.c)
target_link_libraries(fuzz_outside PUBLIC instar_exec)
foreach(name process_worker_start process_worker_ask process_worker_fail process_worker_stop process_run
        scratch_unpack download)
  target_link_options(fuzz_outside INTERFACE LINKER:--wrap=${name})
endforeach()

add_library(fuzz_configs OBJECT configs.c)
target_link_libraries(fuzz_configs PUBLIC instar_library)
target_link_options(fuzz_configs INTERFACE LINKER:--wrap=scratch_new,--wrap=scratch_free)
target_compile_definitions(fuzz_configs PRIVATE WORKERS_DIR="${CMAKE_CURRENT_SOURCE_DIR}/workers")

fuzz_target(config instar_config)
fuzz_target(table)
fuzz_target(idx)
fuzz_target(npy)
fuzz_target(cifar)
fuzz_target(journal instar_exec)
fuzz_target(counterexample instar_tabular)
fuzz_target(reply instar_library)
fuzz_target(saved_runs instar_library)
fuzz_target(suite fuzz_configs)
fuzz_target(worker fuzz_configs)
target_link_options(fuzz_worker PRIVATE LINKER:--wrap=tester_run)

if(INSTAR_SANITIZE MATCHES fuzzer)
  # The kernels parse nothing, and take long to build and to run with sanitizers.
  target_compile_options(instar_nn PRIVATE -fno-sanitize=all)
  # These layers walk an empty array from NULL to NULL + 0, which only Clang reports.
  foreach(layer engine tabular federated aggregation)
    target_compile_options(instar_${layer} PRIVATE -fno-sanitize=pointer-overflow)
  endforeach()
endif()
