# The libFuzzer targets. run.mjs builds them, with clang.
cmake_minimum_required(VERSION 3.20)
project(ambrotype_fuzzers C)

set(CMAKE_C_STANDARD 11)
set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)
add_compile_options(-O1 -gline-tables-only -fno-omit-frame-pointer -ffp-contract=off ${sanitizers})
add_link_options(${sanitizers} -fsanitize=fuzzer)

get_filename_component(root ${CMAKE_SOURCE_DIR}/../.. ABSOLUTE)
find_program(NODE node REQUIRED)
file(GLOB_RECURSE compiler_sources CONFIGURE_DEPENDS ${root}/src/*.c)
file(GLOB stdlib_modules CONFIGURE_DEPENDS ${root}/src/stdlib/*.ambro)

set(stdlib_header ${CMAKE_BINARY_DIR}/generated/stdlib_sources.h)
add_custom_command(
  OUTPUT ${stdlib_header}
  COMMAND ${NODE} ${root}/scripts/embed-stdlib.mjs ${stdlib_header} ${stdlib_modules}
  DEPENDS ${stdlib_modules}
  VERBATIM)

add_library(covered STATIC ${compiler_sources} ${stdlib_header})
target_include_directories(covered PUBLIC ${root}/src ${CMAKE_BINARY_DIR}/generated)
target_link_libraries(covered PUBLIC m)
# Tracing comparisons costs several times the run, and the mutator knows the words already.
target_compile_options(covered PRIVATE -fsanitize-coverage=inline-8bit-counters,pc-table)

add_executable(parser parser.c)
add_executable(compiler compiler.c mutator.c)
target_link_libraries(parser PRIVATE covered)
target_link_libraries(compiler PRIVATE covered)
