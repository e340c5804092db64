# Only these files may use the wider instructions; src/nn/isa.c checks the CPU before it calls them.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64|amd64)$")
  set_source_files_properties(src/nn/isa_avx2.c PROPERTIES COMPILE_OPTIONS "-mavx2;-mfma")
  set_source_files_properties(src/nn/isa_avx512.c PROPERTIES COMPILE_OPTIONS "-mavx512f;-mfma")
endif()

if(INSTAR_TESTS)
  add_executable(print_bits tests/nn/print_bits.c)
  target_link_libraries(print_bits PRIVATE instar_nn)
endif()

if(INSTAR_TESTS AND NOT INSTAR_SANITIZE)
  add_executable(time_kernels bench/time_kernels.c)
  target_link_libraries(time_kernels PRIVATE instar_nn)

  # Lets tests/nn call the library from Python, beside PyTorch.
  add_library(nn_for_tests MODULE src/base/rng.c src/base/stable_math.c $<TARGET_OBJECTS:instar_nn>)
  target_link_libraries(nn_for_tests PRIVATE m)
endif()
