// A call from its checks to its end. The first refusal stands, and later steps do nothing.
#include "call.h"

#include <stddef.h>

int32_t IMPORT(program_prepare)(Slot *slots, double *findings);
// Calls call_launch for the first kernel whose assumptions hold.
void IMPORT(program_choose)(Call *call);
uint32_t IMPORT(program_advance)(Call *call, uint32_t kernel, Frame *frame, void *local);
void IMPORT(program_tasks)(Call *call, uint32_t kernel, Frame *frame, void *local, uint32_t first,
                           uint32_t end);

static const double ALMOST_DONE = 0.99;

// Gives NULL if there is no memory.
Call *EXPORT(call_create)(uint32_t input_count, uint32_t port_count, uint32_t param_count) {
  uint32_t bytes =
      sizeof(Call) + port_count * sizeof(Port) + (port_count + param_count) * sizeof(Slot);
  Call *call = host_malloc(bytes);
  if (!call) return NULL;
  __builtin_memset(call, 0, bytes);
  call->input_count = input_count;
  call->port_count = port_count;
  call->slots = (Slot *)&call->ports[port_count];
  return call;
}

static void refuse(Call *call, int32_t code) {
  if (call->code == CODE_OK) call->code = code;
}

void EXPORT(call_bind)(Call *call, uint32_t index, Buffer *given, uint32_t type_code,
                       uint32_t type_bits, int32_t dimensions) {
  if (!given || given->dimensions != dimensions || (dimensions > 0 && !given->dim)) {
    refuse(call, CODE_DESCRIPTOR);
    return;
  }
  // Current Halide has made the lanes a reserved field, which is 0.
  if (given->type_code != type_code || given->type_bits != type_bits || given->type_lanes > 1)
    refuse(call, CODE_TYPE);
  Port *port = &call->ports[index];
  port->given = given;
  port->own = *given;
  port->own.dim = port->dim;
  call->slots[index].buffer = &port->own;
  for (int d = 0; d < dimensions; d++) {
    port->dim[d] = given->dim[d];
    if (port->dim[d].min != 0) refuse(call, CODE_MIN);
    if (port->dim[d].extent < 0 && index < call->input_count) refuse(call, CODE_EXTENT);
  }
}

// Gives the slot for the param's value.
Slot *EXPORT(call_param)(Call *call, uint32_t index, bool is_in_range) {
  if (!is_in_range) refuse(call, CODE_PARAM);
  return &call->slots[call->port_count + index];
}

static bool is_query(const Call *call) {
  for (uint32_t i = call->input_count; i < call->port_count; i++) {
    if (call->ports[i].given->host) return false;
  }
  return true;
}

static void answer_query(Call *call) {
  for (uint32_t i = call->input_count; i < call->port_count; i++) {
    Port *port = &call->ports[i];
    for (int d = 0; d < port->own.dimensions; d++) port->given->dim[d].extent = port->dim[d].extent;
    buffer_make_dense(port->given);
  }
}

static void check_output_extents(Call *call) {
  for (uint32_t i = call->input_count; i < call->port_count; i++) {
    const Port *port = &call->ports[i];
    for (int d = 0; d < port->own.dimensions; d++) {
      if (port->given->dim[d].extent != port->dim[d].extent) refuse(call, CODE_EXTENT);
    }
  }
}

static bool is_stride_unused(const Port *port, int d) {
  return port->dim[d].extent == 1 || buffer_elements(&port->own) == 0;
}

static void clear_unused_strides(Port *port) {
  for (int d = 0; d < port->own.dimensions; d++) {
    if (is_stride_unused(port, d)) port->dim[d].stride = 0;
  }
}

void EXPORT(call_start)(Call *call) {
  if (call->code == CODE_OK) call->code = program_prepare(call->slots, call->findings);
  if (call->code != CODE_OK) return;
  if (is_query(call)) {
    answer_query(call);
    return;
  }
  check_output_extents(call);
  if (call->code == CODE_OK) call->code = place_buffers(call);
  if (call->code != CODE_OK) return;
  for (uint32_t i = 0; i < call->port_count; i++) clear_unused_strides(&call->ports[i]);
  program_choose(call);
}

bool EXPORT(call_has_extent)(const Call *call, uint32_t index, int d, int32_t extent) {
  return call->ports[index].dim[d].extent == extent;
}

bool EXPORT(call_has_stride)(const Call *call, uint32_t index, int d, int32_t stride) {
  const Port *port = &call->ports[index];
  return port->dim[d].stride == stride || is_stride_unused(port, d);
}

void EXPORT(call_launch)(Call *call, uint32_t kernel, uint32_t frame_bytes, uint32_t local_bytes,
                         uint32_t steps) {
  // Kernels count on whole multiples of the alignment, and on room for a Frame.
  Frame *frame = scratch_allocate_zeroed(&call->scratch, frame_bytes + SCRATCH_ALIGNMENT);
  call->local = scratch_allocate_zeroed(&call->scratch, local_bytes + SCRATCH_ALIGNMENT);
  if (!frame || !call->local) {
    refuse(call, CODE_MEMORY);
    return;
  }
  frame->arguments = call->slots;
  call->frame = frame;
  call->kernel = kernel;
  call->steps = steps > 0 ? steps : 1;
}

static double progress_of(const Call *call) {
  double batch = (double)call->tasks_finished / call->task_count;
  double progress = (call->frame->steps_finished + batch) / call->steps;
  return progress < ALMOST_DONE ? progress : ALMOST_DONE;
}

// Runs up to `most` tasks of the present batch, or goes on to the next.
static void carry_on(Call *call, uint32_t most) {
  uint32_t first = call->tasks_finished;
  uint32_t left = call->task_count - first;
  if (left > 0) {
    call->tasks_finished += left < most ? left : most;
    program_tasks(call, call->kernel, call->frame, call->local, first, call->tasks_finished);
  } else {
    call->tasks_finished = 0;
    call->range = 0;
    call->task_count = program_advance(call, call->kernel, call->frame, call->local);
  }
  // Nobody cancels a kernel here, so it can only have run out of memory.
  if (call->frame->status != 0) {
    __builtin_memcpy(call->findings, call->frame, FRAME_HEADER_BYTES);
    refuse(call, CODE_MEMORY);
  }
  if (call->code == CODE_OK && call->task_count > 0) return;
  if (call->code == CODE_OK) deliver_outputs(call);
  call->frame = NULL;
}

// Does a slice of the work. Each batch starts with one task, and takes more while slices are short.
// Gives the progress, which is 1 only when there is no more to do.
double EXPORT(call_step)(Call *call, bool was_short) {
  uint32_t last = call->range;
  call->range = was_short && last <= UINT32_MAX / 2 ? 2 * last : last / 2;
  if (call->range == 0) call->range = 1;
  if (call->frame) carry_on(call, call->range);
  return call->frame ? progress_of(call) : 1;
}

// Frees the call, finished or not, and gives its code.
int32_t EXPORT(call_end)(Call *call) {
  int32_t code = call->code;
  scratch_free_all(&call->scratch);
  host_free(call);
  return code;
}

// Takes what call_create gave, NULL included, to its end.
int32_t EXPORT(call_finish)(Call *call) {
  if (!call) return CODE_MEMORY;
  while (call->frame) carry_on(call, UINT32_MAX);
  return call_end(call);
}

// The kernels' `env.reserve`.
void *EXPORT(call_reserve)(Call *call, void *old, uint32_t bytes) {
  scratch_free(old);
  return scratch_allocate(&call->scratch, (double)bytes + SCRATCH_ALIGNMENT);
}
