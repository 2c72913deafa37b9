// One call of an exported module. js/export/entry.ts writes the part that depends on the program.
//
// The memory belongs to the host, so this code may have no static data and may not use the stack:
// it declares no local array, and takes the address of no local.
#ifndef AMBRO_EXPORT_CALL_H
#define AMBRO_EXPORT_CALL_H

#include "../frame.h"
#include "buffer.h"
#include "scratch.h"

typedef union {
  Buffer *buffer;
  uint64_t param;
} Slot;

typedef struct {
  Buffer *given;
  Buffer own; // what the guard and the kernel see
  Dimension dim[AMBRO_MAX_DIMENSIONS];
} Port;

typedef struct {
  double findings[FINDING_COUNT]; // first, for the loader; or the header of a frame that failed
  int32_t code;
  uint32_t input_count, port_count;
  Slot *slots;
  Scratch scratch;
  uint32_t kernel, steps;
  Frame *frame; // NULL unless a kernel is under way
  void *local;
  uint32_t task_count, tasks_finished;
  uint32_t range; // how many tasks call_step last asked for
  Port ports[];   // the inputs, then the outputs
} Call;

// Checks the buffers' addresses, and moves to scratch those that a kernel cannot use in place.
int32_t place_buffers(Call *call);

// Copies back the outputs that were moved.
void deliver_outputs(const Call *call);

#endif
