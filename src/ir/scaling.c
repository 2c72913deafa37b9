// Turns the division of a small integer by a constant into a multiply and a shift.
#include <math.h>

#include "ir/analysis.h"
#include "support/work.h"

enum { MAX_VALUES = 1 << 17, Q15_SHIFT = 15, MAX_SHIFT = 26 };

typedef enum { WHOLE_QUOTIENT, TRUNCATED, ROUNDED } Finish;

typedef struct {
  Expr *value;
  Op op; // OP_DIV or OP_MUL, by `constant`
  double constant;
  Finish finish;
  int64_t lo, hi;
} Scaling;

static int64_t wanted(const Scaling *s, int64_t value) {
  if (s->finish == WHOLE_QUOTIENT) return floor_div(value, (int64_t)s->constant);
  float exact =
      s->op == OP_DIV ? (float)value / (float)s->constant : (float)value * (float)s->constant;
  return (int64_t)(s->finish == ROUNDED ? rintf(exact) : exact);
}

static bool match_scaling(const Shape *shape, Scaling *s) {
  const Expr *constant = NULL;
  if (shape->type != TYPE_I32) return false;
  if (shape->op == OP_DIV) {
    constant = shape->args[1];
    *s = (Scaling){shape->args[0], OP_DIV, .finish = WHOLE_QUOTIENT};
    if (is_power_of_two(constant->bits) || !s->value->has_read) return false;
  } else {
    const Expr *e = shape->args[0];
    Finish finish = e->op == OP_ROUND ? ROUNDED : TRUNCATED;
    if (finish == ROUNDED) e = e->args[0];
    if (e->type != TYPE_F32 || (e->op != OP_DIV && e->op != OP_MUL)) return false;
    if (e->args[0]->op != OP_CONVERT || e->args[0]->args[0]->type != TYPE_I32) return false;
    constant = e->args[1];
    *s = (Scaling){e->args[0]->args[0], e->op, .finish = finish};
  }
  if (!is_const(constant) || !range_within(constant->range, 0x1p-16, 0x1p16)) return false;
  s->constant = ir_number_of(constant);
  s->lo = (int64_t)s->value->range.lo;
  s->hi = (int64_t)s->value->range.hi;
  return s->hi - s->lo <= MAX_VALUES && range_within(s->value->range, -0x1p20, 0x1p20);
}

// Narrows [*least, *most] to the biases that give the wanted result for every value.
static bool find_biases(Compiler *c, const Scaling *s, int64_t factor, int shift, int64_t *least,
                        int64_t *most) {
  int64_t unit = INT64_C(1) << shift;
  int i = 0;
  // From both ends at once, where a poor factor fails soonest.
  for (; i <= s->hi - s->lo && *least <= *most; i++) {
    int64_t value = i % 2 ? s->lo + i / 2 : s->hi - i / 2;
    int64_t needed = wanted(s, value) * unit - value * factor;
    *least = MAX(*least, needed);
    *most = MIN(*most, needed + unit - 1);
  }
  spend(c, i / 2);
  return *least <= *most;
}

static double scale_of(const Scaling *s) {
  return s->op == OP_DIV ? 1 / s->constant : s->constant;
}

static Expr *try_shift(Compiler *c, const Scaling *s, int shift, Type lanes) {
  int64_t unit = INT64_C(1) << shift;
  double ideal = scale_of(s) * (double)unit;
  for (int64_t factor = (int64_t)ideal; factor <= (int64_t)ceil(ideal); factor++) {
    Range reach = range_between((double)(s->lo * factor), (double)(s->hi * factor + unit));
    int64_t least = 0;
    int64_t most = unit;
    if (!range_fits(reach, lanes) || !find_biases(c, s, factor, shift, &least, &most)) continue;
    Expr *product = ir_with_int(c, OP_MUL, s->value, factor);
    return ir_with_int(c, OP_DIV, ir_plus(c, product, least), unit);
  }
  return NULL;
}

// The form of `q15mulr`, which stays in 16-bit lanes: ((v + offset) * factor + 2^14) >> 15.
static Expr *try_q15(Compiler *c, const Scaling *s) {
  int64_t half = 1 << (Q15_SHIFT - 1);
  int64_t factor = (int64_t)rint(scale_of(s) * (1 << Q15_SHIFT));
  int64_t least = INT32_MIN;
  int64_t most = INT32_MAX;
  if (factor < 1 || factor > INT16_MAX || !range_fits(s->value->range, TYPE_I16)) return NULL;
  if (!find_biases(c, s, factor, Q15_SHIFT, &least, &most)) return NULL;
  int64_t offset = least <= half && half <= most ? 0 : floor_div(most - half, factor);
  Expr *value = ir_plus(c, s->value, offset);
  if (offset * factor + half < least || !range_fits(value->range, TYPE_I16)) return NULL;
  return ir_with_int(c, OP_DIV, ir_plus(c, ir_with_int(c, OP_MUL, value, factor), half), 2 * half);
}

// Halves are exact in a float, and go to the even neighbour.
static Expr *try_even_ties(Compiler *c, const Scaling *s) {
  double divisor = 1 / scale_of(s);
  if (s->finish != ROUNDED || divisor < 2 || divisor != floor(divisor)) return NULL;
  int64_t unit = (int64_t)divisor;
  if (!is_power_of_two(unit) || scale_of(s) * divisor != 1) return NULL;
  Expr *is_odd = ir_with_int(c, OP_MOD, ir_with_int(c, OP_DIV, s->value, unit), 2);
  return ir_with_int(c, OP_DIV, ir_add(c, ir_plus(c, s->value, unit / 2 - 1), is_odd), unit);
}

// Any other even divisor: round halves up, and step back from an odd result at a tie.
static Expr *try_mending_ties(Compiler *c, const Scaling *s) {
  int64_t divisor = (int64_t)s->constant;
  if (s->finish != ROUNDED || s->op != OP_DIV || (double)divisor != s->constant || divisor % 2)
    return NULL;
  Expr *raised = ir_plus(c, s->value, divisor / 2);
  if (!range_fits(raised->range, TYPE_I16)) return NULL;
  Expr *quotient = ir_with_int(c, OP_DIV, raised, divisor);
  Expr *is_tie = ir_binary(c, OP_EQ, ir_with_int(c, OP_MUL, quotient, divisor), raised);
  Expr *even =
      ir_sub(c, quotient, ir_select(c, is_tie, ir_with_int(c, OP_MOD, quotient, 2), ir_i32(c, 0)));
  // It costs nothing to say so where the result goes to a byte, and keeps its range exact.
  return ir_max(c, even, ir_i32(c, wanted(s, s->lo)));
}

Expr *scale_exactly(Compiler *c, const Shape *shape) {
  Scaling s;
  if (!match_scaling(shape, &s)) return NULL;
  Expr *result = try_even_ties(c, &s);
  for (int shift = 0; !result && shift < Q15_SHIFT; shift++)
    result = try_shift(c, &s, shift, s.lo < 0 ? TYPE_I16 : TYPE_U16);
  if (!result) result = try_q15(c, &s);
  if (!result) result = try_mending_ties(c, &s);
  for (int shift = MAX_SHIFT; !result && shift >= Q15_SHIFT; shift--)
    result = try_shift(c, &s, shift, TYPE_I32);
  return result;
}
