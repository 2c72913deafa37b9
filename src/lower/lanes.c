#include "lower/lanes.h"

void number_lanes(Exprs lanes) {
  for (int i = 0; i < lanes.count; i++) lanes.items[i]->variable->lanes = 1U << i;
}

LaneSet shape_of(const Expr *e) {
  LaneSet shape = 0;
  for (int i = 0; i < e->free->count; i++) shape |= e->free->items[i]->variable->lanes;
  return shape;
}

bool may_differ_by_lane(const Expr *e) {
  for (int i = 0; i < e->free->count; i++) {
    if (e->free->items[i]->variable->accumulates_over) return true;
  }
  return shape_of(e);
}

bool is_lane_constant(const Expr *e) {
  for (int i = 0; i < e->free->count; i++) {
    if (!e->free->items[i]->variable->is_lane) return false;
  }
  return !e->has_read && !e->has_fold;
}

IndexParts split_index(Compiler *c, Expr *index) {
  Affine sum = affine_of(index, AFFINE_WRAPPING);
  Affine by_lane = {0};
  IndexParts parts = {.uniform = {.constant = sum.constant}, .varying = ir_i32(c, 0)};
  for (int i = 0; i < sum.count; i++) {
    Term term = sum.terms[i];
    if (!shape_of(term.atom)) {
      affine_add_atom(&parts.uniform, term.atom, term.factor);
    } else if (is_lane_constant(term.atom)) {
      affine_add_atom(&by_lane, term.atom, term.factor);
    } else {
      parts.varying = ir_add(c, parts.varying, ir_with_int(c, OP_MUL, term.atom, term.factor));
    }
  }
  parts.by_lane = affine_build(c, TYPE_I32, &by_lane);
  return parts;
}
