#include "rewrite/reductions.h"

#include "analysis/dependences.h"

// Whether it says no more than how the box of some variables is cut, as `c < 3` does.
static bool cuts_only_a_box(const Expr *condition) {
  if (ir_is_uniform(condition)) return true;
  if (condition->op == OP_AND)
    return cuts_only_a_box(condition->args[0]) && cuts_only_a_box(condition->args[1]);
  if (!is_comparison(condition->op)) return false;
  int side = ir_is_uniform(condition->args[0]);
  return condition->args[side]->op == OP_VAR && ir_is_uniform(condition->args[1 - side]);
}

// A new stage is needed only over the box that is read, but would know nothing else that a
// condition says of its indices.
static bool is_unconditional(const Path *path) {
  while (path->is_body || (path->condition && cuts_only_a_box(path->condition)))
    path = path->parent;
  return !path->parent;
}

Exprs variables_of(Compiler *c, const Reduction *r) {
  const VarSet *used = outermost_loop(r)->free;
  Exprs variables = {0};
  for (int i = 0; i < used->count; i++) {
    if (!used->items[i]->variable->is_uniform) PUSH(c, variables, used->items[i]);
  }
  return variables;
}

static bool fits_a_stage(Compiler *c, const Reduction *r) {
  Exprs variables = variables_of(c, r);
  for (int i = 0; i < variables.count; i++) {
    if (variables.items[i]->variable->accumulates_over) return false;
  }
  return variables.count < MAX_STAGE_DIMENSIONS && !reads_stage(c, outermost_loop(r), r->stage);
}

// Gives false if the reduction is not open to rewriting.
static bool take_apart(Compiler *c, Reduction *r, Expr *outermost) {
  assert(outermost);
  Exprs outer_first = {0};
  for (Expr *loop = outermost; loop; loop = fold_inside(loop)) PUSH(c, outer_first, loop);
  for (int i = outer_first.count - 1; i >= 0; i--) {
    Expr *range = outer_first.items[i]->fold->counter;
    if (variable_name(range)[0] == '.') return false;
    PUSH(c, r->loops, outer_first.items[i]);
    PUSH(c, r->ranges, range);
  }
  assert(r->loops.items);
  r->count = outermost->fold->count;
  r->steps = NEW_ARRAY(c, Combination, r->count);
  r->firsts = &outermost->args[2];
  r->spans = NEW_ARRAY(c, Range, r->count);
  for (int k = 0; k < r->count; k++) {
    if (!is_const(r->firsts[k])) return false;
    r->spans[k] = outermost->fold->accumulators[k]->range;
    if (r->steps && !match_step(c, r->loops.items[0], k, &r->steps[k])) r->steps = NULL;
  }
  // What depends on params alone is known exactly to the guard, and must stay so.
  return !ir_is_uniform(outermost) && fits_a_stage(c, r);
}

void take_in_producer(Compiler *c, Reduction *r) {
  if (r->count != 1 || !is_exact(r) || r->steps->op != OP_ADD || r->steps->term->op != OP_READ)
    return;
  const Expr *read = r->steps->term;
  Stage *producer = stage_read_by(read);
  if (producer->definitions.count != 1 || producer->is_helper || producer->stays_at_root ||
      producer->readers.count != 1 || producer->table.component_count != 1 || holds_state(producer))
    return;
  const Expr *value = producer->definitions.items[0]->values[0];
  Reduction inner = {.stage = producer};
  if (value->op != OP_PICK || !take_apart(c, &inner, value->args[0])) return;
  if (inner.count != 1 || !is_exact(&inner) || inner.steps->op != OP_ADD) return;
  for (int i = 0; i < r->ranges.count; i++) PUSH(c, inner.ranges, r->ranges.items[i]);
  Rewriter instance = instance_at(c, producer, read->args);
  r->steps = inner.steps;
  r->steps->term = rewrite(&instance, inner.steps->term);
  r->ranges = inner.ranges;
}

// An update that only gathers terms into each point is an inline reduction written another way.
static Definition *as_inline(Compiler *c, Stage *stage, const Definition *update) {
  for (int d = 0; d < stage->dimensions; d++) {
    if (!is_pure_dimension(stage, update, d)) return NULL;
  }
  if (!is_int_const(update->filter, true) || !is_commutative_update(c, stage, update)) return NULL;
  int count = stage->table.component_count;
  Reduction r = {.count = count,
                 NEW_ARRAY(c, Combination, count),
                 NEW_ARRAY(c, Expr *, count),
                 NEW_ARRAY(c, Range, count)};
  for (int k = 0; k < count; k++) {
    match_update(c, stage, update, k, &r.steps[k]);
    const Expr *term = r.steps[k].term;
    r.firsts[k] = identity_of(c, r.steps[k].op, term->type, term->range);
    r.spans[k] = type_range(term->type);
  }
  Definition *folded = NEW(c, Definition);
  *folded = (Definition){update->site, reduce(c, &r, terms_of(c, &r), update->ranges),
                         .filter = update->filter};
  for (int k = 0; k < count; k++) {
    Expr *old = ir_read(c, &stage->table, k, update->site, stage->dimensions);
    folded->values[k] = ir_binary(c, r.steps[k].op, old, folded->values[k]);
  }
  find_reads(c, stage, folded);
  return folded;
}

Reductions find_reductions(Compiler *c, Stage *stage, Definition *definition) {
  const Definition *code = definition->ranges.count ? as_inline(c, stage, definition) : definition;
  Reductions found = {0};
  for (int i = 0; code && i < code->folds.count; i++) {
    Use use = code->folds.items[i];
    Reduction r = {stage, definition, .values = code->values};
    if (is_unconditional(use.path) && take_apart(c, &r, use.expr)) PUSH(c, found, r);
  }
  return found;
}

bool is_exact(const Reduction *r) {
  for (int k = 0; k < r->count; k++) {
    if (!r->steps || !is_exact_combination(r->steps[k])) return false;
  }
  return true;
}

Expr **terms_of(Compiler *c, const Reduction *r) {
  Expr **terms = NEW_ARRAY(c, Expr *, r->count);
  for (int k = 0; k < r->count; k++) terms[k] = r->steps[k].term;
  return terms;
}

Exprs without_range(Compiler *c, Exprs ranges, const Expr *range) {
  Exprs others = {0};
  for (int i = 0; i < ranges.count; i++) {
    if (ranges.items[i] != range) PUSH(c, others, ranges.items[i]);
  }
  return others;
}

Expr *new_range(Compiler *c, const char *name, Expr *begin, Expr *end) {
  double least = MAX(begin->range.lo, INT32_MIN);
  double most = MIN(MAX(least, end->range.hi - 1), INT32_MAX);
  Expr *range = ir_variable(c, name, TYPE_I32, range_between(least, most));
  range->variable->begin = begin;
  range->variable->end = end;
  return range;
}

// A part of a sum may need fewer bits than the whole.
static Range span_of(Compiler *c, const Reduction *r, int k, const Expr *term, Exprs ranges) {
  Range span = range_union(term->range, r->firsts[k]->range);
  span.nan = false;
  Op op = r->steps[k].op;
  if (op == OP_MIN || op == OP_MAX) return span;
  for (int i = 0; i < ranges.count; i++) {
    const Variable *range = ranges.items[i]->variable;
    double steps = MAX(1, ir_sub(c, range->end, range->begin)->range.hi);
    span = range_between(span.lo * steps, span.hi * steps);
  }
  Range whole = r->spans[k];
  bool is_narrower = range_within(span, MAX(whole.lo, -0x1p52), MIN(whole.hi, 0x1p52));
  return op == OP_ADD && is_narrower ? span : whole;
}

Expr **reduce(Compiler *c, const Reduction *r, Expr **terms, Exprs ranges) {
  if (ranges.count == 0) return terms;
  Expr **held = NEW_ARRAY(c, Expr *, r->count);
  Expr **steps = NEW_ARRAY(c, Expr *, r->count);
  // A first value changes nothing, so each part may start from it.
  Rewriter start = {.c = c};
  bool chooses = true;
  for (int k = 0; k < r->count; k++) {
    held[k] = ir_variable(c, "total", terms[k]->type, span_of(c, r, k, terms[k], ranges));
    steps[k] = ir_binary(c, r->steps[k].op, held[k], terms[k]);
    rewriter_bind(&start, held[k], r->firsts[k]);
    chooses &= is_one_of(r->steps[k].op, ON(MIN) | ON(MAX));
  }
  for (int i = 0; i < ranges.count; i++)
    steps = fold_over(c, ranges.items[i], held, steps, r->count, chooses);
  return rewrite_all(&start, steps, r->count);
}

Stage *new_helper(Compiler *c, Program *program, const Reduction *r, const char *name,
                  Exprs variables, Expr **values) {
  return new_helper_stage(c, program, r->stage, name, variables, (Exprs){values, r->count, 0});
}

static Expr *keep_unless_reducing(Rewriter *rewriter, Expr *e) {
  (void)rewriter;
  return e->has_fold ? NULL : e;
}

void replace_reduction(Compiler *c, Program *program, const Reduction *r, Expr **results) {
  Rewriter replacer = {c, keep_unless_reducing, NULL, {0}};
  for (int k = 0; k < r->count; k++)
    rewriter_bind(&replacer, ir_pick(c, outermost_loop(r), k), results[k]);
  Definition *definition = r->definition;
  definition->values = rewrite_all(&replacer, r->values, r->stage->table.component_count);
  definition->ranges.count = 0;
  link_stages(c, program);
}
