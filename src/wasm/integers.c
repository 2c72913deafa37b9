// Vector instructions on integers, in lanes as narrow as ranges and users allow.
//
// The low bits of a sum, product or mask depend only on the operands' low bits, so those run in the
// width that their user needs. The others need their operands whole.
#include "wasm/select.h"

typedef struct {
  int bits;
  bool is_unsigned;
  Vec a, b;
} Operands;

static Operands whole_operands(Selector *s, const Expr *e, LaneSet shape, int wanted, int count) {
  Range both = range_union(e->args[0]->range, e->args[count - 1]->range);
  Operands operands = {.bits = working_bits(s, shape, e->args[0]->type, both, wanted)};
  operands.is_unsigned = both.lo >= 0;
  operands.a = vector(s, e->args[0], shape, operands.bits);
  operands.b = vector(s, e->args[count - 1], shape, operands.bits);
  return operands;
}

static Vec shift_by(Selector *s, int opcode, Vec v, int count) {
  Value *amount = constant(s->code, WASM_I32, count);
  if (v.bits > 8) return map_with(s, for_lanes(opcode, v.bits), v, amount);
  // Engines build a byte shift's mask each time; ours is made once.
  int kept = opcode == LANES_SHL ? UINT8_MAX << count : UINT8_MAX >> count;
  return map_with(s, V128_AND, map_with(s, for_lanes(opcode, 16), v, amount),
                  repeated_constant(s->code, 8, kept));
}

static bool both_fit(const Expr *e, Type type) {
  return range_fits(e->args[0]->range, type) && range_fits(e->args[1]->range, type);
}

static Vec widening_product(Selector *s, const Expr *e, LaneSet shape, int bits, bool is_unsigned) {
  Vec a = vector(s, e->args[0], shape, bits / 2);
  Vec b = vector(s, e->args[1], shape, bits / 2);
  Vec wide = new_vec(s, shape, bits);
  for (int part = 0; part < wide.count; part++) {
    int opcode = widening(LANES_EXTMUL_LOW_S, bits, is_unsigned, part % 2);
    wide.parts[part] = vector_op2(s->code, opcode, a.parts[part / 2], b.parts[part / 2]);
  }
  return wide;
}

// Loads and constants come in any width for nothing.
static bool is_computed(const Expr *e) {
  return e->op != OP_READ && shape_of(e) && !is_lane_constant(e);
}

static Vec product(Selector *s, const Expr *e, LaneSet shape, int bits) {
  const Expr *factor = e->args[1];
  if (is_const(factor) && is_power_of_two(factor->bits)) {
    int count = log2_floor((uint64_t)factor->bits);
    if (count >= bits) return splat(s, ir_int(s->c, e->type, 0), shape, bits);
    Vec a = vector(s, e->args[0], shape, bits);
    return count == 1 ? map2(s, for_lanes(LANES_ADD, bits), a, a)
                      : shift_by(s, LANES_SHL, a, count);
  }
  if (bits == 64 && (both_fit(e, TYPE_I32) || both_fit(e, TYPE_U32)))
    return widening_product(s, e, shape, bits, !both_fit(e, TYPE_I32));
  bool has_short_operands =
      is_computed(e->args[0]) && is_computed(e->args[1]) && lane_count(s, shape) >= 8;
  if (bits == 32 && has_short_operands && (both_fit(e, TYPE_I16) || both_fit(e, TYPE_U16)))
    return widening_product(s, e, shape, bits, !both_fit(e, TYPE_I16));
  bits = MAX(bits, 16);
  Vec a = vector(s, e->args[0], shape, bits);
  return map2(s, for_lanes(LANES_MUL, bits), a, vector(s, e->args[1], shape, bits));
}

int bitwise_opcode(Op op) {
  static const int bitwise[OP_COUNT] = {
      [OP_AND] = V128_AND, [OP_OR] = V128_OR, [OP_XOR] = V128_XOR};
  return bitwise[op];
}

static Vec low_bits_operation(Selector *s, const Expr *e, LaneSet shape, int wanted) {
  int bits = MIN(wanted, working_bits(s, shape, e->type, e->range, wanted));
  // A load widens for free, and a result does not.
  if (wanted == 32 && e->args[0]->op == OP_READ &&
      (e->args[1]->op == OP_READ || !shape_of(e->args[1])))
    bits = wanted;
  if (e->op == OP_MUL) return product(s, e, shape, bits);
  Vec b = vector(s, e->args[1], shape, bits);
  if (e->op == OP_SUB && is_int_const(e->args[0], 0)) return map1(s, for_lanes(LANES_NEG, bits), b);
  int opcode = bitwise_opcode(e->op);
  if (!opcode) opcode = for_lanes(e->op == OP_ADD ? LANES_ADD : LANES_SUB, bits);
  return map2(s, opcode, vector(s, e->args[0], shape, bits), b);
}

static bool suits_f32(const Expr *division) {
  return range_within(range_union(division->args[0]->range, division->args[1]->range), -0x1p22,
                      0x1p22);
}

// A float quotient is never close enough to the next integer to round up to it.
static Expr *divide_as_floats(Compiler *c, const Expr *e) {
  Expr *a = e->args[0];
  Expr *b = e->args[1];
  Expr *zero = ir_int(c, e->type, 0);
  Type real = suits_f32(e) ? TYPE_F32 : TYPE_F64;
  Expr *size = ir_max(c, ir_unary(c, OP_ABS, ir_convert(c, real, b)), ir_float(c, real, 1));
  Expr *ratio = ir_binary(c, OP_DIV, ir_convert(c, real, a), size);
  Expr *quotient = ir_convert(c, e->type, ir_unary(c, OP_FLOOR, ratio));
  quotient = ir_select(c, ir_lt(c, b, zero), ir_sub(c, zero, quotient), quotient);
  Expr *result = e->op == OP_DIV ? quotient : ir_sub(c, a, ir_mul(c, quotient, b));
  return ir_select(c, ir_binary(c, OP_EQ, b, zero), zero, result);
}

// The factor fits 32 bits and is too large by under one part in 2^31, which no i32 can show. The
// complement of a negative dividend has the complement of its quotient.
static Expr *divide_by_product(Compiler *c, const Expr *e) {
  Expr *a = e->args[0];
  uint64_t divisor = (uint64_t)e->args[1]->bits;
  int shift = 32 + log2_floor(divisor);
  Expr *sign = ir_with_int(c, OP_SHR, a, 31);
  Expr *size = ir_convert(c, TYPE_U64, ir_convert(c, TYPE_U32, ir_binary(c, OP_XOR, a, sign)));
  Expr *scaled = ir_with_int(c, OP_MUL, size, (int64_t)((UINT64_C(1) << shift) / divisor + 1));
  Expr *quotient = ir_convert(c, e->type, ir_with_int(c, OP_SHR, scaled, shift));
  quotient = ir_binary(c, OP_XOR, quotient, sign);
  return e->op == OP_DIV ? quotient : ir_sub(c, a, ir_mul(c, quotient, e->args[1]));
}

int arriving_bits(const Selector *s, const Expr *e, LaneSet shape) {
  bool is_held = e->op == OP_VAR && !e->variable->is_lane && shape_of(e);
  bool is_whole = is_held || e->op == OP_DIV || e->op == OP_READ;
  return is_whole ? working_bits(s, shape, e->type, e->range, 8) : 0;
}

static Vec division(Selector *s, Expr *e, LaneSet shape, int wanted) {
  Expr *a = e->args[0];
  const Expr *b = e->args[1];
  if (!is_const(b) || !is_power_of_two(b->bits)) {
    if (!both_fit(e, TYPE_I32) && !both_fit(e, TYPE_U32)) return lane_by_lane(s, e, shape);
    bool is_by_constant = is_const(b) && b->range.lo > 0 && both_fit(e, TYPE_I32) && !suits_f32(e);
    return vector(s, (is_by_constant ? divide_by_product : divide_as_floats)(s->c, e), shape,
                  wanted);
  }
  int count = log2_floor((uint64_t)b->bits);
  if (e->op == OP_MOD) {
    int bits = MIN(wanted, working_bits(s, shape, e->type, e->range, wanted));
    // Masking in the operand's own width spares it a truncation, and maybe a widening after.
    bits = MAX(bits, arriving_bits(s, a, shape));
    Vec v = vector(s, a, shape, bits);
    return count >= bits ? v
                         : map_with(s, V128_AND, v, repeated_constant(s->code, bits, b->bits - 1));
  }
  int bits = working_bits(s, shape, a->type, a->range, wanted);
  bool is_unsigned = a->range.lo >= 0;
  if (!is_unsigned) bits = MAX(bits, 16);
  if (is_unsigned && count >= bits) return splat(s, ir_int(s->c, e->type, 0), shape, bits);
  return shift_by(s, with_sign(LANES_SHR_S, is_unsigned), vector(s, a, shape, bits),
                  MIN(count, bits - 1));
}

static Vec shift(Selector *s, Expr *e, LaneSet shape) {
  if (shape_of(e->args[1])) return lane_by_lane(s, e, shape);
  int bits = type_bits(e->type);
  int opcode = e->op == OP_SHL ? LANES_SHL : with_sign(LANES_SHR_S, !is_signed(e->type));
  Value *count = convert_scalar(s->code, TYPE_I32, e->type, scalar(s, e->args[1]));
  return map_with(s, for_lanes(opcode, bits), vector(s, e->args[0], shape, bits), count);
}

static Vec ordered_operation(Selector *s, Expr *e, LaneSet shape, int wanted) {
  Operands o = whole_operands(s, e, shape, wanted, e->count);
  if (e->op == OP_ABS) return o.is_unsigned ? o.a : map1(s, for_lanes(LANES_ABS, o.bits), o.a);
  if (o.bits == 64 && e->op == OP_ABSD) return lane_by_lane(s, e, shape);
  if (o.bits == 64) {
    Vec is_less = vector(s, ir_lt(s->c, e->args[0], e->args[1]), shape, 64);
    return e->op == OP_MIN ? blend(s, is_less, o.a, o.b) : blend(s, is_less, o.b, o.a);
  }
  int least = for_lanes(with_sign(LANES_MIN_S, o.is_unsigned), o.bits);
  int greatest = for_lanes(with_sign(LANES_MAX_S, o.is_unsigned), o.bits);
  if (e->op != OP_ABSD) return map2(s, e->op == OP_MIN ? least : greatest, o.a, o.b);
  return map2(s, for_lanes(LANES_SUB, o.bits), map2(s, greatest, o.a, o.b),
              map2(s, least, o.a, o.b));
}

static Vec population_count(Selector *s, Expr *e, LaneSet shape, int wanted) {
  const Expr *a = e->args[0];
  int bits =
      a->range.lo < 0 ? type_bits(a->type) : working_bits(s, shape, a->type, a->range, wanted);
  if (bits == 64) return lane_by_lane(s, e, shape);
  Vec counts = map1(s, I8X16_POPCNT, vector(s, e->args[0], shape, bits));
  for (int counted = 8; counted < bits; counted *= 2)
    counts = map1(s, pairwise_add(counted, true), counts);
  return counts;
}

static Vec conversion(Selector *s, Expr *e, LaneSet shape, int wanted) {
  Expr *from = e->args[0];
  if (is_float(from->type)) return float_to_integer(s, e, shape);
  if (from->type == TYPE_BOOL)
    return map1(s, for_lanes(LANES_NEG, wanted), vector(s, from, shape, wanted));
  return vector(s, from, shape, MIN(wanted, type_bits(e->type)));
}

Vec integer_vector(Selector *s, Expr *e, LaneSet shape, int bits) {
  Vec idiom;
  if (match_idiom(s, e, shape, bits, &idiom)) return idiom;
  switch (e->op) {
  case OP_DIV:
  case OP_MOD: return division(s, e, shape, bits);
  case OP_SHL:
  case OP_SHR: return shift(s, e, shape);
  case OP_MIN:
  case OP_MAX:
  case OP_ABS:
  case OP_ABSD: return ordered_operation(s, e, shape, bits);
  case OP_POPCOUNT: return population_count(s, e, shape, bits);
  case OP_CLZ:
  case OP_CTZ: return lane_by_lane(s, e, shape);
  case OP_PREFIX: return prefix_across(s, e, shape, bits);
  case OP_CONVERT: return conversion(s, e, shape, bits);
  default: return low_bits_operation(s, e, shape, bits);
  }
}
