// Inline reductions: loops whose accumulators stay in locals.
//
// Unrolling leaves a statement with several copies of one reduction. They share one loop, and so
// share its loads and hide each other's latency.
#include "wasm/select.h"

// One accumulator of one copy.
typedef struct {
  Expr *variable, *first, *step;
  Binding *result;
  Cells cells;
} Accumulator;

typedef ARRAY(Accumulator) Accumulators;

static void collect_folds(Selector *s, Map *seen, Expr *e) {
  if (!e->has_fold || !set_add(s->c, seen, e)) return;
  bool is_loop = e->op == OP_FOLD && !e->fold->across;
  if (is_loop) PUSH(s->c, s->folds, e);
  int count = is_loop ? first_step_of(e) : is_when(e) ? 1 : e->count;
  for (int i = 0; i < count; i++) collect_folds(s, seen, e->args[i]);
}

void find_folds(Selector *s, Expr *const *roots, int count) {
  Map seen = {0};
  s->folds = (Exprs){0};
  for (int i = 0; i < count; i++) collect_folds(s, &seen, roots[i]);
}

static int rank_of(Selector *s, const Expr *e) {
  return rank_among(s->c, &s->fold_ranks, e, OP_FOLD);
}

static Binding *results_of(const Selector *s, const Expr *loop) {
  Binding *results = map_get(&s->fold_results, loop);
  return results && results->block->is_open ? results : NULL;
}

// The fold inside this one, if it has the same ends at every step.
static const Expr *fixed_fold_inside(const Expr *loop) {
  const Expr *inner = fold_inside(loop);
  return inner && ir_is_uniform(inner->args[0]) && ir_is_uniform(inner->args[1]) ? inner : NULL;
}

// A nest is tested once, outside. Under a test, V8 would make the inner loop's constants afresh at
// each step of the outer one.
static Expr *nest_has_steps(Compiler *c, const Expr *loop) {
  Expr *has_steps = ir_lt(c, loop->args[0], loop->args[1]);
  const Expr *inner = fixed_fold_inside(loop);
  return inner ? ir_and(c, has_steps, nest_has_steps(c, inner)) : has_steps;
}

static Exprs copies_of(Selector *s, Expr *loop) {
  Exprs copies = {0};
  PUSH(s->c, copies, loop);
  for (int i = 0; i < s->folds.count; i++) {
    Expr *other = s->folds.items[i];
    bool is_alike = other->fold == loop->fold && other->args[0] == loop->args[0] &&
                    other->args[1] == loop->args[1] &&
                    nest_has_steps(s->c, other) == nest_has_steps(s->c, loop);
    if (is_alike && other != loop && !results_of(s, other) && rank_of(s, other) == rank_of(s, loop))
      PUSH(s->c, copies, other);
  }
  return copies;
}

// Each copy gets variables of its own, so that equal nodes still mean equal values.
static void add_copy(Selector *s, Accumulators *all, Expr *loop, Expr *counter) {
  Compiler *c = s->c;
  const Fold *fold = loop->fold;
  LaneSet shape = shape_of(loop);
  Binding *results = NEW_ARRAY(c, Binding, fold->count);
  Rewriter rename = {.c = c};
  int first = all->count;
  rewriter_bind(&rename, fold->counter, counter);
  for (int k = 0; k < fold->count; k++) {
    const Expr *old = fold->accumulators[k];
    Accumulator a = {ir_variable(c, "total", old->type, old->range), fold_first(loop, k),
                     .result = &results[k]};
    a.variable->variable->lanes = shape;
    rewriter_bind(&rename, fold->accumulators[k], a.variable);
    results[k].block = s->code->current;
    PUSH(c, *all, a);
  }
  for (int k = 0; k < fold->count; k++) {
    Accumulator *a = &all->items[first + k];
    a->step = rewrite(&rename, fold_step(loop, k));
    a->cells = new_cells(s, a->step->type == TYPE_BOOL ? a->step : a->variable, shape);
  }
  map_put(c, &s->fold_results, loop, results);
}

static void assign_all(Selector *s, Accumulators all, bool is_step) {
  Instr assignment = {.kind = INSTR_ASSIGN};
  for (int i = 0; i < all.count; i++) {
    const Accumulator *a = &all.items[i];
    add_assignment(s, &assignment, &a->cells, is_step ? a->step : a->first);
  }
  *add_instr(s->code, INSTR_ASSIGN, NULL) = assignment;
}

// Each copy has `count` accumulators.
static Value *any_going(Selector *s, Accumulators all, int count) {
  Value *any = NULL;
  for (int i = count - 1; i < all.count; i += count) {
    Binding going = {0};
    read_cells(s, &all.items[i].cells, &going);
    Value *own = going.scalar ? going.scalar : any_lane(s, going.vector, true);
    any = any ? arithmetic(s->code, I32_OR, any, own) : own;
  }
  return any;
}

static void run_loop(Selector *s, Accumulators all, const Expr *loop, Expr *counter) {
  Compiler *c = s->c;
  double max_count = MAX(1, loop->args[1]->range.hi - loop->args[0]->range.lo);
  CountedLoop counted = {scalar(s, ir_narrow(c, loop->args[1])), 1, .max_count = max_count};
  Value *now = begin_counted_loop(s, &counted, scalar(s, ir_narrow(c, loop->args[0])));
  bind_variable(s, counter)->scalar = now;
  Expr **steps = NEW_ARRAY(c, Expr *, all.count);
  for (int i = 0; i < all.count; i++) {
    read_cells(s, &all.items[i].cells, bind_variable(s, all.items[i].variable));
    steps[i] = all.items[i].step;
  }
  Exprs outer_folds = s->folds;
  Choices outer_choices = s->choices;
  find_folds(s, steps, all.count);
  s->choices = (Choices){.roots = {steps, all.count, all.count}};
  assign_all(s, all, true);
  s->folds = outer_folds;
  s->choices = outer_choices;
  if (can_stop(loop->fold)) go_on_if(s, &counted, any_going(s, all, loop->fold->count));
  end_counted_loop(s, &counted);
}

static void select_folds(Selector *s, Expr *loop) {
  Compiler *c = s->c;
  Code *code = s->code;
  Exprs copies = copies_of(s, loop);
  WasmBlock *user = code->current;
  code->current = home_for(s, copies);

  Expr *counter = ir_variable(c, "step", TYPE_I32, loop->fold->counter->range);
  Accumulators all = {0};
  for (int i = 0; i < copies.count; i++) add_copy(s, &all, copies.items[i], counter);
  assign_all(s, all, false);
  Expr *has_steps = nest_has_steps(c, loop);
  bool is_sure = is_int_const(has_steps, true) || has_steps == s->known_to_hold;
  Value *test = is_sure ? NULL : scalar(s, has_steps);
  if (test) open_block(code, true);
  const Expr *known_outside = s->known_to_hold;
  const Expr *inner = fixed_fold_inside(loop);
  s->known_to_hold = inner ? nest_has_steps(c, inner) : NULL;
  run_loop(s, all, loop, counter);
  s->known_to_hold = known_outside;
  if (test) end_if(code, test);
  for (int i = 0; i < all.count; i++) read_cells(s, &all.items[i].cells, all.items[i].result);
  code->current = user;
}

const Binding *fold_result(Selector *s, Expr *pick) {
  Expr *loop = pick->args[0];
  Binding *across = loop->fold->across ? NEW(s->c, Binding) : NULL;
  if (across && reduce_across(s, loop, across)) return across;
  if (!results_of(s, loop)) select_folds(s, loop);
  return &results_of(s, loop)[pick->bits];
}
