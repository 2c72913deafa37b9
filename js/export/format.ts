// What an exported module promises to its callers. docs/export.md describes it.

/** It changes only when a caller of the exported function would have to. */
export const FORMAT = 1;

/** Every file of an export holds this, so that a later build knows which files it may replace. */
export const MARK = 'Made by ambrotype build';

/** As in wasm-runtime/export/call.h. */
export const CODES = [
  { code: -1, name: 'DESCRIPTOR', meaning: 'a descriptor or its dim is null, or it has the wrong count of dimensions' },
  { code: -2, name: 'TYPE', meaning: 'a buffer has the wrong element type' },
  { code: -3, name: 'MIN', meaning: 'a min is not 0' },
  { code: -4, name: 'EXTENT', meaning: "an input's extent is negative, or an output's is not what the program gives" },
  { code: -5, name: 'HOST', meaning: 'a buffer with elements has a null host, or reaches outside the memory' },
  { code: -6, name: 'PARAM', meaning: 'a param is outside its type or its range' },
  { code: -7, name: 'OVERLAP', meaning: 'an output overlaps itself or another output' },
  { code: -8, name: 'MEMORY', meaning: 'out of memory' },
] as const;
