# The libFuzzer targets. run.mjs builds them, with clang.
cmake_minimum_required(VERSION 3.20)
project(ambrotype_fuzzers C)

set(CMAKE_C_STANDARD 11)
set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)
add_compile_options(-O1 -gline-tables-only -fno-omit-frame-pointer -ffp-contract=off ${sanitizers})
add_link_options(${sanitizers} -fsanitize=fuzzer)

get_filename_component(root ${CMAKE_SOURCE_DIR}/../.. ABSOLUTE)
include(${root}/scripts/stdlib.cmake)
file(GLOB_RECURSE compiler_sources CONFIGURE_DEPENDS ${root}/src/*.c)

add_library(covered STATIC ${compiler_sources} ${math_header} ${importable_header})
target_include_directories(covered PUBLIC ${root}/src ${CMAKE_BINARY_DIR}/generated)
target_link_libraries(covered PUBLIC m)
# Tracing comparisons costs several times the run, and the mutator knows the words already.
target_compile_options(covered PRIVATE -fsanitize-coverage=inline-8bit-counters,pc-table)

add_executable(parser parser.c)
add_executable(compiler compiler.c mutator.c)
target_link_libraries(parser PRIVATE covered)
target_link_libraries(compiler PRIVATE covered)
