# Generates math_header, which the compiler includes, and importable_header, which native tests do.
find_program(NODE node REQUIRED)
set(stdlib ${CMAKE_CURRENT_LIST_DIR}/../src/stdlib)
set(math_modules ${stdlib}/math.ambro)
file(GLOB importable_modules CONFIGURE_DEPENDS ${stdlib}/*.ambro)

foreach(part math importable)
  set(${part}_header ${CMAKE_BINARY_DIR}/generated/stdlib_${part}.h)
  add_custom_command(
    OUTPUT ${${part}_header}
    COMMAND ${NODE} ${CMAKE_CURRENT_LIST_DIR}/embed-stdlib.mjs ${part} ${${part}_header}
    DEPENDS ${CMAKE_CURRENT_LIST_DIR}/embed-stdlib.mjs ${CMAKE_CURRENT_LIST_DIR}/lib/stdlib.mjs
            ${${part}_modules}
    VERBATIM)
endforeach()
