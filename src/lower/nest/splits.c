// The arithmetic of split and fused loops. Every loop here counts from 0.
#include "lower/nest/nest.h"

static const Loop *loop_of(const Nest *n, int loop) {
  return &n->plan->loops[loop];
}

static bool is_outside(const Nest *n, LoopSet outer, LoopSet inner) {
  bool has_seen_inner = false;
  for (int i = 0; i < n->depth; i++) {
    has_seen_inner |= has_loop(inner, n->order[i]);
    if (has_seen_inner && has_loop(outer, n->order[i])) return false;
  }
  return true;
}

// Whether rfactor has made a dimension of this loop or of a part of it.
static bool has_factored_part(const Nest *n, int index) {
  const Loop *loop = loop_of(n, index);
  if (loop->parent != NO_LOOP && loop->dimension != NO_LOOP) return true;
  return loop->factor && (has_factored_part(n, loop->outer) || has_factored_part(n, loop->inner));
}

// Such as rows that share their chroma, two at a time. A last block that moved inwards would hide
// that from the code of them all.
static bool is_unrolled_in_phase(const Nest *n, const Loop *loop) {
  if (!has_loop(n->unrolled, loop->inner)) return false;
  int d = whole_dimension(n->plan, loop);
  return d != NO_LOOP && is_const(n->box->lo[d]) &&
         alignment_of(n, n->stage->variables[d], loop->factor) > 1;
}

static Tail choose_tail(const Nest *n, const Loop *loop) {
  const Loop *outer = loop_of(n, loop->outer);
  bool has_plain_outer =
      !has_factored_part(n, loop->outer) ||
      (outer->dimension != NO_LOOP && (loop->range || loop->dimension != NO_LOOP));
  if (!has_plain_outer || has_factored_part(n, loop->inner) || (n->leaves[loop->outer] & n->block))
    return TAIL_TEST;
  bool may_redo = n->definition->index == 0;
  if (may_redo && is_unrolled_in_phase(n, loop)) {
    placement_of(n->l->plan, n->stage)->reported |= 1U << SHORTCUT_ROWS_IN_PHASE;
    may_redo = false;
  }
  if (may_redo && !(n->leaves[loop->inner] & ~n->block)) return TAIL_SHIFT;
  return is_outside(n, n->leaves[loop->outer], n->leaves[loop->inner]) ? TAIL_SHORTEN : TAIL_TEST;
}

void find_leaves(Nest *n) {
  // A loop's parts come after it in the plan.
  for (int i = n->plan->count - 1; i >= 0; i--) {
    const Loop *loop = loop_of(n, i);
    n->leaves[i] = 1U << i;
    if (loop->factor) n->leaves[i] = n->leaves[loop->outer] | n->leaves[loop->inner];
    if (loop->fused != NO_LOOP) n->leaves[i] = n->leaves[loop->fused];
  }
}

void plan_tails(Nest *n) {
  for (int i = 0; i < n->plan->count; i++) {
    if (loop_of(n, i)->factor) n->tails[i] = choose_tail(n, loop_of(n, i));
  }
}

void bind_loop(Nest *n, int loop, Expr *value) {
  n->values[loop] = value;
  n->bound = value ? n->bound | n->leaves[loop] : n->bound & ~n->leaves[loop];
}

static bool is_bound(const Nest *n, int loop) {
  return !(n->leaves[loop] & ~n->bound);
}

Expr *loop_variable(const Nest *n, int index) {
  const Loop *loop = loop_of(n, index);
  return loop->dimension == NO_LOOP ? loop->range : n->stage->variables[loop->dimension];
}

Expr *loop_begin(const Nest *n, int index) {
  const Loop *loop = loop_of(n, index);
  if (loop->dimension != NO_LOOP) return n->box->lo[loop->dimension];
  return loop->range ? loop->range->variable->begin : ir_i64(n->l->c, 0);
}

// Where the inner loop starts, for this coordinate of the outer one.
static Expr *start_of_inner(const Nest *n, int index, Expr *outer) {
  Compiler *c = n->l->c;
  int factor = loop_of(n, index)->factor;
  Expr *start = ir_with_int(c, OP_MUL, outer, factor);
  if (n->tails[index] != TAIL_SHIFT) return start;
  Expr *extent = loop_extent(n, index);
  if (is_const(extent) && extent->bits % factor == 0) return start;
  return ir_min(c, start, ir_with_int(c, OP_MAX, ir_plus(c, extent, -factor), 0));
}

static Expr *coordinate_of(const Nest *n, int loop) {
  return ir_add(n->l->c, loop_begin(n, loop), loop_value(n, loop));
}

Expr *loop_extent(const Nest *n, int index) {
  Compiler *c = n->l->c;
  const Loop *loop = loop_of(n, index);
  if (loop->dimension != NO_LOOP) return extent_of(c, n->box, loop->dimension);
  if (loop->range) return ir_sub(c, loop->range->variable->end, loop->range->variable->begin);
  if (loop->fused_inner != NO_LOOP)
    return ir_mul(c, loop_extent(n, loop->fused_inner), loop_extent(n, loop->fused_outer));

  const Loop *parent = loop_of(n, loop->parent);
  Expr *whole = loop_extent(n, loop->parent);
  if (index == parent->outer) return ir_divide_up(c, whole, parent->factor);
  bool divides = is_const(whole) && whole->bits % parent->factor == 0;
  if (n->tails[loop->parent] == TAIL_SHORTEN && is_bound(n, parent->outer) && !divides)
    whole = ir_sub(c, whole, start_of_inner(n, loop->parent, coordinate_of(n, parent->outer)));
  return ir_with_int(c, OP_MIN, whole, parent->factor);
}

Expr *loop_value(const Nest *n, int index) {
  Compiler *c = n->l->c;
  const Loop *loop = loop_of(n, index);
  if (n->values[index]) return n->values[index];
  if (loop->factor)
    return ir_add(c, start_of_inner(n, index, coordinate_of(n, loop->outer)),
                  coordinate_of(n, loop->inner));
  const Loop *fused = loop_of(n, loop->fused);
  return ir_binary(c, index == fused->fused_inner ? OP_MOD : OP_DIV, loop_value(n, loop->fused),
                   loop_extent(n, fused->fused_inner));
}

static Interval offsets_of(const Nest *n, int index);

static Interval offsets_in_fused(const Nest *n, int index) {
  Compiler *c = n->l->c;
  const Loop *fused = loop_of(n, loop_of(n, index)->fused);
  Interval both = offsets_of(n, loop_of(n, index)->fused);
  Expr *width = loop_extent(n, fused->fused_inner);
  Interval rows = {ir_binary(c, OP_DIV, both.lo, width), ir_binary(c, OP_DIV, both.hi, width),
                   NULL};
  if (index == fused->fused_outer) return rows;
  Expr *is_one_row = ir_binary(c, OP_EQ, rows.lo, rows.hi);
  return (Interval){
      ir_select(c, is_one_row, ir_binary(c, OP_MOD, both.lo, width), ir_i64(c, 0)),
      ir_select(c, is_one_row, ir_binary(c, OP_MOD, both.hi, width), ir_plus(c, width, -1)), NULL};
}

// It may pass the end of the loop that was split.
static Interval offsets_in_split(const Nest *n, int index) {
  Compiler *c = n->l->c;
  Interval outer = loop_interval(n, loop_of(n, index)->outer);
  Interval inner = loop_interval(n, loop_of(n, index)->inner);
  return (Interval){ir_add(c, start_of_inner(n, index, outer.lo), inner.lo),
                    ir_add(c, start_of_inner(n, index, outer.hi), inner.hi), NULL};
}

static Interval offsets_of(const Nest *n, int index) {
  Compiler *c = n->l->c;
  const Loop *loop = loop_of(n, index);
  if (is_bound(n, index)) return (Interval){loop_value(n, index), loop_value(n, index), NULL};
  Expr *last = ir_plus(c, loop_extent(n, index), -1);
  if (!(n->leaves[index] & n->bound)) return (Interval){ir_i64(c, 0), last, NULL};
  if (!loop->factor) return offsets_in_fused(n, index);
  Interval offsets = offsets_in_split(n, index);
  if (n->tails[index] == TAIL_TEST) offsets.lo = ir_min(c, offsets.lo, last);
  if (n->tails[index] == TAIL_TEST || !is_bound(n, loop->outer))
    offsets.hi = ir_min(c, offsets.hi, last);
  return offsets;
}

Interval loop_interval(const Nest *n, int index) {
  Compiler *c = n->l->c;
  Interval offsets = offsets_of(n, index);
  Expr *begin = loop_begin(n, index);
  return (Interval){ir_add(c, begin, offsets.lo), ir_add(c, begin, offsets.hi), NULL};
}

Expr *all_inside_tails(const Nest *n, LoopSet leaves, LoopSet wait_for) {
  Compiler *c = n->l->c;
  Expr *inside = ir_bool(c, true);
  for (int i = 0; i < n->plan->count; i++) {
    if (!loop_of(n, i)->factor || n->tails[i] != TAIL_TEST) continue;
    if (!(n->leaves[i] & leaves) || (n->leaves[i] & wait_for)) continue;
    Expr *last = is_bound(n, i) ? loop_value(n, i) : offsets_in_split(n, i).hi;
    inside = ir_and(c, inside, ir_lt(c, last, loop_extent(n, i)));
  }
  return inside;
}
