// Changes to the stages that give a GPU more to do at once.
#include "analysis/associativity.h"
#include "analysis/cost.h"
#include "analysis/dependences.h"
#include "rewrite/factor.h"
#include "rewrite/windows.h"
#include "wgsl/gpu.h"

// Fewer steps than this are not worth a dispatch, or the contention of atomics.
enum { LONG_LOOP = 64, MIN_RECTANGLE = 49 };

// Updates need a word for each point, so a narrow output is packed by a stage of its own.
static void detach_output(Compiler *c, Program *program, Port *port) {
  Stage *stage = port->stage;
  if (!has_updates(stage) || type_bytes(port->type) == WORD_BYTES) return;
  Stage *copy = new_copy_of(c, program, stage);
  copy->table.name = format(c, "%s.buffer", port->name);
  copy->stays_at_root = true;
  copy->port = port;
  stage->port = NULL;
  port->stage = copy;
}

static bool is_long(const Expr *range) {
  return range->range.hi - range->range.lo >= LONG_LOOP;
}

static void note_rewrite(Compiler *c, Chains *rewrites, Stage *stage, ActionKind kind) {
  Chain *chain = NEW(c, Chain);
  chain->stage = stage;
  PUSH(c, chain->actions, (Action){.kind = kind});
  PUSH(c, *rewrites, chain);
}

// A reduction over a whole image would be one invocation. If its order does not matter, each of its
// rows becomes a point of a new stage. False if there is none such.
static bool split_reduction(Compiler *c, Program *program, Stage *stage, Chains *rewrites) {
  Reductions found = find_regroupable(c, stage);
  for (int i = 0; i < found.count; i++) {
    const Reduction *reduction = &found.items[i];
    Expr *rows = slowest_range(c, reduction);
    bool has_long_rows = false;
    for (int k = 0; k < reduction->ranges.count; k++)
      has_long_rows |= reduction->ranges.items[k] != rows && is_long(reduction->ranges.items[k]);
    if (!rows || !has_long_rows) continue;
    factor_reduction(c, program, reduction, rows, variable_name(rows),
                     unused_stage_name(c, program, stage, "rows"));
    note_rewrite(c, rewrites, stage, ACTION_RFACTOR);
    return true;
  }
  return false;
}

// Every point is an invocation, so none can run on from the one before. But a rectangle takes two
// passes, and a long extreme three. False if there is no such window.
static bool shorten_window(Compiler *c, Program *program, Stage *stage, Chains *rewrites) {
  Windows found = find_windows(c, stage, stage->definitions.items[0]);
  for (int i = 0; i < found.count; i++) {
    const Window *w = &found.items[i];
    if (w->reduction.ranges.count > w->reduction.loops.count)
      continue; // it is in two passes already
    double steps = 1;
    for (int k = 0; k < w->reduction.ranges.count; k++)
      steps *= likely_steps(w->reduction.ranges.items[k]);
    bool is_rectangle = w->reduction.ranges.count > 1 && likely_steps(w->range) > 2;
    if (is_rectangle ? steps < MIN_RECTANGLE : w->length->range.hi < LONG_LOOP) continue;
    if (!is_rectangle && !suits_window(w, WINDOW_LADDER)) continue;
    rewrite_window(c, program, w, is_rectangle ? WINDOW_SEPARATE : WINDOW_LADDER,
                   unused_stage_name(c, program, stage, "terms"));
    note_rewrite(c, rewrites, stage, is_rectangle ? ACTION_SEPARATE : ACTION_LADDER);
    return true;
  }
  return false;
}

// Stages that this adds come round again, so a reduction over three ranges is split twice.
Chains add_gpu_stages(Compiler *c, Program *program) {
  Chains rewrites = {0};
  for (int i = 0; i < program->outputs.count; i++)
    detach_output(c, program, program->outputs.items[i]);
  for (int i = 0; i < program->iterations.count; i++) {
    const Iteration *iteration = program->iterations.items[i];
    if (iteration->changed->index >= 0)
      iteration->changed->definitions.items[0]->values[0] = any_difference(c, iteration, false);
  }
  link_stages(c, program);
  for (int i = 0; i < program->all_stages.count; i++) {
    Stage *stage = program->all_stages.items[i];
    if (is_input(stage) || stage->index < 0) continue;
    bool (*improve)(Compiler *, Program *, Stage *, Chains *) =
        stage->dimensions > 1 ? shorten_window : split_reduction;
    int first_added = program->all_stages.count;
    while (program->all_stages.count < MAX_STAGES / 2 && improve(c, program, stage, &rewrites))
      continue;
    for (int k = first_added; k < program->all_stages.count && stage->dimensions <= 1; k++)
      program->all_stages.items[k]->stays_at_root = true;
  }
  return rewrites;
}

// Atomics pay where an update has long ranges that would otherwise run in order, and too few points
// of its own to fill the device.
static bool needs_atomics(Gpu *gpu, const Stage *stage, int index) {
  const Definition *update = stage->definitions.items[index];
  const Box *box = &home_of_stage(gpu, stage)->boxes[index];
  int free_axes = 0;
  bool has_long_serial_range = false;
  for (int d = 0; d < stage->dimensions; d++)
    free_axes += is_pure_dimension(stage, update, d) && most_extent(box, d) >= LONG_LOOP;
  for (int i = 0; i < update->ranges.count; i++) {
    Expr *range = update->ranges.items[i];
    bool is_independent = is_independent_range(gpu->c, stage, update, range, 0);
    free_axes += is_independent && is_long(range);
    has_long_serial_range |= !is_independent && is_long(range);
  }
  return has_long_serial_range && free_axes < 2;
}

static void make_atomic(Gpu *gpu, Stage *stage, Definition *update) {
  Compiler *c = gpu->c;
  int count = stage->table.component_count;
  Op *ops = NEW_ARRAY(c, Op, count);
  Expr **operands = NEW_ARRAY(c, Expr *, count);
  for (int k = 0; k < count; k++) {
    Type type = stage->table.types[k];
    Combination found;
    if (!is_integer(type) || type != stage->table.types[0]) return;
    if (!match_update(c, stage, update, k, &found) || found.op == OP_MUL) return;
    ops[k] = found.op;
    Expr *nothing = identity_of(c, found.op, type, type_range(type));
    operands[k] = ir_when(c, WHEN_NARROWS, update->filter, found.term, nothing);
  }
  update->values = operands;
  update->filter = ir_bool(c, true);
  map_put(c, &gpu->atomic_ops, update, ops);
}

void choose_atomic_updates(Gpu *gpu) {
  for (int i = 0; i < gpu->program->stages.count; i++) {
    Stage *stage = gpu->program->stages.items[i];
    for (int k = 1; k < stage->definitions.count && home_of_stage(gpu, stage)->boxes; k++) {
      if (needs_atomics(gpu, stage, k)) make_atomic(gpu, stage, stage->definitions.items[k]);
    }
  }
}
