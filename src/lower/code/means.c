// A mean that is rounded to an integer is found by multiplying, wherever that gives the same bits.
//
// The product is within 2^-23 of the quotient, in proportion. With an odd divisor d no quotient
// lies within 1 / 2d of a half, so both round alike as long as the sum stays under 2^22.
#include <math.h>

#include "lower/lowering.h"

static const double largest_sum = 0x1p22 - 4;

// The i32 that the f32 was made from, or NULL.
static Expr *integer_behind(Compiler *c, Expr *e) {
  if (is_const(e)) {
    Expr *whole = ir_convert(c, TYPE_I32, e);
    return ir_number_of(whole) == ir_number_of(e) ? whole : NULL;
  }
  return e->op == OP_CONVERT && e->args[0]->type == TYPE_I32 ? e->args[0] : NULL;
}

// `cap` is a value from which on all results count as the same. Gives NULL if it is no such mean.
static Expr *multiplied(Rewriter *rewriter, const Expr *rounded, double cap) {
  Compiler *c = rewriter->c;
  if (rounded->op != OP_ROUND || rounded->type != TYPE_F32 || rounded->args[0]->op != OP_DIV)
    return NULL;
  Expr *const *pair = rounded->args[0]->args;
  const Expr *sum = integer_behind(c, pair[0]);
  Expr *divisor = integer_behind(c, pair[1]);
  if (!sum || !divisor || !sum->has_read || !ir_is_uniform(divisor) || sum->range.lo < -largest_sum)
    return NULL;
  double most = sum->range.hi <= largest_sum ? largest_sum : floor(largest_sum / (cap + 1));
  Expr *is_alike = ir_and(
      c, ir_with_int(c, OP_EQ, ir_with_int(c, OP_MOD, divisor, 2), 1),
      ir_and(c, ir_lt(c, ir_i32(c, 0), divisor), ir_le(c, divisor, ir_number(c, TYPE_I32, most))));
  if (most < 1 || is_int_const(is_alike, false)) return NULL;
  Expr *one = ir_float(c, TYPE_F32, 1);
  Expr *total = rewrite(rewriter, pair[0]);
  Expr *product = ir_mul(c, total, ir_binary(c, OP_DIV, one, ir_max(c, pair[1], one)));
  Expr *quotient = ir_binary(c, OP_DIV, total, pair[1]);
  return ir_unary(c, OP_ROUND, ir_when(c, WHEN_COSTLY, is_alike, product, quotient));
}

// Through the cast that a value gets on its way to a narrow type.
static Expr *multiplied_under(Rewriter *rewriter, Expr *e, double cap) {
  bool is_clamp = is_one_of(e->op, ON(MIN) | ON(MAX)) && is_const(e->args[1]);
  if (e->type != TYPE_I32 || (!is_clamp && e->op != OP_CONVERT))
    return multiplied(rewriter, e, cap);
  if (e->op == OP_MIN) cap = fmin(cap, fmax(0, ir_number_of(e->args[1])));
  Expr *args[] = {multiplied_under(rewriter, e->args[0], cap), e->args[e->count - 1]};
  return args[0] ? ir_with_args(rewriter->c, e, args) : NULL;
}

static Expr *multiply_mean(Rewriter *rewriter, Expr *e) {
  return e->has_read ? multiplied_under(rewriter, e, INFINITY) : e;
}

void multiply_means(Lowering *l) {
  rewrite_codes(l, &(Rewriter){l->c, multiply_mean, NULL, {0}}, 1U << SHORTCUT_MULTIPLIED_MEANS);
}
