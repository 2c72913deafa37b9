// The start of a kernel's frame, as the two drivers see it.
#ifndef AMBRO_RUNTIME_FRAME_H
#define AMBRO_RUNTIME_FRAME_H

#include "../src/abi.h"

#include <stdatomic.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
  atomic_uint status;
  void *arguments;
  uint32_t is_parallel;
  atomic_uint steps_finished;
} Frame;

_Static_assert(offsetof(Frame, status) == FRAME_STATUS &&
                   offsetof(Frame, arguments) == FRAME_ARGUMENTS &&
                   offsetof(Frame, is_parallel) == FRAME_IS_PARALLEL &&
                   offsetof(Frame, steps_finished) == FRAME_STEPS_DONE,
               "generated code relies on this layout");

#endif
