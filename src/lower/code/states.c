// A lane that has stopped keeps its state by a blend at each step. A part of the state that nobody
// reads afterwards, such as the orbit of a fractal that only counts its steps, is spared that.
#include "analysis/cost.h"
#include "lower/lowering.h"

// A dearer step may be skipped once every lane has stopped, which saves more than the blends.
enum { MAX_STEP_COST = 24 };
enum { MAX_TEST_DEPTH = 4 };

static bool is_read_by_others(const Stage *stage, int component) {
  for (int r = 0; r < stage->readers.count; r++) {
    const Stage *reader = stage->readers.items[r];
    for (int k = 0; k < reader->definitions.count; k++) {
      const Definition *definition = reader->definitions.items[k];
      for (int i = 0; i < definition->reads.count; i++) {
        const Expr *read = definition->reads.items[i].expr;
        if (stage_read_by(read) == stage && read->bits == component) return true;
      }
    }
  }
  return false;
}

static bool is_cheap(Compiler *c, Expr *step) {
  Exprs nodes = nodes_of(c, &step, 1);
  double cost = 0;
  for (int i = 0; i < nodes.count; i++) cost += operation_cost(nodes.items[i]);
  return !step->has_fold && cost <= MAX_STEP_COST;
}

// Floats that had shrunk to a limit would go on into subnormals, which some processors are slow at.
static bool stops_for_growth(const Expr *goes_on, int depth) {
  if (goes_on->op == OP_AND && depth > 0)
    return stops_for_growth(goes_on->args[0], depth - 1) &&
           stops_for_growth(goes_on->args[1], depth - 1);
  if (!is_one_of(goes_on->op, ON(LT) | ON(LE))) return goes_on->op == OP_VAR;
  return ir_is_uniform(goes_on->args[1]) && goes_on->args[1]->range.hi > 0;
}

static void drop_blends(Compiler *c, const Stage *stage, Inlined *code) {
  int count = stage->table.component_count;
  Expr *loop = code->values[0]->op == OP_PICK ? code->values[0]->args[0] : NULL;
  if (!loop || !can_stop(loop->fold) || loop->fold->count != count + 1) return;
  for (int k = 0; k < count; k++) {
    if (code->values[k] != ir_pick(c, loop, k)) return;
  }
  Expr **args = NEW_ARRAY(c, Expr *, loop->count);
  for (int i = 0; i < loop->count; i++) args[i] = loop->args[i];
  Expr **steps = &args[first_step_of(loop)];
  for (int k = 0; k < count; k++) {
    const Expr *step = steps[k];
    bool is_blend = step->op == OP_SELECT && !is_when(step) && step->args[0] == steps[count] &&
                    step->args[2] == loop->fold->accumulators[k];
    bool is_harmless = !is_float(step->type) || stops_for_growth(steps[count], MAX_TEST_DEPTH);
    if (is_blend && is_harmless && !is_read_by_others(stage, k) && is_cheap(c, step->args[1]))
      steps[k] = step->args[1];
  }
  Expr *lighter = ir_with_args(c, loop, args);
  code->values = NEW_ARRAY(c, Expr *, count);
  for (int k = 0; k < count; k++) code->values[k] = ir_pick(c, lighter, k);
}

void let_unread_state_run_on(Lowering *l) {
  // A trace shows every part.
  if (l->plan->is_reference || l->options.traces) return;
  for (int i = 0; i < l->program->stages.count; i++) {
    const Stage *stage = l->program->stages.items[i];
    if (!has_updates(stage) || stage->port || is_inlined(l->plan, stage)) continue;
    const Definition *last = stage->definitions.items[stage->definitions.count - 1];
    if (last->ranges.count == 0) drop_blends(l->c, stage, code_of(l->codes, last));
  }
}
