// Windows whose cost does not depend on their length: each point comes from the one before it.
#include "rewrite/windows.h"

// A stage that is in the making, with the window's variables in place of its own.
typedef struct {
  Compiler *c;
  const Window *w;
  Stage *stage;
  Expr *range, *place; // of its recurrence
  Expr **before;       // its values at the place that was computed last
} Runner;

// `starts` are its values where it has no point before.
static Runner begin_running(Compiler *c, Program *program, const Window *w, const char *name,
                            Expr **starts, Expr *period) {
  Runner run = {c, w, .stage = new_helper(c, program, &w->reduction, name, w->variables, starts)};
  int d = 0;
  while (w->variables.items[d] != w->place) d++;
  run.stage->recurrence = NEW(c, Recurrence);
  *run.stage->recurrence = (Recurrence){d, period};
  double reach = w->place->range.hi;
  run.range = new_range(c, variable_name(run.stage->variables[d]), ir_number(c, TYPE_I64, -reach),
                        ir_number(c, TYPE_I64, reach + 1));
  run.place = period ? ir_sub(c, ir_i32(c, 0), run.range) : run.range;
  run.before = helper_at(c, w, run.stage, ir_plus(c, run.place, period ? 1 : -1));
  return run;
}

static Stage *finish_running(const Runner *run, Expr **values) {
  Compiler *c = run->c;
  Stage *stage = run->stage;
  Rewriter rename = {.c = c};
  Expr **site = NEW_ARRAY(c, Expr *, stage->dimensions);
  for (int d = 0; d < stage->dimensions; d++) {
    rewriter_bind(&rename, run->w->variables.items[d], stage->variables[d]);
    site[d] = d == stage->recurrence->dimension ? run->place : stage->variables[d];
  }
  values = rewrite_all(&rename, values, stage->table.component_count);
  Definition *update = add_definition(c, stage, site, values);
  PUSH(c, update->ranges, run->range);
  return stage;
}

// One term comes into the window, and one leaves it.
static Expr **running_sum(Compiler *c, Program *program, const Window *w, const char *name) {
  Expr *step = steps_of_window(c, w->length);
  Expr **terms = terms_at(c, w, ir_add(c, w->place, step));
  Expr **sums = reduce(c, &w->reduction, terms, (Exprs){&step, 1, 1});
  Runner run = begin_running(c, program, w, name, sums, NULL);
  Expr **leaving = terms_at(c, w, ir_plus(c, run.place, -1));
  Expr **entering = terms_at(c, w, ir_add(c, ir_plus(c, run.place, -1), w->length));
  for (int k = 0; k < w->reduction.count; k++)
    sums[k] = ir_add(c, run.before[k], ir_sub(c, entering[k], leaving[k]));
  return helper_at(c, w, finish_running(&run, sums), w->variable);
}

static Expr **combined(Compiler *c, const Window *w, Expr **first, Expr **second) {
  Expr **both = NEW_ARRAY(c, Expr *, w->reduction.count);
  for (int k = 0; k < w->reduction.count; k++)
    both[k] = ir_binary(c, w->reduction.steps[k].op, first[k], second[k]);
  return both;
}

// What went before, unless a new block starts at `border`.
static Expr **within_block(const Runner *run, Expr *border) {
  Compiler *c = run->c;
  const Reduction *r = &run->w->reduction;
  Expr *is_new = ir_with_int(c, OP_EQ, ir_binary(c, OP_MOD, border, run->w->length), 0);
  Expr **kept = NEW_ARRAY(c, Expr *, r->count);
  for (int k = 0; k < r->count; k++) kept[k] = ir_select(c, is_new, r->firsts[k], run->before[k]);
  return kept;
}

// Van Herk's method. The line is cut into blocks as long as the window, so each window is the tail
// of one block and the head of the next.
static Expr **running_extreme(Compiler *c, Program *program, const Window *w, const char *name) {
  const Reduction *r = &w->reduction;
  Expr *last = ir_plus(c, w->length, -1);
  Expr *step = steps_of_window(c, w->length);
  Expr *back = ir_min(c, ir_sub(c, last, step), ir_binary(c, OP_MOD, w->place, w->length));
  Expr **head = reduce(c, r, terms_at(c, w, ir_sub(c, w->place, back)), (Exprs){&step, 1, 1});
  Runner run = begin_running(c, program, w, name, head, NULL);
  head = combined(c, w, within_block(&run, run.place), terms_at(c, w, run.place));
  head = helper_at(c, w, finish_running(&run, head), ir_add(c, w->variable, last));

  // A first value goes before each term, since an extreme passes over a NaN only if it comes
  // second.
  Expr **tail = combined(c, w, r->firsts, w->terms);
  run = begin_running(c, program, w, format(c, "%s.tails", name), tail, ir_widen(c, w->length));
  tail = combined(c, w, r->firsts, terms_at(c, w, run.place));
  tail = combined(c, w, tail, within_block(&run, ir_plus(c, run.place, 1)));
  return combined(c, w, helper_at(c, w, finish_running(&run, tail), w->variable), head);
}

Expr **run_along(Compiler *c, Program *program, const Window *w, const char *name) {
  bool is_sum = w->reduction.steps[0].op == OP_ADD;
  return (is_sum ? running_sum : running_extreme)(c, program, w, name);
}
