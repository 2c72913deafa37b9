// Estimates how large each stage is.
#include <math.h>

#include "analysis/regions.h"
#include "plan/cpu/planner.h"

enum { TYPICAL_SIDE = 2048, TYPICAL_LAYERS = 16, TYPICAL_LENGTH = 1 << 20, TYPICAL_STEPS = 16 };
enum { TYPICAL_COUNT = 1024, TYPICAL_RADIUS = 4, SIDES = 2 };

double typical_value(Planner *p, Expr *e, double otherwise) {
  const Expr *value = rewrite(&p->typical, e);
  return is_const(value) ? ir_number_of(value) : otherwise;
}

double typical_length(Planner *p, const Expr *range_variable) {
  const Variable *range = range_variable->variable;
  return fmax(1, typical_value(p, ir_sub(p->c, range->end, range->begin), TYPICAL_STEPS));
}

double typical_repeats(Planner *p, const Expr *e) {
  double repeats = 1;
  for (int i = 0; i < e->free->count; i++) {
    const Expr *range = repeating_range(e, i);
    if (range) repeats *= typical_length(p, range);
  }
  return repeats;
}

static const Expr *assumed(const Planner *p, const Expr *variable) {
  return map_get(&p->typical.done, variable);
}

static void assume(Planner *p, Expr *variable, double value) {
  if (variable->op != OP_VAR || assumed(p, variable)) return;
  value = fmin(fmax(value, variable->range.lo), variable->range.hi);
  rewriter_bind(&p->typical, variable, ir_number(p->c, variable->type, value));
}

static bool has_extent(const Port *port, const Expr *variable) {
  for (int d = 0; d < port->dimensions; d++) {
    if (ir_depends_on(port->extents[d], variable)) return true;
  }
  return false;
}

static bool is_side(const Planner *p, const Expr *extent) {
  for (int i = 0; i < extent->free->count; i++) {
    const Expr *value = assumed(p, extent->free->items[i]);
    if (value && ir_number_of(value) > SHORT_EXTENT) return true;
  }
  return false;
}

// A buffer has at most two long dimensions, and each owes its length to one extent.
static bool has_room_for_side(const Planner *p, const Port *port, const Expr *variable) {
  int sides = 0;
  for (int d = 0; d < port->dimensions; d++) {
    if (is_side(p, port->extents[d]))
      sides += ir_depends_on(port->extents[d], variable) ? SIDES : 1;
  }
  return sides < SIDES || !has_extent(port, variable);
}

static void assume_extent(Planner *p, const Port *input, int d) {
  Expr *extent = input->extents[d];
  bool is_long = has_room_for_side(p, input, extent);
  for (int k = 0; k < p->program->outputs.count; k++)
    is_long &= has_room_for_side(p, p->program->outputs.items[k], extent);
  double side = input->dimensions == 1 ? TYPICAL_LENGTH : TYPICAL_SIDE;
  assume(p, input->given_extents[d], is_long ? side : TYPICAL_LAYERS);
}

static bool is_output_extent(const Planner *p, const Expr *variable) {
  for (int k = 0; k < p->program->outputs.count; k++) {
    if (has_extent(p->program->outputs.items[k], variable)) return true;
  }
  return false;
}

static void assume_extents(Planner *p, const Port *input, const Expr *used_by) {
  for (int d = 0; d < input->dimensions; d++) {
    if (!used_by || ir_depends_on(used_by, input->extents[d])) assume_extent(p, input, d);
  }
}

// An input that gives several of the outputs' extents is likely to be an image.
static bool shapes_outputs(const Planner *p, const Port *input) {
  int count = 0;
  for (int d = 0; d < input->dimensions; d++) count += is_output_extent(p, input->extents[d]);
  return count >= SIDES;
}

// An extent that alone says how far a window reaches is that of a kernel. A resampler's reach comes
// from the picture's extent and another size.
static void assume_kernels(Planner *p, const Stage *stage, const Definition *definition) {
  for (int i = 0; i < definition->reads.count; i++) {
    const Expr *read = definition->reads.items[i].expr;
    for (int d = 0; d < MIN(read->count, stage->dimensions); d++) {
      const VarSet *used = read->args[d]->free;
      for (int k = 0; k < used->count && uses(read->args[d], stage->variables[d]); k++) {
        const Expr *end = used->items[k]->variable->end;
        if (end && end->free->count == 1 && end->free->items[0]->variable->is_extent)
          assume(p, end->free->items[0], 2 * TYPICAL_RADIUS + 1);
      }
    }
  }
}

static void assume_typical_arguments(Planner *p) {
  const Program *program = p->program;
  const Port *output = program->outputs.items[0];
  for (int d = 0; d < output->dimensions; d++) {
    for (int i = 0; i < program->inputs.count; i++) {
      if (shapes_outputs(p, program->inputs.items[i]))
        assume_extents(p, program->inputs.items[i], output->extents[d]);
    }
  }
  for (int i = 0; i < program->stages.count; i++) {
    const Stage *stage = program->stages.items[i];
    for (int k = 0; k < stage->definitions.count; k++)
      assume_kernels(p, stage, stage->definitions.items[k]);
  }
  for (int i = 0; i < program->inputs.count; i++) assume_extents(p, program->inputs.items[i], NULL);
  for (int i = 0; i < program->params.count; i++) {
    const Param *param = program->params.items[i];
    double value = is_output_extent(p, param->variable) ? TYPICAL_COUNT : TYPICAL_RADIUS;
    if (!is_integer(param->type)) value = 1;
    if (param->fallback) value = ir_number_of(param->fallback);
    assume(p, param->variable, value);
  }
}

// A region is taken to be the whole output.
static void assume_typical_regions(Planner *p) {
  for (int i = 0; i < p->program->outputs.count; i++) {
    const Port *port = p->program->outputs.items[i];
    for (int d = 0; d < port->dimensions; d++) {
      if (!port->first[d]) continue;
      assume(p, port->first[d], 0);
      assume(p, port->last[d], typical_value(p, port->extents[d], TYPICAL_SIDE) - 1);
    }
  }
}

// Records the box's typical ends. Those that are not constants become variables, to stay shallow.
static void measure(Planner *p, const Stage *stage, Box *box) {
  Compiler *c = p->c;
  Size *size = &choice_of(p, stage)->size;
  size->points = 1;
  box->live = ir_bool(c, true);
  for (int d = 0; d < stage->dimensions; d++) {
    size->region.lo[d] = typical_value(p, box->lo[d], 0);
    size->region.hi[d] = fmax(size->region.lo[d], typical_value(p, box->hi[d], TYPICAL_SIDE));
    size->is_fixed[d] = is_const(box->lo[d]) && is_const(box->hi[d]);
    size->points *= extent_in(&size->region, d);
    if (size->is_fixed[d]) continue;
    box->lo[d] = ir_variable(c, "lo", TYPE_I64, type_range(TYPE_I32));
    box->hi[d] = ir_variable(c, "hi", TYPE_I64, type_range(TYPE_I32));
    assume(p, box->lo[d], size->region.lo[d]);
    assume(p, box->hi[d], size->region.hi[d]);
  }
}

// All of an input, and one point of anything else.
static Box *box_without_need(Compiler *c, const Stage *stage) {
  Box *box = NEW(c, Box);
  for (int d = 0; d < stage->dimensions; d++) {
    box->lo[d] = box->hi[d] = ir_i64(c, 0);
    if (is_input(stage)) box->hi[d] = ir_plus(c, ir_widen(c, stage->port->extents[d]), -1);
  }
  return box;
}

// Lowering gives a recurrence's range its ends.
static void assume_steps(Planner *p, const Stage *stage) {
  Variable *range = stage->definitions.items[1]->ranges.items[0]->variable;
  double steps = typical_extent(choice_of(p, stage), stage->recurrence->dimension);
  range->begin = ir_i64(p->c, 0);
  range->end = ir_number(p->c, TYPE_I64, steps);
}

void survey_stages(Planner *p) {
  Regions regions = {.c = p->c, .is_guarded = true, .ignores_emptiness = true};
  assume_typical_arguments(p);
  assume_typical_regions(p);
  need_outputs(&regions, p->program);
  for (int i = p->program->stages.count - 1; i >= 0; i--) {
    const Stage *stage = p->program->stages.items[i];
    Box *need = need_of(&regions, stage);
    measure(p, stage, need ? need : box_without_need(p->c, stage));
    if (!need) continue;
    Box *boxes = definition_boxes(&regions, stage, need);
    if (has_updates(stage)) measure(p, stage, &boxes[stage->definitions.count]);
    if (stage->recurrence) assume_steps(p, stage);
    need_producers(&regions, stage, boxes);
  }
}
