# Under Emscripten this makes the two compilers and the runtime. Natively it makes the C unit
# tests, with sanitizers. scripts/build.mjs drives both.
cmake_minimum_required(VERSION 3.20)
project(ambrotype C)

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# Folding a constant must round as the generated code does, so nothing may be fused.
add_compile_options(-Wall -Wextra -Werror -ffp-contract=off)

include(scripts/stdlib.cmake)
file(GLOB_RECURSE compiler_sources CONFIGURE_DEPENDS src/*.c)
set(compiler_includes src ${CMAKE_BINARY_DIR}/generated)

if(EMSCRIPTEN)
  add_library(objects OBJECT ${compiler_sources} ${math_header})
  target_include_directories(objects PRIVATE ${compiler_includes})
  # -O2 throughout is a fifth larger, and a first compile is no faster, since the engine has more to
  # translate. SIMD is only for copying structs.
  target_compile_options(
    objects PRIVATE -Oz -DNDEBUG -mbulk-memory -mnontrapping-fptoint -msign-ext -msimd128
                    -fno-vectorize -fno-slp-vectorize -fno-unroll-loops -sSUPPORT_LONGJMP=wasm)
  # With -Oz, emcc forbids all inlining, which makes compiles a fifth slower. Hoisting out of loops
  # and branches adds locals, and 1% to the size. Inlining only what makes no more code saves 0.4%,
  # for compiles that are up to 5% slower.
  target_compile_options(objects PRIVATE -finline-functions)
  foreach(option disable-machine-licm disable-licm-promotion enable-pre=false enable-load-pre=false
                 inline-threshold=0)
    target_compile_options(objects PRIVATE "SHELL:-mllvm -${option}")
  endforeach()
  # Two fifths of a compile's time is spent in these.
  set(hot_sources support/arena.c support/map.c support/work.c ir/affine.c ir/expr.c ir/order.c
                  ir/range.c ir/rewrite.c wasm/code.c)
  list(TRANSFORM hot_sources PREPEND src/)
  set_source_files_properties(${hot_sources} PROPERTIES COMPILE_OPTIONS -Os)

  # Each module keeps only the code that its own entry points reach.
  function(add_compiler name entry_points)
    add_executable(${name} $<TARGET_OBJECTS:objects>)
    set_target_properties(${name} PROPERTIES SUFFIX ".wasm")
    # -O1 keeps the toolchain's own Binaryen, whose version varies, out of the link. With the stack
    # first, an overflow traps instead of overwriting data.
    target_link_options(
      ${name} PRIVATE -O1 --profiling-funcs --no-entry -sSTANDALONE_WASM -sWASM_BIGINT
      -sSUPPORT_LONGJMP=wasm -sALLOW_MEMORY_GROWTH -sMAXIMUM_MEMORY=1GB -sINITIAL_MEMORY=8MB
      -sMALLOC=none -sTOTAL_STACK=4MB -Wl,--stack-first
      --js-library=${CMAKE_SOURCE_DIR}/scripts/host-functions.js
      -sEXPORTED_FUNCTIONS=${entry_points},_ambro_free_result,_malloc,_free)
  endfunction()
  add_compiler(compiler _ambro_check,_ambro_generate)
  add_compiler(wgsl-compiler _ambro_generate_wgsl)

  add_subdirectory(wasm-runtime)
else()
  set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)
  add_compile_options(-O1 -g -fno-omit-frame-pointer ${sanitizers})
  add_link_options(${sanitizers})

  add_library(compiler STATIC ${compiler_sources} ${math_header} ${importable_header})
  target_include_directories(compiler PUBLIC ${compiler_includes})
  target_link_libraries(compiler PUBLIC m)

  enable_testing()
  file(GLOB unit_tests CONFIGURE_DEPENDS tests/unit/*_test.c)
  foreach(source ${unit_tests})
    get_filename_component(name ${source} NAME_WE)
    add_executable(${name} ${source})
    target_link_libraries(${name} PRIVATE compiler)
    add_test(NAME ${name} COMMAND ${name} WORKING_DIRECTORY ${CMAKE_SOURCE_DIR})
  endforeach()
endif()
