// Past any of these, the answer is a `limit` error. docs/language.md lists them for users.
#ifndef SUPPORT_LIMITS_H
#define SUPPORT_LIMITS_H

enum {
  MAX_SOURCE_BYTES = 1 << 20,
  MAX_NESTING = 200,             // brackets, blocks and defs inside one another
  MAX_EXPANSION_STEPS = 2000000, // tree nodes visited while `def` and `for` expand
  MAX_STAGES = 2000,
  MAX_UPDATES = 500, // of one stage
  MAX_STAGE_DIMENSIONS = 8,
  MAX_TUPLE_SIZE = 64,
  MAX_EXPRESSION_DEPTH = 1000, // passes recurse, and the engine's stack is small
  MAX_EXPRESSION_NODES = 1000000,
  MAX_COORDINATE = (1 << 30) - 1,
  MAX_LOOPS = 32, // of one definition, counting those that were split or fused away
  MAX_LOOP_DEPTH = 600,
  MAX_VECTOR_LANES = 1024,
  MAX_UNROLLED_COPIES = 1024,
  MAX_FUNCTION_VALUES = 100000,
  MAX_MODULE_VALUES = 600000,
};

#endif
