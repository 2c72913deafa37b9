# emcc will not link a standalone module over shared memory, so the toolchain's own linker does.
get_filename_component(emscripten_bin ${CMAKE_C_COMPILER} DIRECTORY)
execute_process(COMMAND ${emscripten_bin}/em-config LLVM_ROOT OUTPUT_VARIABLE llvm_root
                OUTPUT_STRIP_TRAILING_WHITESPACE)
string(REGEX MATCH "^[0-9]+" llvm_major ${CMAKE_C_COMPILER_VERSION})
find_program(WASM_LD NAMES wasm-ld-${llvm_major} wasm-ld NAMES_PER_DIR HINTS ${llvm_root} REQUIRED)

file(GLOB runtime_sources CONFIGURE_DEPENDS *.c)
add_library(runtime_objects OBJECT ${runtime_sources})
target_compile_options(runtime_objects PRIVATE -O2 -fno-builtin -matomics -mbulk-memory
                                               -mmutable-globals -mnontrapping-fptoint -msimd128)

set(runtime_module ${CMAKE_BINARY_DIR}/runtime.wasm)
add_custom_command(
  OUTPUT ${runtime_module}
  COMMAND ${WASM_LD} $<TARGET_OBJECTS:runtime_objects> -o ${runtime_module} --no-entry
          --import-memory --shared-memory --initial-memory=65536 --max-memory=4294967296
          -z stack-size=16384 --stack-first --export=__stack_pointer
  DEPENDS runtime_objects $<TARGET_OBJECTS:runtime_objects>
  COMMAND_EXPAND_LISTS VERBATIM)
add_custom_target(runtime DEPENDS ${runtime_module})

# `ambrotype build` links the driver into each module that it exports. Jump tables would be static
# data, which has no place in the host's memory.
file(GLOB driver_sources CONFIGURE_DEPENDS export/*.c)
add_library(driver_objects OBJECT ${driver_sources})
target_compile_options(driver_objects PRIVATE -Os -fno-builtin -fno-jump-tables -mbulk-memory
                                              -mnontrapping-fptoint)

set(driver_module ${CMAKE_BINARY_DIR}/driver.wasm)
add_custom_command(
  OUTPUT ${driver_module}
  COMMAND ${WASM_LD} $<TARGET_OBJECTS:driver_objects> -o ${driver_module} --no-entry
          --import-memory --initial-memory=65536 -z stack-size=16
  DEPENDS driver_objects $<TARGET_OBJECTS:driver_objects>
  COMMAND_EXPAND_LISTS VERBATIM)
add_custom_target(driver DEPENDS ${driver_module})
