// What an `iterate` needs of the whole program: the box of its state, and the test that ends it.
#include "analysis/regions.h"

static Expr *bits_at(Compiler *c, Stage *stage, int component, Expr *const *site) {
  Expr *value = ir_read(c, &stage->table, component, site, stage->dimensions);
  if (!is_float(value->type)) return value;
  return ir_reinterpret(c, value->type == TYPE_F32 ? TYPE_I32 : TYPE_I64, value);
}

Expr *any_difference(Compiler *c, const Iteration *iteration, bool stops) {
  Stage *state = iteration->state;
  Expr *site[MAX_STAGE_DIMENSIONS];
  for (int d = 0; d < state->dimensions; d++) {
    Range range = range_between(MAX(iteration->lo[d]->range.lo, -MAX_COORDINATE), MAX_COORDINATE);
    range.hi = MAX(range.lo, MIN(range.hi, iteration->hi[d]->range.hi));
    site[d] = ir_variable(c, state->variables[d]->variable->name, TYPE_I32, range);
    site[d]->variable->begin = iteration->lo[d];
    site[d]->variable->end = ir_plus(c, iteration->hi[d], 1);
  }
  Expr *differs = ir_bool(c, false);
  for (int k = 0; k < state->table.component_count; k++) {
    Expr *before = bits_at(c, state, k, site);
    differs = ir_or(c, differs, ir_binary(c, OP_NE, before, bits_at(c, iteration->next, k, site)));
  }
  Expr *held[] = {ir_variable(c, "found", TYPE_I32, range_between(0, 1)), new_going(c)};
  Expr *found = ir_max(c, held[0], ir_narrow(c, differs));
  for (int d = 0; d < state->dimensions; d++) {
    Expr *steps[] = {found, ir_with_int(c, OP_EQ, found, 0)};
    found = fold_over(c, site[d], held, steps, stops && d > 0 ? 2 : 1, false)[0];
    found = substitute(c, found, held[1], ir_bool(c, true));
  }
  return substitute(c, found, held[0], ir_i32(c, 0));
}

// They cover what is read of the result, and what one turn reads to make that. The guard checks
// that a second turn would read no more.
static void find_other_extents(Compiler *c, const Program *program, Iteration *iteration) {
  Regions regions = {.c = c};
  need_outputs(&regions, program);
  for (int i = program->stages.count - 1; i > iteration->state->index; i--) {
    const Stage *stage = program->stages.items[i];
    const Box *need = need_of(&regions, stage);
    if (need && !is_input(stage))
      need_producers(&regions, stage, definition_boxes(&regions, stage, need));
  }
  const Box *need = need_of(&regions, iteration->state);
  for (int d = iteration->bounded; d < iteration->state->dimensions; d++) {
    iteration->lo[d] = need ? need->lo[d] : ir_i64(c, 0);
    iteration->hi[d] = need ? need->hi[d] : ir_i64(c, 0);
  }
}

void close_iterations(Compiler *c, Program *program) {
  for (int i = program->stages.count - 1; i >= 0; i--) {
    if (!is_next_state(program->stages.items[i])) continue;
    Iteration *iteration = program->stages.items[i]->iteration;
    if (iteration->bounded < iteration->state->dimensions)
      find_other_extents(c, program, iteration);
    iteration->changed->definitions.items[0]->values[0] = any_difference(c, iteration, true);
  }
  if (program->iterations.count) link_stages(c, program);
}
