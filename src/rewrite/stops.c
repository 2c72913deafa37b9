#include "rewrite/stops.h"

#include "analysis/narrowing.h"

static bool stays_at_its_point(const Stage *stage, const Definition *update) {
  for (int d = 0; d < stage->dimensions; d++) {
    if (!is_pure_dimension(stage, update, d)) return false;
  }
  return true;
}

static void fold_steps(Compiler *c, Stage *stage, Definition *update) {
  int count = stage->table.component_count;
  Expr *held[MAX_TUPLE_SIZE + 1];
  Expr **steps = NEW_ARRAY(c, Expr *, count + 1);
  Expr *narrowing = narrowing_filter(c, stage, update);
  held[count] = new_going(c);
  steps[count] = ir_and(c, held[count], update->filter);
  for (int k = 0; k < count; k++) {
    held[k] = ir_read(c, &stage->table, k, update->site, stage->dimensions);
    steps[k] = ir_select(c, steps[count], update->values[k], held[k]);
    if (!is_int_const(narrowing, true))
      steps[k] = ir_when(c, WHEN_NARROWS, narrowing, steps[k], held[k]);
  }
  for (int i = 0; i < update->ranges.count; i++)
    steps = fold_over(c, update->ranges.items[i], held, steps, count + 1, false);
  for (int k = 0; k < count; k++)
    update->values[k] = substitute(c, steps[k], held[count], ir_bool(c, true));
  update->filter = ir_bool(c, true);
  update->ranges.count = 0;
  update->stops = false;
}

void fold_stopping_updates(Compiler *c, Program *program) {
  bool has_folded = false;
  for (int i = 0; i < program->stages.count; i++) {
    Stage *stage = program->stages.items[i];
    for (int k = 1; k < stage->definitions.count; k++) {
      Definition *update = stage->definitions.items[k];
      if (!update->stops || !stays_at_its_point(stage, update)) continue;
      fold_steps(c, stage, update);
      has_folded = true;
    }
  }
  // A fold with no steps reads nothing.
  if (has_folded) link_stages(c, program);
}
