// Constant folding. It must agree with the generated code to the bit.
#include <math.h>

#include "ir/analysis.h"

int64_t wrap_integer(Type type, int64_t value) {
  if (type == TYPE_I32) return (int32_t)(uint32_t)value;
  if (type == TYPE_U32) return (uint32_t)value;
  return type == TYPE_BOOL ? value != 0 : value;
}

int64_t float_bits(Type type, double value) {
  if (type == TYPE_F64) {
    int64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
  }
  float single = (float)value;
  uint32_t bits;
  memcpy(&bits, &single, sizeof bits);
  return bits;
}

int64_t saturate_to_integer(Type type, double value) {
  Range limits = type_range(type);
  if (isnan(value)) return 0;
  if (type == TYPE_U64 && value >= limits.hi) return -1;
  if (type == TYPE_I64 && value >= limits.hi) return INT64_MAX;
  double held = MAX(limits.lo, MIN(value, limits.hi));
  return type == TYPE_U64 ? (int64_t)(uint64_t)held : (int64_t)held;
}

double ir_number_of(const Expr *constant) {
  if (constant->type == TYPE_F64) {
    double value;
    memcpy(&value, &constant->bits, sizeof value);
    return value;
  }
  if (constant->type == TYPE_F32) {
    uint32_t bits = (uint32_t)constant->bits;
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
  }
  return constant->type == TYPE_U64 ? (double)(uint64_t)constant->bits : (double)constant->bits;
}

// Rounding a double's result to f32 gives what f32 arithmetic would, for each of these.
static double evaluate_float(Op op, double a, double b) {
  switch (op) {
  case OP_ADD: return a + b;
  case OP_SUB: return a - b;
  case OP_MUL: return a * b;
  case OP_DIV: return a / b;
  case OP_MIN: return b < a ? b : a;
  case OP_MAX: return a < b ? b : a;
  case OP_EQ: return a == b;
  case OP_NE: return a != b;
  case OP_LT: return a < b;
  case OP_LE: return a <= b;
  case OP_NEG: return -a;
  case OP_ABS: return fabs(a);
  case OP_SQRT: return sqrt(a);
  case OP_FLOOR: return floor(a);
  case OP_CEIL: return ceil(a);
  case OP_TRUNC: return trunc(a);
  case OP_ROUND: return rint(a);
  default: return a;
  }
}

static uint64_t divide(Op op, bool has_sign, int64_t a, int64_t b) {
  if (b == 0) return 0;
  if (!has_sign) return op == OP_DIV ? (uint64_t)a / (uint64_t)b : (uint64_t)a % (uint64_t)b;
  if (b == -1) return op == OP_DIV ? 0 - (uint64_t)a : 0;
  int64_t quotient = a / b;
  if (a % b < 0) quotient += b < 0 ? 1 : -1;
  return op == OP_DIV ? (uint64_t)quotient : (uint64_t)a - (uint64_t)quotient * (uint64_t)b;
}

static uint64_t evaluate_integer(Op op, Type type, int64_t signed_a, int64_t signed_b) {
  uint64_t a = (uint64_t)signed_a;
  uint64_t b = (uint64_t)signed_b;
  int bits = type_bits(type);
  uint64_t own_bits = bits == 32 ? (uint32_t)a : a;
  int shift = (int)(b & (uint64_t)(bits - 1));
  bool is_less = is_signed(type) ? signed_a < signed_b : a < b;
  switch (op) {
  case OP_ADD: return a + b;
  case OP_SUB: return a - b;
  case OP_MUL: return a * b;
  case OP_DIV:
  case OP_MOD: return divide(op, is_signed(type), signed_a, signed_b);
  case OP_MIN: return is_less ? a : b;
  case OP_MAX: return is_less ? b : a;
  case OP_ABSD: return is_less ? b - a : a - b;
  case OP_AND: return a & b;
  case OP_OR: return a | b;
  case OP_XOR: return a ^ b;
  case OP_SHL: return a << shift;
  case OP_SHR: return is_signed(type) ? (uint64_t)(signed_a >> shift) : a >> shift;
  case OP_EQ: return a == b;
  case OP_NE: return a != b;
  case OP_LT: return is_less;
  case OP_LE: return is_less || a == b;
  case OP_NOT: return !a;
  case OP_ABS: return is_signed(type) && signed_a < 0 ? 0 - a : a;
  case OP_POPCOUNT: return (uint64_t)__builtin_popcountll(own_bits);
  case OP_CLZ: return (uint64_t)(a ? bits - 1 - log2_floor(own_bits) : bits);
  case OP_CTZ: return (uint64_t)(a ? __builtin_ctzll(a) : bits);
  default: return a;
  }
}

static int64_t evaluate_conversion(Type to, const Expr *a) {
  if (!is_float(to))
    return is_float(a->type) ? saturate_to_integer(to, ir_number_of(a)) : wrap_integer(to, a->bits);
  if (to == TYPE_F64 || is_float(a->type)) return float_bits(to, ir_number_of(a));
  // Going by way of a double would round twice.
  return float_bits(to, a->type == TYPE_U64 ? (float)(uint64_t)a->bits : (float)a->bits);
}

int64_t evaluate_shape(const Shape *shape) {
  const Expr *a = shape->args[0];
  const Expr *b = shape->args[shape->count > 1];
  if (shape->op == OP_SELECT) return shape->args[a->bits ? 1 : 2]->bits;
  if (shape->op == OP_CONVERT) return evaluate_conversion(shape->type, a);
  if (shape->op == OP_BITS)
    return wrap_integer(shape->type == TYPE_F32 ? TYPE_U32 : shape->type, a->bits);
  if (!is_float(a->type))
    return wrap_integer(shape->type,
                        (int64_t)evaluate_integer(shape->op, a->type, a->bits, b->bits));
  double result = evaluate_float(shape->op, ir_number_of(a), ir_number_of(b));
  return shape->type == TYPE_BOOL ? result != 0 : float_bits(shape->type, result);
}
