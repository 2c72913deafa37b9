#include "lower/partition/motion.h"

#include "ir/affine.h"
#include "ir/conditions.h"
#include "lower/lanes.h"

enum { MAX_DATA_SPREAD = 32 };

bool moves(const Motion *m, const Expr *e) {
  return shape_of(e) || (m->row && ir_depends_on(e, m->row));
}

bool is_fixed(const Motion *m, const Expr *e) {
  for (int i = 0; i < e->free->count; i++) {
    const Variable *variable = e->free->items[i]->variable;
    if (m->is_in_step && variable->may_stop) continue;
    if (variable->begin || variable->accumulates_over) return false;
  }
  return !e->has_read && !e->has_fold && !moves(m, e);
}

static bool ends_of_atom(const Motion *m, Expr *atom, Interval *ends) {
  Compiler *c = m->c;
  double spread = atom->range.hi - atom->range.lo;
  if (atom->op == OP_VAR && atom->variable->may_stop) return false;
  if (atom == m->row) {
    *ends = (Interval){ir_widen(c, atom), ir_widen(c, atom), NULL};
  } else if (atom->op == OP_VAR && atom->variable->begin) {
    Expr *begin = atom->variable->begin;
    *ends = (Interval){begin, ir_max(c, begin, ir_plus(c, atom->variable->end, -1)), NULL};
  } else {
    if (spread > (atom->has_read ? MAX_DATA_SPREAD : MAX_VECTOR_LANES + MAX_SPREAD)) return false;
    *ends = constant_interval(c, atom);
  }
  return true;
}

bool ends_of(const Motion *m, Expr *index, Interval *ends) {
  Compiler *c = m->c;
  Affine sum = affine_of(index, AFFINE_WRAPPING);
  Affine fixed = {.constant = sum.constant};
  *ends = (Interval){ir_i64(c, 0), ir_i64(c, 0), NULL};
  bool travels = false;
  for (int i = 0; i < sum.count; i++) {
    Expr *atom = sum.terms[i].atom;
    int64_t factor = (int32_t)sum.terms[i].factor;
    Interval part;
    if (is_fixed(m, atom)) {
      affine_add_atom(&fixed, atom, factor);
      travels |= !ir_is_uniform(atom);
      continue;
    }
    if (MAX(factor, -factor) > MAX_SPREAD || !ends_of_atom(m, atom, &part)) return false;
    travels |= atom == m->row;
    ends->lo = ir_add(c, ends->lo, ir_with_int(c, OP_MUL, factor > 0 ? part.lo : part.hi, factor));
    ends->hi = ir_add(c, ends->hi, ir_with_int(c, OP_MUL, factor > 0 ? part.hi : part.lo, factor));
  }
  Expr *offset = ir_widen(c, affine_build(c, TYPE_I32, &fixed));
  *ends = (Interval){ir_add(c, ends->lo, offset), ir_add(c, ends->hi, offset), NULL};
  return travels;
}

static Expr *ensuring_test(Motion *m, Expr *test, bool truth) {
  Compiler *c = m->c;
  Bound bound;
  Interval ends;
  if (!is_comparison(test->op) && test->op != OP_INSIDE) return ir_bool(c, false);
  int side = is_fixed(m, test->args[1]) ? 0 : 1;
  if (!is_fixed(m, test->args[1 - side]) || !bound_of(c, test, side, truth, &bound) ||
      !ends_of(m, bound.subject, &ends))
    return ir_bool(c, false);
  Expr *holds = bound.is_hole ? ir_or(c, ir_lt(c, ends.hi, bound.lo), ir_lt(c, bound.hi, ends.lo))
                              : lies_between(c, ends, bound.lo, bound.hi);
  return ir_and(c, ir_and(c, bound.is_exact, fits_i32(c, ends)), holds);
}

Expr *ensuring(Motion *m, Expr *condition, bool truth) {
  Compiler *c = m->c;
  if (is_fixed(m, condition)) return truth ? condition : ir_not(c, condition);
  if (condition->op == OP_NOT) return ensuring(m, condition->args[0], !truth);
  Expr *verdict = map_get_tagged(&m->verdicts, condition, truth);
  if (verdict) return verdict;
  Junction junction;
  if (split_junction(condition, &junction)) {
    Expr *first = ensuring(m, junction.first, truth);
    verdict = ir_binary(c, junction.is_and == truth ? OP_AND : OP_OR, first,
                        ensuring(m, junction.second, truth));
  } else {
    verdict = ensuring_test(m, condition, truth);
  }
  map_put_tagged(c, &m->verdicts, condition, truth, verdict);
  return verdict;
}

bool is_same_in_all_lanes(void *context, Expr *test) {
  (void)context;
  return !may_differ_by_lane(test);
}

Expr *avoiding(Motion *m, const Path *path) {
  Compiler *c = m->c;
  if (!path || !path->parent) return ir_bool(c, false);
  Expr *verdict = map_get(&m->verdicts, path);
  if (verdict) return verdict;
  if (path->merged[0]) {
    Expr *first = avoiding(m, path->merged[0]);
    verdict = ir_and(c, first, avoiding(m, path->merged[1]));
  } else if (path->protects && !path->is_body) {
    // Only this part of the condition is sure to become a branch.
    Expr *branch = implied_by(c, path->condition, path->truth, is_same_in_all_lanes, NULL);
    Expr *outer = avoiding(m, path->parent);
    verdict = ir_or(c, outer, ensuring(m, branch, false));
  } else {
    verdict = avoiding(m, path->parent);
  }
  map_put(c, &m->verdicts, path, verdict);
  return verdict;
}
