// Rewrite rules for choices, booleans and loops, whatever the type.
#include "ir/analysis.h"

static Expr *select_decided(Compiler *c, const Shape *s) {
  (void)c;
  if (is_const(s->args[0])) return s->args[s->args[0]->bits ? 1 : 2];
  return s->args[1] == s->args[2] ? s->args[1] : NULL;
}

// `!a && b` and `!a || b` stay junctions, so that they still narrow.
static Expr *select_negated(Compiler *c, const Shape *s) {
  if (s->args[0]->op != OP_NOT) return NULL;
  if (s->type == TYPE_BOOL && (is_int_const(s->args[2], false) || is_int_const(s->args[1], true)))
    return NULL;
  return ir_when(c, (int)s->bits, s->args[0]->args[0], s->args[2], s->args[1]);
}

static Expr *nothing_to_narrow(Compiler *c, const Shape *s) {
  if (!(s->bits & WHEN_NARROWS) || s->args[1]->has_read || s->args[2]->has_read) return NULL;
  return ir_when(c, (int)s->bits & ~WHEN_NARROWS, s->args[0], s->args[1], s->args[2]);
}

// `a && b` and `a || b` are lazy only while they must be.
static Expr *select_of_truths(Compiler *c, const Shape *s) {
  if (s->type != TYPE_BOOL || s->bits) return NULL;
  if (is_int_const(s->args[2], false)) return ir_and(c, s->args[0], s->args[1]);
  return is_int_const(s->args[1], true) ? ir_or(c, s->args[0], s->args[2]) : NULL;
}

static Expr *select_extreme(Compiler *c, const Shape *s) {
  const Expr *test = s->args[0];
  if (test->op != OP_LT && (test->op != OP_LE || is_float(s->type))) return NULL;
  Expr *lesser = test->args[0];
  Expr *greater = test->args[1];
  if (s->args[1] == lesser && s->args[2] == greater) return ir_min(c, greater, lesser);
  if (s->args[1] == greater && s->args[2] == lesser) return ir_max(c, lesser, greater);
  return NULL;
}

static Expr *double_negation(Compiler *c, const Shape *s) {
  (void)c;
  return s->args[0]->op == s->op ? s->args[0]->args[0] : NULL;
}

static Expr *same_operands(Compiler *c, const Shape *s) {
  Expr *a = s->args[0];
  if (a != s->args[1]) return NULL;
  if (!is_comparison(s->op)) return a;
  return a->range.nan ? NULL : ir_bool(c, s->op == OP_EQ || s->op == OP_LE);
}

static Expr *boolean_identity(Compiler *c, const Shape *s) {
  (void)c;
  return s->type == TYPE_BOOL && is_int_const(s->args[1], s->op == OP_AND) ? s->args[0] : NULL;
}

// a || (a && b) is a.
static Expr *absorption(Compiler *c, const Shape *s) {
  (void)c;
  for (int i = 0; i < 2; i++) {
    const Expr *inner = s->args[i];
    Expr *other = s->args[1 - i];
    if (inner->op != OP_AND && inner->op != OP_OR) continue;
    if (inner->args[0] == other || inner->args[1] == other)
      return inner->op == s->op ? s->args[i] : other;
  }
  return NULL;
}

static Expr *bits_round_trip(Compiler *c, const Shape *s) {
  return s->args[0]->op == OP_BITS ? ir_convert(c, s->type, s->args[0]->args[0]) : NULL;
}

static Expr *empty_fold(Compiler *c, const Shape *s) {
  (void)c;
  const Expr *fold = s->args[0];
  return fold->args[0]->range.lo >= fold->args[1]->range.hi ? fold_first(fold, (int)s->bits) : NULL;
}

static const Rule rules[] = {
    {"select_decided", ON(SELECT), select_decided},
    {"select_negated", ON(SELECT), select_negated},
    {"nothing_to_narrow", ON(SELECT), nothing_to_narrow},
    {"select_of_truths", ON(SELECT), select_of_truths},
    {"select_extreme", ON(SELECT), select_extreme},
    {"double_negation", ON(NOT) | ON(NEG), double_negation},
    {"same_operands", ON(MIN) | ON(MAX) | ON(AND) | ON(OR) | ON(EQ) | ON(NE) | ON(LT) | ON(LE),
     same_operands},
    {"boolean_identity", ON(AND) | ON(OR), boolean_identity},
    {"absorption", ON(AND) | ON(OR), absorption},
    {"bits_round_trip", ON(BITS), bits_round_trip},
    {"empty_fold", ON(PICK), empty_fold},
};

const Rules common_rules = {rules, COUNT(rules)};
