// The compiler's whole public interface. docs/abi.md describes what the modules it makes expect.
//
// The compiler does no I/O and keeps nothing between calls: each call parses the source afresh.
#ifndef AMBROTYPE_H
#define AMBROTYPE_H

#include "abi.h"

#include <stdint.h>

// Overrides a top-level const. `value` is "true", "false" or a decimal number.
typedef struct {
  const char *name;
  const char *value;
} AmbroConstant;

// A module that `import` can name. The caller's own hides a standard one of the same name.
typedef struct {
  const char *name;
  const char *text;
  uint32_t length;
} AmbroModule;

// What generated code may assume of one buffer. Strides count elements.
typedef struct {
  int32_t extent[AMBRO_MAX_DIMENSIONS];
  int32_t stride[AMBRO_MAX_DIMENSIONS];
} AmbroLayout;

// Has the automatic planner take another of its candidates, for one of the report's `decisions`.
typedef struct {
  uint32_t stage, kind;
  uint32_t rank; // 0 is its own choice
} AmbroTweak;

// On wasm32 every field is a 32-bit word. Text is UTF-8.
typedef struct {
  const char *source;
  uint32_t source_length;
  // NULL for the source's own block, else "auto", "reference" or the inside of a schedule block.
  const char *schedule;
  uint32_t schedule_length;
  const AmbroConstant *constants;
  uint32_t constant_count;
  // One for each input and then each output, in the order declared. Only ambro_generate reads it.
  const AmbroLayout *layouts;
  uint32_t flags;
  const AmbroTweak *tweaks;
  uint32_t tweak_count;
  const AmbroModule *modules;
  uint32_t module_count;
  // Those of src/stdlib but "math". A program that imports none needs none.
  const AmbroModule *standard_modules;
  uint32_t standard_module_count;
} AmbroRequest;

// `report` is JSON. If it has an "error" key there is no module.
typedef struct {
  const char *report;
  uint32_t report_length;
  const uint8_t *module;
  uint32_t module_length;
} AmbroResult;

// Checks the program and its schedule. Gives the signature and the guard module.
AmbroResult *ambro_check(const AmbroRequest *request);

// Makes the kernel module for one set of layouts.
AmbroResult *ambro_generate(const AmbroRequest *request);

// Makes the shaders for one set of channel counts, and their planner module. With no layouts it
// only checks that WebGPU has the program's types. The program must have passed ambro_check.
AmbroResult *ambro_generate_wgsl(const AmbroRequest *request);

// The calls above give NULL only when there is no memory even for an error report.
void ambro_free_result(AmbroResult *result);

#endif
