// What an exported module promises to its callers. docs/export.md describes it.

import * as abi from '../compiler/abi.js';

/** It changes only when a caller of the exported function would have to. */
export const FORMAT = 1;

/** Every file of an export holds this, so that a later build knows which files it may replace. */
export const MARK = 'Made by ambrotype build';

export const CODES = [
  {
    code: abi.CODE_DESCRIPTOR,
    name: 'DESCRIPTOR',
    meaning: 'a descriptor or its dim is null, or it has the wrong count of dimensions',
  },
  { code: abi.CODE_TYPE, name: 'TYPE', meaning: 'a buffer has the wrong element type' },
  { code: abi.CODE_MIN, name: 'MIN', meaning: 'a min is not 0' },
  {
    code: abi.CODE_EXTENT,
    name: 'EXTENT',
    meaning: "an input's extent is negative, or an output's is not what the program gives",
  },
  {
    code: abi.CODE_HOST,
    name: 'HOST',
    meaning: 'a buffer with elements has a null host, or reaches outside the memory',
  },
  { code: abi.CODE_PARAM, name: 'PARAM', meaning: 'a param is outside its type or its range' },
  { code: abi.CODE_OVERLAP, name: 'OVERLAP', meaning: 'an output overlaps itself or another output' },
  { code: abi.CODE_MEMORY, name: 'MEMORY', meaning: 'out of memory' },
] as const;
