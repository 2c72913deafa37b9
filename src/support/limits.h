// Past any of these, the answer is a `limit` error. docs/limits.md lists them for users.
#ifndef SUPPORT_LIMITS_H
#define SUPPORT_LIMITS_H

enum {
  MAX_SOURCE_BYTES = 1 << 20,
  MAX_TOKEN_BYTES = 1000,
  MAX_NESTING = 200,             // brackets, blocks or imports inside one another
  MAX_EXPANSION_DEPTH = 400,     // the same, with the bodies of the defs that are called
  MAX_EXPANSION_STEPS = 2000000, // tree nodes visited while `def` and `for` expand
  MAX_DECLARATIONS = 10000,      // inputs, outputs and params
  MAX_ARGUMENTS = 256,           // of a built-in function
  MAX_STAGES = 2000,
  MAX_UPDATES = 500, // of one stage
  MAX_STAGE_DIMENSIONS = 8,
  MAX_TUPLE_SIZE = 64,
  MAX_TABLE_ENTRIES = 4096,
  MAX_EXPRESSION_DEPTH = 1000, // passes recurse, and the engine's stack is small
  MAX_EXPRESSION_NODES = 1000000,
  MAX_RANGE_DEPTH = 2000, // operations that an index's range is followed through, across stages
  MAX_DEFINITION_NODES = 40000, // with all that it inlines
  MAX_INLINED_STEPS = 10000000, // for one point: reductions inlined into reductions multiply
  MAX_SCHEDULE_STEPS = 1 << 20, // of the reductions in a condition of a schedule
  MAX_TRACED_READS = 5000,
  MAX_COORDINATE = (1 << 30) - 1,
  MAX_LOOPS = 32, // of one definition, counting those that were split or fused away
  MAX_LOOP_DEPTH = 600,
  MAX_VECTOR_LANES = 1024,
  MAX_UNROLLED_COPIES = 1024,
  MAX_FUNCTION_VALUES = 100000,
  MAX_MODULE_VALUES = 600000,
  MAX_LOCALS = 50000, // of one function: with the next, what engines accept
  MAX_PARAMETERS = 1000,
  MAX_ARENA_BYTES = 256 << 20,
  MAX_WORK = 100000000, // see work.h
};

#endif
