// Constant ranges. Memory safety rests on these: each must hold for every value of the args.
#include <math.h>

#include "ir/analysis.h"

static const double exact_limit = 0x1p53;

static double magnitude(Range r) {
  return MAX(-r.lo, r.hi);
}

static bool has_zero(Range r) {
  return r.lo <= 0 && r.hi >= 0;
}

static bool has_infinity(Range r) {
  return isinf(r.lo) || isinf(r.hi);
}

static bool has_sign_bit(Range r) {
  return r.lo < 0 || r.negative_zero;
}

// An operation that may wrap has its type's whole range.
static Range integers(Type type, double lo, double hi) {
  if (fabs(lo) >= exact_limit) lo -= fabs(lo) * 0x1p-50;
  if (fabs(hi) >= exact_limit) hi += fabs(hi) * 0x1p-50;
  Range range = range_between(lo + 0.0, hi + 0.0);
  return range_fits(range, type) ? range : type_range(type);
}

static Range corners(double p, double q, double r, double s) {
  return range_between(fmin(fmin(p, q), fmin(r, s)), fmax(fmax(p, q), fmax(r, s)));
}

static Range absolute(Range a) {
  return (Range){has_zero(a) ? 0 : MIN(fabs(a.lo), fabs(a.hi)), magnitude(a), a.nan, false};
}

static Range product(const Shape *shape, Range a, Range b) {
  if (shape->args[0] == shape->args[1]) a = b = absolute(a);
  return corners(a.lo * b.lo, a.lo * b.hi, a.hi * b.lo, a.hi * b.hi);
}

static Range quotient(Type type, Range a, Range b) {
  if (b.lo <= 0) {
    bool stays_positive = a.lo >= 0 && b.lo == 0;
    return integers(type, stays_positive ? 0 : -magnitude(a), magnitude(a));
  }
  Range r = corners(a.lo / b.lo, a.lo / b.hi, a.hi / b.lo, a.hi / b.hi);
  double slack = MAX(magnitude(a), b.hi) < exact_limit / 2 ? 0 : 1 + magnitude(r) * 0x1p-50;
  r = range_between(floor(r.lo - slack), floor(r.hi + slack));
  return range_between(MAX(r.lo, MIN(a.lo, 0)), MIN(r.hi, MAX(a.hi, 0)));
}

static Range bitwise(Op op, Type type, Range a, Range b) {
  if (op == OP_AND && (a.lo >= 0 || b.lo >= 0))
    return range_between(0, MIN(a.lo >= 0 ? a.hi : INFINITY, b.lo >= 0 ? b.hi : INFINITY));
  double reach = MAX(MAX(a.hi, b.hi) + 1, -MIN(a.lo, b.lo));
  double power = 1;
  while (power < reach) power *= 2;
  if (power >= exact_limit) return type_range(type);
  return integers(type, MIN(a.lo, b.lo) < 0 ? -power : 0, power - 1);
}

static Range shifted(Op op, Type type, Range a, Range b) {
  if (!range_within(b, 0, type_bits(type) - 1)) b = range_between(0, type_bits(type) - 1);
  Range scale = range_between(ldexp(1, (int)b.lo), ldexp(1, (int)b.hi));
  if (op == OP_SHR) return quotient(type, a, scale);
  Range r = corners(a.lo * scale.lo, a.lo * scale.hi, a.hi * scale.lo, a.hi * scale.hi);
  return integers(type, r.lo, r.hi);
}

static Range integer_range(const Shape *shape, Range a, Range b) {
  Type type = shape->type;
  switch (shape->op) {
  case OP_ADD: return integers(type, a.lo + b.lo, a.hi + b.hi);
  case OP_SUB: return integers(type, a.lo - b.hi, a.hi - b.lo);
  case OP_MUL: a = product(shape, a, b); return integers(type, a.lo, a.hi);
  case OP_DIV: return quotient(type, a, b);
  case OP_MOD: return range_between(0, MIN(a.lo >= 0 ? a.hi : INFINITY, MAX(magnitude(b) - 1, 0)));
  case OP_MIN: return range_between(MIN(a.lo, b.lo), MIN(a.hi, b.hi));
  case OP_MAX: return range_between(MAX(a.lo, b.lo), MAX(a.hi, b.hi));
  case OP_ABS: return integers(type, absolute(a).lo, magnitude(a));
  case OP_ABSD: return integers(type, 0, MAX(a.hi - b.lo, b.hi - a.lo));
  case OP_AND:
  case OP_OR:
  case OP_XOR: return bitwise(shape->op, type, a, b);
  case OP_SHL:
  case OP_SHR: return shifted(shape->op, type, a, b);
  case OP_POPCOUNT:
  case OP_CLZ:
  case OP_CTZ: return range_between(0, type_bits(type));
  case OP_EDGE: return range_between(0, MAX(b.hi - 1, 0));
  case OP_PREFIX:
    if (shape->bits != OP_ADD)
      return is_one_of((Op)shape->bits, ON(MIN) | ON(MAX)) ? a : type_range(type);
    return integers(type, MIN(a.lo, a.lo * (b.hi + 1)), MAX(a.hi, a.hi * (b.hi + 1)));
  default: return type_range(type);
  }
}

// Rounding keeps order, so the rounded ends hold the rounded results.
static Range floats(Type type, Range ends, bool nan, bool negative_zero) {
  double lo = isnan(ends.lo) ? -INFINITY : ends.lo;
  double hi = isnan(ends.hi) ? INFINITY : ends.hi;
  if (type == TYPE_F32) {
    lo = (float)lo;
    hi = (float)hi;
  }
  return (Range){lo, hi, nan, negative_zero && lo <= 0 && hi >= 0};
}

static Range float_sum(Type type, Range a, Range b, bool negative_zero) {
  bool cancels = (a.hi == INFINITY && b.lo == -INFINITY) || (a.lo == -INFINITY && b.hi == INFINITY);
  Range ends = range_between(a.lo + b.lo, a.hi + b.hi);
  return floats(type, ends, a.nan || b.nan || cancels, negative_zero);
}

static Range float_product(const Shape *shape, Range a, Range b) {
  Range ends = product(shape, a, b);
  if (shape->args[0] == shape->args[1]) return floats(shape->type, ends, a.nan, false);
  bool is_undefined = (has_zero(a) && has_infinity(b)) || (has_zero(b) && has_infinity(a));
  if (is_undefined) ends = range_union(ends, range_between(0, 0));
  return floats(shape->type, ends, a.nan || b.nan || is_undefined,
                has_sign_bit(a) || has_sign_bit(b));
}

static Range float_quotient(Type type, Range a, Range b) {
  bool is_undefined = (has_zero(a) && has_zero(b)) || (has_infinity(a) && has_infinity(b));
  bool is_negative = has_sign_bit(a) || has_sign_bit(b);
  Range ends = corners(a.lo / b.lo, a.lo / b.hi, a.hi / b.lo, a.hi / b.hi);
  if (has_zero(b) || is_undefined) ends = range_between(is_negative ? -INFINITY : 0, INFINITY);
  return floats(type, ends, a.nan || b.nan || is_undefined, is_negative);
}

static Range float_range(const Shape *shape, Range a, Range b) {
  Type type = shape->type;
  Range ends;
  bool either_zero = a.negative_zero || b.negative_zero;
  switch (shape->op) {
  case OP_ADD: return float_sum(type, a, b, a.negative_zero && b.negative_zero);
  case OP_SUB: return float_sum(type, a, (Range){-b.hi, -b.lo, b.nan, false}, a.negative_zero);
  case OP_MUL: return float_product(shape, a, b);
  case OP_DIV: return float_quotient(type, a, b);
  case OP_MIN:
    ends = range_between(MIN(a.lo, b.lo), b.nan ? a.hi : MIN(a.hi, b.hi));
    return floats(type, ends, a.nan, either_zero);
  case OP_MAX:
    ends = range_between(b.nan ? a.lo : MAX(a.lo, b.lo), MAX(a.hi, b.hi));
    return floats(type, ends, a.nan, either_zero);
  case OP_NEG: return floats(type, range_between(-a.hi, -a.lo), a.nan, true);
  case OP_ABS: return absolute(a);
  case OP_SQRT:
    ends = range_between(sqrt(MAX(a.lo, 0)), sqrt(MAX(a.hi, 0)));
    return floats(type, ends, a.nan || a.lo < 0, a.negative_zero);
  case OP_FLOOR: ends = range_between(floor(a.lo), floor(a.hi)); break;
  case OP_CEIL: ends = range_between(ceil(a.lo), ceil(a.hi)); break;
  case OP_TRUNC: ends = range_between(trunc(a.lo), trunc(a.hi)); break;
  case OP_ROUND: ends = range_between(rint(a.lo), rint(a.hi)); break;
  case OP_KNOWN:
    ends = range_between(MAX(a.lo, b.lo), MIN(a.hi, shape->args[2]->range.hi));
    return floats(type, ends.lo <= ends.hi ? ends : a, a.nan, a.negative_zero);
  default: return type_range(type);
  }
  return floats(type, ends, a.nan, has_sign_bit(a));
}

static Range truth(bool may_be_false, bool may_be_true) {
  return range_between(!may_be_false, may_be_true);
}

static Range boolean_range(Op op, Range a, Range b) {
  bool unordered = a.nan || b.nan;
  bool may_equal = a.lo <= b.hi && b.lo <= a.hi;
  bool may_differ = unordered || a.lo != b.hi || a.hi != b.lo;
  switch (op) {
  case OP_EQ: return truth(may_differ, may_equal);
  case OP_NE: return truth(may_equal, may_differ);
  case OP_LT: return truth(unordered || a.hi >= b.lo, a.lo < b.hi);
  case OP_LE: return truth(unordered || a.hi > b.lo, a.lo <= b.hi);
  case OP_INSIDE: return truth(a.lo < 0 || a.hi >= b.lo, a.hi >= 0 && a.lo < b.hi && b.hi > 0);
  case OP_AND: return range_between(MIN(a.lo, b.lo), MIN(a.hi, b.hi));
  case OP_OR: return range_between(MAX(a.lo, b.lo), MAX(a.hi, b.hi));
  case OP_NOT: return range_between(1 - a.hi, 1 - a.lo);
  default: return type_range(TYPE_BOOL);
  }
}

static Range converted(Type to, const Expr *from) {
  Range a = from->range;
  if (is_float(to)) return floats(to, a, a.nan, is_float(from->type) && has_sign_bit(a));
  if (!is_float(from->type)) return range_fits(a, to) ? a : type_range(to);
  Range limits = type_range(to);
  Range ends = range_between(MAX(limits.lo, MIN(trunc(a.lo) + 0.0, limits.hi)),
                             MAX(limits.lo, MIN(trunc(a.hi) + 0.0, limits.hi)));
  if (a.nan) ends = range_union(ends, range_between(0, 0));
  return magnitude(ends) < exact_limit ? ends : integers(to, ends.lo, ends.hi);
}

static Range constant_range(const Shape *shape) {
  double value = ir_number_of(&(Expr){.type = shape->type, .bits = shape->bits});
  if (!is_float(shape->type)) return integers(shape->type, value, value);
  if (isnan(value)) return (Range){0, 0, true, false};
  return (Range){value, value, false, value == 0 && signbit(value)};
}

Range range_of_shape(const Shape *shape) {
  switch (shape->op) {
  case OP_CONST: return constant_range(shape);
  case OP_READ: return ((const Table *)shape->pointer)->ranges[shape->bits];
  case OP_SELECT: return range_union(shape->args[1]->range, shape->args[2]->range);
  case OP_CONVERT: return converted(shape->type, shape->args[0]);
  case OP_PICK: return shape->args[0]->fold->accumulators[shape->bits]->range;
  case OP_BITS:
  case OP_FOLD: return type_range(shape->type);
  default: break;
  }
  Range a = shape->args[0]->range;
  Range b = shape->args[shape->count > 1]->range;
  if (shape->type == TYPE_BOOL) return boolean_range(shape->op, a, b);
  return is_float(shape->type) ? float_range(shape, a, b) : integer_range(shape, a, b);
}
