// Writes an export's C header.

import type { CheckReport, ParamReport } from '../compiler/binding.js';
import { bufferComment, paramComment } from './comments.js';
import { CODES } from './format.js';

// Each part has a guard of its own, so that several exports and Halide's header can be included together.
const COMMON = `#include <stdint.h>

#if !defined(HALIDE_HALIDERUNTIME_H) && !defined(AMBROTYPE_BUFFER)
#define AMBROTYPE_BUFFER
enum { halide_type_int = 0, halide_type_uint = 1, halide_type_float = 2 };

struct halide_type_t {
  uint8_t code, bits;
  uint16_t lanes;
};

typedef struct halide_dimension_t {
  int32_t min, extent, stride;
  uint32_t flags;
} halide_dimension_t;

typedef struct halide_buffer_t {
  uint64_t device;
  const void *device_interface;
  uint8_t *host;
  uint64_t flags;
  struct halide_type_t type;
  int32_t dimensions;
  halide_dimension_t *dim;
  void *padding;
} halide_buffer_t;
#endif

#ifndef AMBROTYPE_CODES
#define AMBROTYPE_CODES
enum {
  AMBROTYPE_OK = 0,
${CODES.map(({ name, code }) => `  AMBROTYPE_ERROR_${name} = ${code},`).join('\n')}
};
#endif`;

/** The narrow types pass as `int32_t`, so that a value out of range is refused and not cut short. */
const C_TYPES: Partial<Record<ParamReport['type'], string>> = {
  u32: 'uint32_t',
  i64: 'int64_t',
  u64: 'uint64_t',
  f32: 'float',
  f64: 'double',
};

function identifierFor(name: string): string {
  return name.replace(/\W/g, '_').replace(/^(?![a-z])/i, 'program_');
}

/** Octal escapes have a fixed length, and keep `?` out of trigraphs. */
function stringLiteral(text: string): string {
  const characters = Array.from(new TextEncoder().encode(text), (byte) => {
    const character = String.fromCharCode(byte);
    if (character === '\n') return '\\n';
    return /[^ -~]|["\\?]/.test(character) ? `\\${byte.toString(8).padStart(3, '0')}` : character;
  });
  return `"${characters.join('')}"`;
}

export function header(name: string, { inputs, params, outputs, checks }: CheckReport): string {
  const prefix = identifierFor(name);
  // A program's names may be keywords or macros in C.
  const parameters = [
    ...inputs.map((input) => `${bufferComment(input)} const halide_buffer_t *in_${input.name}`),
    ...params.map((param) => `${paramComment(param)} ${C_TYPES[param.type] ?? 'int32_t'} param_${param.name}`),
    ...outputs.map((output) => `${bufferComment(output)} halide_buffer_t *out_${output.name}`),
  ];
  const cases = [
    ...CODES.map(({ name, meaning }) => `case AMBROTYPE_ERROR_${name}: return ${stringLiteral(meaning)};`),
    ...checks.map(({ message }, index) => `case ${index + 1}: return ${stringLiteral(message)};`),
  ];
  return `#ifndef AMBROTYPE_EXPORT_${prefix}
#define AMBROTYPE_EXPORT_${prefix}

${COMMON}

#ifdef __cplusplus
extern "C" {
#endif

/** If every output has a null host, this only fills in their extents and dense strides. */
__attribute__((import_module("${prefix}"), import_name("run"))) int ${prefix}_run(
    ${parameters.join(',\n    ')});

/** What a code from ${prefix}_run means. */
static inline const char *${prefix}_message(int code) {
  switch (code) {
  case AMBROTYPE_OK: return "no error";
  ${cases.join('\n  ')}
  default: return "unknown code";
  }
}

#ifdef __cplusplus
}
#endif

#endif
`;
}
