#include "lower/code/rounds.h"

enum { MIN_ROUNDS_IN_CHUNK = 16 };

static Expr *new_lane(Compiler *c, Exprs *lanes, int width) {
  Expr *lane = ir_variable(c, "lane", TYPE_I32, range_between(0, width - 1));
  lane->variable->is_lane = true;
  PUSH(c, *lanes, lane);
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

Expr **all_at_once(Compiler *c, Widener *w, const Expr *loop, Combination *steps, int width) {
  const Fold *fold = loop->fold;
  Expr *lane = new_lane(c, &w->inner_lanes, width);
  Expr **results = NEW_ARRAY(c, Expr *, fold->count);
  for (int k = 0; k < fold->count; k++) {
    steps[k].term =
        substitute(c, steps[k].term, fold->counter, ir_plus(c, lane, loop->args[0]->bits));
    Expr *all = combine_across(c, steps[k], lane, fold->accumulators[k]->range);
    results[k] = ir_binary(c, steps[k].op, fold_first(loop, k), all);
  }
  return results;
}

// Copies of one reduction get one loop, as they had.
static Fold *shared_fold(Compiler *c, Widener *w, const Expr *loop, int tag, double most) {
  Fold *fold = map_get_tagged(&w->loops, loop->fold, tag);
  if (fold) return fold;
  Expr *counter = ir_variable(c, "round", TYPE_I32, range_between(0, MAX(1, most)));
  fold = new_fold(c, counter, loop->fold->count);
  map_put_tagged(c, &w->loops, loop->fold, tag, fold);
  return fold;
}

// The results of a loop that combines the terms, from nothing. `bounds` hold any partial result.
static Expr **accumulate(Compiler *c, Fold *fold, Interval ends, const Combination *steps,
                         const Range *bounds) {
  Expr **firsts = NEW_ARRAY(c, Expr *, fold->count);
  Expr **nexts = NEW_ARRAY(c, Expr *, fold->count);
  for (int k = 0; k < fold->count; k++) {
    Type type = steps[k].term->type;
    if (!fold->accumulators[k]) fold->accumulators[k] = ir_variable(c, "total", type, bounds[k]);
    firsts[k] = identity_of(c, steps[k].op, type, bounds[k]);
    nexts[k] = ir_binary(c, steps[k].op, fold->accumulators[k], steps[k].term);
  }
  Expr *loop = ir_fold(c, fold, ends.lo, ends.hi, firsts, nexts);
  for (int k = 0; k < fold->count; k++) nexts[k] = ir_pick(c, loop, k);
  return nexts;
}

// Sums of 64 bits are kept in 32 for as many rounds as is safe.
static Expr **sum_in_chunks(Compiler *c, Widener *w, const Expr *loop, Fold *main, Expr *rounds,
                            Combination *steps, const Range *bounds) {
  double largest = 1;
  bool is_wide = false;
  for (int k = 0; k < main->count; k++) {
    largest = MAX(largest, MAX(-steps[k].term->range.lo, steps[k].term->range.hi));
    is_wide |= !range_fits(bounds[k], TYPE_I32) && type_bits(steps[k].term->type) == 64;
  }
  int64_t chunk = (int64_t)(INT32_MAX / largest);
  // Copies would have to agree on the chunk, so only a loop that has none is cut.
  if (steps[0].op != OP_ADD || !is_wide || chunk < MIN_ROUNDS_IN_CHUNK || main->accumulators[0])
    return accumulate(c, main, (Interval){ir_i64(c, 0), rounds, NULL}, steps, bounds);
  w->loops = (Map){0};
  Range *narrow = NEW_ARRAY(c, Range, main->count);
  for (int k = 0; k < main->count; k++) {
    Range range = steps[k].term->range;
    narrow[k] = range_between(MIN(0, range.lo) * (double)chunk, MAX(0, range.hi) * (double)chunk);
  }
  Expr *chunks = ir_divide_up(c, rounds, chunk);
  Fold *outer = shared_fold(c, w, loop, 0, chunks->range.hi);
  Expr *first = ir_with_int(c, OP_MUL, ir_widen(c, outer->counter), chunk);
  Interval ends = {first, ir_min(c, ir_plus(c, first, chunk), rounds), NULL};
  Expr **parts = accumulate(c, main, ends, steps, narrow);
  for (int k = 0; k < main->count; k++) steps[k].term = parts[k];
  w->loops = (Map){0};
  return accumulate(c, outer, (Interval){ir_i64(c, 0), chunks, NULL}, steps, bounds);
}

// The terms of one round, which starts at `at`: a few vectors of them, combined lane by lane.
static Expr *round_of_terms(Compiler *c, const Widener *w, const Widened *r, int k, Expr *at,
                            int vectors, Expr *place) {
  Range bound = r->loop->fold->accumulators[k]->range;
  Expr *all = NULL;
  for (int i = 0; i < vectors; i++) {
    Expr *element = ir_plus(c, place, (int64_t)i * w->steps);
    Rewriter step = {.c = c};
    rewriter_bind(&step, r->loop->fold->counter,
                  ir_add(c, at, ir_with_int(c, OP_DIV, element, r->channels)));
    if (r->channel) rewriter_bind(&step, r->channel, ir_with_int(c, OP_MOD, element, r->channels));
    Combination own = {r->steps[k].op, rewrite(&step, r->steps[k].term)};
    // Neighbours are added at once, because that also widens them for free.
    if (own.op == OP_ADD) own.term = combine_across(c, own, w->pair, bound);
    if (!all && is_float(own.term->type)) all = identity_of(c, own.op, own.term->type, bound);
    all = all ? ir_binary(c, own.op, all, own.term) : own.term;
  }
  return all;
}

// Puts a loop, which gives these results, inside copies of the loops that lay around it. Each
// starts from its first values.
static Expr **repeat_around(Compiler *c, Widener *w, const Widened *r, Expr **results, int tag) {
  for (int i = 0; i < r->around.count && results[0]->op == OP_PICK; i++) {
    const Expr *old = r->around.items[i];
    const Expr *inner = results[0]->args[0];
    int count = old->fold->count;
    Fold *fold = shared_fold(c, w, old, -1 - tag, 0);
    fold->counter = old->fold->counter;
    for (int k = 0; k < count && !fold->accumulators[count - 1]; k++)
      fold->accumulators[k] = ir_variable(c, "total", results[k]->type, results[k]->range);
    Expr *carried = ir_fold(c, inner->fold, inner->args[0], inner->args[1], fold->accumulators,
                            &inner->args[first_step_of(inner)]);
    for (int k = 0; k < count; k++) results[k] = ir_pick(c, carried, k);
    Expr *loop = ir_fold(c, fold, old->args[0], old->args[1], &inner->args[2], results);
    for (int k = 0; k < count; k++) results[k] = ir_pick(c, loop, k);
  }
  return results;
}

// Takes whole rounds from `*done` on, and moves that past them. With no vectors, a round is a pair.
static void take_rounds(Compiler *c, Widener *w, const Widened *r, int vectors, Expr **done,
                        Expr **totals) {
  const Fold *fold = r->loop->fold;
  int length = vectors ? vectors * w->steps / r->channels : 2;
  Expr *left = ir_with_int(c, OP_MAX, ir_sub(c, r->loop->args[1], *done), 0);
  Expr *rounds = ir_with_int(c, OP_DIV, left, length);
  Fold *main = shared_fold(c, w, r->loop, length, rounds->range.hi);
  Expr *at = ir_add(c, ir_narrow(c, *done), ir_with_int(c, OP_MUL, main->counter, length));
  Expr *place = w->pair;
  if (vectors)
    place = ir_add(c, ir_add(c, place, ir_with_int(c, OP_MUL, w->pairs, 2)),
                   ir_with_int(c, OP_MUL, w->quads, 4));

  Combination *steps = NEW_ARRAY(c, Combination, fold->count);
  Range *bounds = NEW_ARRAY(c, Range, fold->count);
  // Pairs of narrow sums are added at once too.
  bool widens = vectors && r->steps[0].op == OP_ADD && w->outer_lanes.count == 0;
  for (int k = 0; k < fold->count; k++) {
    bounds[k] = fold->accumulators[k]->range;
    steps[k] =
        (Combination){r->steps[k].op, round_of_terms(c, w, r, k, at, MAX(1, vectors), place)};
    widens &= type_bits(narrowest_type(steps[k].term->type, steps[k].term->range)) <= 16;
  }
  for (int k = 0; k < fold->count && widens; k++)
    steps[k].term = combine_across(c, steps[k], w->pairs, bounds[k]);
  Expr **results = sum_in_chunks(c, w, r->loop, main, rounds, steps, bounds);
  results = repeat_around(c, w, r, results, true);
  for (int k = 0; k < fold->count; k++) {
    Combination step = {r->steps[k].op, results[k]};
    if (step.op != OP_ADD) step.term = combine_across(c, step, w->pair, bounds[k]);
    if (vectors && !widens) step.term = combine_across(c, step, w->pairs, bounds[k]);
    if (vectors) step.term = combine_across(c, step, w->quads, bounds[k]);
    totals[k] = ir_binary(c, step.op, totals[k], step.term);
  }
  *done = ir_add(c, *done, ir_with_int(c, OP_MUL, rounds, length));
}

Expr **in_rounds(Compiler *c, Widener *w, const Widened *r) {
  Expr *loop = r->loop;
  if (!w->pair) w->pair = new_lane(c, &w->inner_lanes, 2);
  if (!w->pairs && !r->is_in_pairs) {
    // A few channels that are summed apart stay side by side, as they lie in memory.
    // Half as many of their steps are then all that the registers hold.
    Exprs *lanes = r->has_inner_lanes ? &w->outer_lanes : &w->inner_lanes;
    w->steps = r->has_inner_lanes ? STEPS_AT_ONCE / 2 : STEPS_AT_ONCE;
    w->pairs = new_lane(c, lanes, 2);
    w->quads = new_lane(c, lanes, w->steps / 4);
  }
  Expr **totals = NEW_ARRAY(c, Expr *, loop->fold->count);
  for (int k = 0; k < loop->fold->count; k++)
    totals[k] = fold_first(r->around.count ? r->around.items[r->around.count - 1] : loop, k);
  Expr *done = loop->args[0];
  if (!r->is_in_pairs && r->is_long) take_rounds(c, w, r, VECTORS_PER_ROUND, &done, totals);
  take_rounds(c, w, r, r->is_in_pairs ? 0 : r->channels, &done, totals);
  // With nothing left over, there is no loop to repeat.
  if (is_int_const(ir_lt(c, done, loop->args[1]), false)) return totals;
  Expr *rest =
      ir_fold(c, loop->fold, done, loop->args[1], totals, &loop->args[first_step_of(loop)]);
  for (int k = 0; k < loop->fold->count; k++) totals[k] = ir_pick(c, rest, k);
  return repeat_around(c, w, r, totals, false);
}
