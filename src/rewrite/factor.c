#include "rewrite/factor.h"

// Of a search, whose order matters because the first of equals wins: argmin, argmax, and an
// extreme of floats, where 0 equals -0. Gives the accumulator that holds the extreme, or -1.
static int find_extreme(Compiler *c, const Reduction *r, Combination *extreme) {
  int k = r->count == 1 ? 0 : r->ranges.count;
  bool is_search = r->loops.items[0]->fold->chooses && k < r->count;
  return is_search && match_step(c, r->loops.items[0], k, extreme) ? k : -1;
}

Reductions find_regroupable(Compiler *c, Stage *stage) {
  Reductions all = find_reductions(c, stage, stage->definitions.items[0]);
  Reductions found = {0};
  for (int i = 0; i < all.count; i++) {
    const Reduction *r = &all.items[i];
    if (r->ranges.count > 1 && outermost_loop(r)->has_read &&
        (is_exact(r) || find_extreme(c, r, &(Combination){0}) >= 0))
      PUSH(c, found, *r);
  }
  return found;
}

// A search's partial results have a dimension for each range from this one outwards.
bool can_factor_over(Compiler *c, const Reduction *r, const Expr *range) {
  int dimensions = variables_of(c, r).count;
  for (int i = r->ranges.count - 1; i >= 0; i--) {
    const Expr *own = r->ranges.items[i];
    if (is_exact(r) && own != range) continue;
    if (!range_within(own->range, -MAX_COORDINATE, MAX_COORDINATE)) return false;
    if (++dimensions > MAX_STAGE_DIMENSIONS) return false;
    if (own == range) return is_exact(r) || i > 0;
  }
  return false;
}

// How far apart the range's steps lie. A read's later indices are taken to lie further apart, and a
// few channels to lie side by side.
static double spread_of(Compiler *c, const Reduction *r, const Expr *range) {
  if (range->range.hi - range->range.lo < MAX_CHANNELS) return 0;
  Exprs nodes = nodes_of(c, r->loops.items, 1);
  double spread = 0;
  for (int i = 0; i < nodes.count; i++) {
    const Expr *read = nodes.items[i];
    for (int d = 0; read->op == OP_READ && d < read->count; d++) {
      if (!read->args[d]->has_read && ir_depends_on(read->args[d], range)) spread += 1 + d;
    }
  }
  return spread;
}

Expr *slowest_range(Compiler *c, const Reduction *r) {
  Expr *slowest = NULL;
  for (int k = 0; k < r->ranges.count; k++) {
    Expr *range = r->ranges.items[k];
    if (can_factor_over(c, r, range) &&
        (!slowest || spread_of(c, r, range) >= spread_of(c, r, slowest)))
      slowest = range;
  }
  return slowest;
}

// Reduces over all but the kept ranges. `site` receives the indices to read the new stage at.
static Stage *new_partial_stage(Compiler *c, Program *program, const Reduction *r, Exprs kept,
                                const char *name, Exprs *site) {
  Exprs others = r->ranges;
  Exprs variables = variables_of(c, r);
  for (int i = 0; i < kept.count; i++) {
    others = without_range(c, others, kept.items[i]);
    PUSH(c, *site, kept.items[i]);
  }
  // The nearest steps go innermost.
  for (int i = 1; i < others.count; i++) {
    Expr *range = others.items[i];
    int at = i;
    for (; at > 0 && spread_of(c, r, others.items[at - 1]) > spread_of(c, r, range); at--)
      others.items[at] = others.items[at - 1];
    others.items[at] = range;
  }
  for (int i = 0; i < variables.count; i++) PUSH(c, *site, variables.items[i]);
  return new_helper(c, program, r, name, *site, reduce(c, r, terms_of(c, r), others));
}

// The extreme of each row is found in any order. The search itself then skips every row but the
// first that holds the best of them.
static Stage *factor_search(Compiler *c, Program *program, const Reduction *r, const Expr *range,
                            const char *name) {
  Combination step;
  int best = find_extreme(c, r, &step);
  assert(best >= 0);
  if (is_float(step.term->type)) step.term = ir_add(c, step.term, ir_float(c, step.term->type, 0));
  Reduction extreme = *r;
  extreme.count = 1;
  extreme.steps = &step;
  extreme.firsts = &r->firsts[best];
  int level = 0;
  while (r->ranges.items[level] != range) level++;
  Exprs kept = {&r->ranges.items[level], r->ranges.count - level, 0};
  Exprs site = {0};
  Stage *partial = new_partial_stage(c, program, &extreme, kept, name, &site);
  Expr **row = read_helper(c, partial, site, NULL, NULL);
  Exprs variables = variables_of(c, r);
  Stage *overall = new_helper(c, program, &extreme, format(c, "%s.best", name), variables,
                              reduce(c, &extreme, row, kept));
  Expr *top = read_helper(c, overall, variables, NULL, NULL)[0];

  Expr *loop = r->loops.items[level];
  Expr *const *held = loop->fold->accumulators;
  Expr *is_open = ir_binary(c, OP_NE, held[best], top);
  if (best + 1 < r->count) is_open = ir_or(c, is_open, ir_not(c, held[best + 1]));
  Expr *searches = ir_and(c, is_open, ir_binary(c, OP_EQ, row[0], top));
  Expr **steps = NEW_ARRAY(c, Expr *, r->count);
  for (int k = 0; k < r->count; k++)
    steps[k] = ir_when(c, WHEN_COSTLY, searches, fold_step(loop, k), held[k]);
  Rewriter skip = {c, keep_unless_reading, NULL, {0}};
  rewriter_bind(&skip, loop,
                ir_fold(c, loop->fold, loop->args[0], loop->args[1], &loop->args[2], steps));
  for (int k = 0; k < r->count; k++) steps[k] = rewrite(&skip, ir_pick(c, outermost_loop(r), k));
  replace_reduction(c, program, r, steps);
  return partial;
}

void factor_reduction(Compiler *c, Program *program, const Reduction *r, Expr *range,
                      const char *variable, const char *name) {
  Stage *partial = NULL;
  if (is_exact(r)) {
    Exprs kept = {&range, 1, 1};
    Exprs site = {0};
    partial = new_partial_stage(c, program, r, kept, name, &site);
    replace_reduction(c, program, r, reduce(c, r, read_helper(c, partial, site, NULL, NULL), kept));
  } else {
    partial = factor_search(c, program, r, range, name);
  }
  for (int d = 1; d < partial->dimensions; d++) {
    Variable *other = partial->variables[d]->variable;
    if (same_text(other->name, variable)) other->name = format(c, "%s_%d", variable, d);
  }
  partial->variables[0]->variable->name = variable;
}
