// The planner: a wasm module that works out, for a region of the outputs, each buffer's box, each
// dispatch's grid and every value that is the same throughout. It has the 64 bits that WGSL lacks.
#include "lower/lowering.h"
#include "wgsl/gpu.h"

static void note_slot(Gpu *gpu, const Expr *value, int slot) {
  int *kept = NEW(gpu->c, int);
  *kept = slot;
  map_put(gpu->c, &gpu->slots, value, kept);
}

int plan_values(Gpu *gpu, Expr *const *values, int count) {
  int first = gpu->slot_count;
  for (int i = 0; i < count; i++) {
    Expr *word = values[i]->type == TYPE_BOOL ? ir_narrow(gpu->c, values[i]) : values[i];
    add_poke(gpu->c, &gpu->planner, gpu->plan, WORD_BYTES * gpu->slot_count++, word);
  }
  return first;
}

int slot_of(Gpu *gpu, Expr *value) {
  if (!map_get(&gpu->slots, value)) note_slot(gpu, value, plan_values(gpu, &value, 1));
  return *(int *)map_get(&gpu->slots, value);
}

// A loop may be long, and the planner runs on the caller's thread. But one under 64-bit arithmetic
// is part of a box, where the guard allows only short ones.
bool is_planned(const Gpu *gpu, const Expr *e) {
  if (map_get(&gpu->slots, e)) return true;
  if (!ir_is_uniform(e) || is_const(e)) return false;
  return !e->has_fold || (e->op != OP_FOLD && is_wide(e->args[0]->type));
}

Expr *planned_variable(Gpu *gpu, const char *name) {
  Expr *variable = ir_variable(gpu->c, name, TYPE_I32, type_range(TYPE_I32));
  note_slot(gpu, variable, gpu->slot_count++);
  return variable;
}

double most_extent(const Box *box, int d) {
  return box->hi[d]->range.hi - box->lo[d]->range.lo + 1;
}

static Expr *read_coordinate(Gpu *gpu, const char *name, int slot) {
  Expr *variable = ir_variable(gpu->c, name, TYPE_I32, range_between(0, MAX_COORDINATE));
  variable->variable->is_uniform = true;
  add_peek_into(gpu->c, &gpu->planner, variable, gpu->plan, WORD_BYTES * slot);
  return ir_widen(gpu->c, variable);
}

// A region has all of an image's channels, since they share words.
static Box *read_region(Gpu *gpu, Home *home) {
  Compiler *c = gpu->c;
  const Port *port = home->stage->port;
  Box *box = NEW(c, Box);
  box->live = read_coordinate(gpu, "is_wanted", gpu->slot_count);
  box->live = ir_lt(c, ir_i64(c, 0), box->live);
  home->box_slot = gpu->slot_count;
  gpu->slot_count += 1 + 2 * port->dimensions;
  choose_layout(home);
  for (int d = 0; d < port->dimensions; d++) {
    bool is_channel = d == home->channel_dimension;
    int slot = home->box_slot + 1 + 2 * d;
    box->lo[d] = is_channel ? ir_i64(c, 0) : read_coordinate(gpu, "first", slot);
    box->hi[d] =
        is_channel ? ir_i64(c, home->channels - 1) : read_coordinate(gpu, "last", slot + 1);
  }
  return box;
}

static void plan_stage(Gpu *gpu, Regions *regions, Home *home) {
  const Stage *stage = home->stage;
  Box *need = need_of(regions, stage);
  if (!need) return;
  name_ends(gpu->c, need, stage->dimensions, &gpu->planner);
  home->boxes = is_input(stage) ? need : definition_boxes(regions, stage, need);
  home->stored = home->boxes[stage->definitions.count];
  need_producers(regions, stage, home->boxes);
}

void plan_boxes(Gpu *gpu) {
  Compiler *c = gpu->c;
  const Program *program = gpu->program;
  gpu->arguments = ir_variable(c, "arguments", TYPE_I32, type_range(TYPE_I32));
  gpu->plan = ir_variable(c, "plan", TYPE_I32, type_range(TYPE_I32));
  read_arguments(c, program, gpu->arguments, &gpu->planner);
  Regions regions = {.c = c, .follows_mirrors = true};
  for (int i = 0; i < program->outputs.count; i++) {
    const Stage *stage = program->outputs.items[i]->stage;
    map_put(c, &regions.needs, stage, read_region(gpu, home_of_stage(gpu, stage)));
  }
  for (int i = program->stages.count - 1; i >= 0; i--)
    plan_stage(gpu, &regions, home_of_stage(gpu, program->stages.items[i]));
}

Module *finish_planner(Gpu *gpu) {
  Compiler *c = gpu->c;
  add_return(c, &gpu->planner, ir_i32(c, 0));
  Export plan = {"plan", {0}, true, gpu->planner};
  PUSH(c, plan.parameters, gpu->arguments);
  PUSH(c, plan.parameters, gpu->plan);
  Module *module = NEW(c, Module);
  PUSH(c, module->exports, plan);
  return module;
}
