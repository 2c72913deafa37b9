// The numbers that the compiler, the runtime and the wrapper agree on. docs/abi.md explains them.
// The build copies them to js/compiler/abi.ts, so each is a plain whole number on a line of its
// own.
#ifndef AMBRO_ABI_H
#define AMBRO_ABI_H

enum {
  AMBRO_MAX_DIMENSIONS = 6,
  AMBRO_VARIES = -2147483648, // an extent or stride that is known only at run time
};

// The flags of a request.
enum {
  AMBRO_SHARED_MEMORY = 1, // the module imports a shared memory
  AMBRO_EXPLAIN = 2,       // the report includes the schedule and the loop nest as text
  AMBRO_TRACE = 4,         // the kernel tells the host of each point that it computes or loads
  AMBRO_NO_POINTS = 8,     // with AMBRO_TRACE: it tells only of storage and tasks
  AMBRO_REGION = 16,       // the module is for a box of each output, which is given at run time
  AMBRO_PAUSES = 32,       // the kernel can return in the middle of a loop, and go on from there
  AMBRO_PASSES = 64,       // with AMBRO_EXPLAIN: also each pass's time, and what it left
};

// The arguments of a run, and what the guard finds.
enum {
  ARGUMENT_BYTES = 8,
  BOX_LAST = 4, // in a slot that holds a box's two ends
  FINDING_BYTES = 8,
  FINDING_COUNT = 32,
};

// A halide_buffer_t on wasm32, and each of its dimensions. Callers of exports rely on these.
enum {
  DESCRIPTOR_HOST = 12,
  DESCRIPTOR_TYPE_CODE = 24,
  DESCRIPTOR_TYPE_BITS = 25,
  DESCRIPTOR_TYPE_LANES = 26,
  DESCRIPTOR_RANK = 28,
  DESCRIPTOR_DIMENSIONS = 32,
  DESCRIPTOR_BYTES = 40,
  DIMENSION_EXTENT = 4,
  DIMENSION_STRIDE = 8,
  DIMENSION_BYTES = 16,
};

// The header of a kernel's frame.
enum {
  FRAME_STATUS = 0,
  FRAME_ARGUMENTS = 4,
  FRAME_IS_PARALLEL = 8,
  FRAME_STEPS_DONE = 12,
  FRAME_STATE = 16, // the kernel's own
  FRAME_LACKING_BYTES = 24,
  FRAME_LACKING_NAME = 32,
  FRAME_HEADER_BYTES = 64,
};

enum {
  STATUS_RUNNING = 0,
  STATUS_CANCELLED = 1,
  STATUS_OUT_OF_MEMORY = 2,
  STATUS_FAULT = 3,
};

// The pool.
enum {
  MOST_WORKERS = 64,
  MOST_JOBS = 64, // that workers serve at once: one for each bit of a word
  PAUSED = -1,    // in place of a count of tasks
};

// What an exported function gives. A positive code is the guard's.
enum {
  CODE_OK = 0,
  CODE_DESCRIPTOR = -1,
  CODE_TYPE = -2,
  CODE_MIN = -3,
  CODE_EXTENT = -4,
  CODE_HOST = -5,
  CODE_PARAM = -6,
  CODE_OVERLAP = -7,
  CODE_MEMORY = -8,
};

#endif
