// An integer reduction that runs along memory takes its steps a vector at a time.
//
// Its range becomes new lanes, which a fold `across` them then combines.
#include <math.h>

#include "analysis/associativity.h"
#include "ir/affine.h"
#include "lower/lowering.h"

enum {
  STEPS_AT_ONCE = 16,
  GROUP = 4,
  LONG_RANGE = 64,
  MAX_LANES = 256,
  MAX_LANE_VARIABLES = 16,
  FEW = 4
};

typedef struct {
  Stmt *stmt;
  Exprs new_lanes; // innermost first
  Map results;     // from a fold to what replaces each of its picks
} Widener;

// The bytes between the elements for consecutive values of the variable; infinite if not constant.
static double stride_along(Compiler *c, const Expr *read, Expr *variable) {
  const Buffer *buffer = buffer_read_by(read);
  double bytes = 0;
  for (int d = 0; d < read->count; d++) {
    int64_t factor = 0;
    if (!split_linear(c, read->args[d], variable, &factor, NULL)) return INFINITY;
    if (factor && !is_const(buffer->strides[d])) return INFINITY;
    if (factor) bytes += (double)factor * (double)buffer->strides[d]->bits;
  }
  return fabs(bytes);
}

static bool runs_along_memory(Compiler *c, const Widener *w, Expr *loop) {
  Expr *counter = loop->fold->counter;
  double lanes = 1;
  for (int i = 0; i < w->stmt->lanes.count; i++) {
    if (ir_depends_on(loop, w->stmt->lanes.items[i]))
      lanes *= w->stmt->lanes.items[i]->range.hi + 1;
  }
  bool is_long = loop->args[1]->range.hi - loop->args[0]->range.lo >= LONG_RANGE;
  Exprs nodes = nodes_of(c, &loop, 1);
  bool reads = false;
  for (int i = 0; i < nodes.count; i++) {
    const Expr *read = nodes.items[i];
    if (read->op != OP_READ || !ir_depends_on(read, counter)) continue;
    double stride = stride_along(c, read, counter);
    if (stride > FEW * type_bytes(buffer_read_by(read)->element)) return false;
    // Lanes that run along memory themselves need no help.
    for (int k = 0; k < w->stmt->lanes.count && !(is_long && lanes <= FEW); k++) {
      Expr *lane = w->stmt->lanes.items[k];
      if (ir_depends_on(read, lane) && stride_along(c, read, lane) < FEW * stride) return false;
    }
    reads = true;
  }
  return reads && lanes * STEPS_AT_ONCE <= MAX_LANES;
}

static Expr *new_lane(Compiler *c, Widener *w, int width) {
  Expr *lane = ir_variable(c, "lane", TYPE_I32, range_between(0, width - 1));
  lane->variable->is_lane = true;
  PUSH(c, w->new_lanes, lane);
  return lane;
}

static Fold *new_fold(Compiler *c, Expr *counter, int count) {
  Fold *fold = NEW(c, Fold);
  *fold = (Fold){counter, count, .accumulators = NEW_ARRAY(c, Expr *, count)};
  return fold;
}

// `bound` holds any partial sum. It need not hold the terms of a minimum or maximum, since those
// may all lose to the first value.
static Expr *combine_across(Compiler *c, Combination step, Expr *lane, Range bound) {
  double width = lane->range.hi + 1;
  Range range = step.term->range;
  if (step.op == OP_ADD) {
    range = range_between(width * MIN(range.lo, 0), width * MAX(range.hi, 0));
  } else {
    bound = type_range(step.term->type);
  }
  if (!range_within(range, MAX(bound.lo, -0x1p52), MIN(bound.hi, 0x1p52))) range = bound;
  Fold *fold = new_fold(c, lane, 1);
  fold->across = step.op;
  fold->accumulators[0] = ir_variable(c, "total", step.term->type, range);
  Expr *first = identity_of(c, step.op, step.term->type, range);
  Expr *next =
      ir_make_unsimplified(c, (Shape){step.op, step.term->type, .count = 2,
                                      .args = (Expr *[]){fold->accumulators[0], step.term}});
  return ir_pick(c, ir_fold(c, fold, ir_i64(c, 0), ir_number(c, TYPE_I64, width), &first, &next),
                 0);
}

static Expr **all_at_once(Compiler *c, Widener *w, const Expr *loop, Combination *steps,
                          int width) {
  const Fold *fold = loop->fold;
  Expr *lane = new_lane(c, w, width);
  Expr **results = NEW_ARRAY(c, Expr *, fold->count);
  for (int k = 0; k < fold->count; k++) {
    steps[k].term =
        substitute(c, steps[k].term, fold->counter, ir_plus(c, lane, loop->args[0]->bits));
    Expr *all = combine_across(c, steps[k], lane, fold->accumulators[k]->range);
    results[k] = ir_binary(c, steps[k].op, fold_first(loop, k), all);
  }
  return results;
}

// Whole vectors of steps, and then the loop as it was for those left over.
static Expr **in_vectors(Compiler *c, Widener *w, const Expr *loop, Combination *steps) {
  const Fold *fold = loop->fold;
  int count = fold->count;
  Expr *inner = new_lane(c, w, GROUP);
  Expr *outer = new_lane(c, w, STEPS_AT_ONCE / GROUP);
  Expr *length = ir_with_int(c, OP_MAX, ir_sub(c, loop->args[1], loop->args[0]), 0);
  Expr *rounds = ir_with_int(c, OP_DIV, length, STEPS_AT_ONCE);
  Fold *main = new_fold(
      c, ir_variable(c, "round", TYPE_I32, range_between(0, MAX(1, rounds->range.hi))), count);
  Expr *at =
      ir_add(c, ir_narrow(c, loop->args[0]), ir_with_int(c, OP_MUL, main->counter, STEPS_AT_ONCE));
  at = ir_add(c, at, ir_add(c, ir_with_int(c, OP_MUL, outer, GROUP), inner));

  Expr **firsts = NEW_ARRAY(c, Expr *, count);
  Expr **nexts = NEW_ARRAY(c, Expr *, count);
  for (int k = 0; k < count; k++) {
    Range bound = fold->accumulators[k]->range;
    Combination step = steps[k];
    step.term = substitute(c, step.term, fold->counter, at);
    // Neighbours are added at once, because that also widens them for free.
    if (step.op == OP_ADD) step.term = combine_across(c, step, inner, bound);
    main->accumulators[k] = ir_variable(c, "total", step.term->type, bound);
    firsts[k] = identity_of(c, step.op, step.term->type, bound);
    nexts[k] = ir_binary(c, step.op, main->accumulators[k], step.term);
  }
  Expr *vectors = ir_fold(c, main, ir_i64(c, 0), rounds, firsts, nexts);
  Expr **results = NEW_ARRAY(c, Expr *, count);
  for (int k = 0; k < count; k++) {
    Range bound = fold->accumulators[k]->range;
    Combination step = {steps[k].op, ir_pick(c, vectors, k)};
    if (step.op != OP_ADD) step.term = combine_across(c, step, inner, bound);
    step.term = combine_across(c, step, outer, bound);
    results[k] = ir_binary(c, step.op, fold_first(loop, k), step.term);
    nexts[k] = fold_step(loop, k);
  }
  Expr *done = ir_add(c, loop->args[0], ir_with_int(c, OP_MUL, rounds, STEPS_AT_ONCE));
  Expr *rest = ir_fold(c, loop->fold, done, loop->args[1], results, nexts);
  for (int k = 0; k < count; k++) results[k] = ir_pick(c, rest, k);
  return results;
}

static Expr **widen_fold(Compiler *c, Widener *w, Expr *loop) {
  Combination *steps = NEW_ARRAY(c, Combination, loop->fold->count);
  for (int k = 0; k < loop->fold->count; k++) {
    if (!match_vector_step(c, loop, k, &steps[k]) || steps[k].op != steps[0].op) return NULL;
  }
  if (w->new_lanes.count + w->stmt->lanes.count >= MAX_LANE_VARIABLES ||
      !runs_along_memory(c, w, loop))
    return NULL;
  double most = loop->args[1]->range.hi - loop->args[0]->range.lo;
  if (most > STEPS_AT_ONCE) return in_vectors(c, w, loop, steps);
  // Lanes of floats are combined only once an accumulator has taken out their NaNs.
  bool is_whole = is_const(loop->args[0]) && is_const(loop->args[1]) && most > 1 &&
                  is_power_of_two((int64_t)most) && !is_float(steps[0].term->type);
  return is_whole ? all_at_once(c, w, loop, steps, (int)most) : NULL;
}

static Expr *replace_pick(Rewriter *rewriter, Expr *e) {
  Widener *w = rewriter->context;
  if (!e->has_fold) return e;
  if (e->op != OP_PICK) return NULL;
  Expr *loop = rewrite(rewriter, e->args[0]);
  if (!map_get(&w->results, loop)) {
    Expr **results = widen_fold(rewriter->c, w, loop);
    map_put(rewriter->c, &w->results, loop, results ? (void *)results : loop);
  }
  Expr **results = map_get(&w->results, loop);
  return (void *)results == loop ? NULL : results[e->bits];
}

static void widen_in_store(Compiler *c, Stmt *stmt) {
  if (stmt->kind != STMT_STORE || !has_technique(stmt->omitted, TECHNIQUE_VECTOR_REDUCTIONS))
    return;
  Widener w = {.stmt = stmt};
  Rewriter rewriter = {c, replace_pick, &w, {0}};
  rewrite_stores(&rewriter, stmt);
  for (int i = 0; i < stmt->lanes.count; i++) PUSH(c, w.new_lanes, stmt->lanes.items[i]);
  stmt->lanes = w.new_lanes;
}

void widen_reductions(Lowering *l) {
  visit_stmts(l->body, widen_in_store, l->c);
}
