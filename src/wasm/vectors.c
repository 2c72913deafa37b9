// Instructions for values that differ between lanes. A user says how many bits of each lane it
// needs.
#include <math.h>

#include "wasm/select.h"

Range lane_range(const Expr *e) {
  return e->type == TYPE_BOOL ? range_between(-1, 0) : e->range;
}

// For the operations that SIMD lacks.
Vec lane_by_lane(Selector *s, Expr *e, LaneSet shape) {
  Code *code = s->code;
  WasmType type = wasm_type(e->type);
  int bits = type == WASM_I32 ? 32 : type_bits(e->type);
  Vec result = new_vec(s, shape, bits);
  for (int lane = 0; lane < result.lanes; lane++) {
    Value *args[3] = {0};
    for (int i = 0; i < e->count; i++) {
      Expr *arg = e->args[i];
      LaneSet own = shape_of(arg);
      if (!own) {
        args[i] = scalar(s, arg);
        continue;
      }
      Vec v = vector(s, arg, own, type_bits(arg->type));
      BytePick at = byte_of(v, lane_within(s, shape, lane, own), 0);
      int opcode = for_lane_type(I32X4_EXTRACT_LANE, wasm_type(arg->type));
      args[i] = lane_op(code, opcode, wasm_type(arg->type), at.index * 8 / v.bits, at.source, NULL);
    }
    Value *value = scalar_operation(s, e, args);
    if (e->type == TYPE_BOOL)
      value = op2(code, I32_SUB, WASM_I32, constant(code, WASM_I32, 0), value);
    Value **part = &result.parts[lane * bits / VECTOR_BITS];
    int opcode = for_lane_type(I32X4_REPLACE_LANE, type);
    *part = lane_op(code, opcode, WASM_V128, lane % (VECTOR_BITS / bits),
                    *part ? *part : repeated_constant(code, 8, 0), value);
  }
  return result;
}

static bool is_zero_bits(const Expr *e) {
  return is_const(e) && e->bits == 0;
}

// `test ? x + k : x` is `x - (test ? -k : 0)`, which needs a mask but no blend. Taking 0 away
// leaves even -0 as it is.
static Expr *offset_by_choice(Compiler *c, const Expr *e) {
  for (int side = 1; side <= 2 && is_float(e->type); side++) {
    const Expr *sum = e->args[side];
    Expr *kept = e->args[3 - side];
    if (!is_one_of(sum->op, ON(ADD) | ON(SUB)) || sum->args[0] != kept) continue;
    if (kept->op == OP_READ || shape_of(sum->args[1])) continue;
    Expr *args[] = {e->args[0], ir_float(c, e->type, 0), ir_float(c, e->type, 0)};
    args[side] = sum->op == OP_ADD ? ir_unary(c, OP_NEG, sum->args[1]) : sum->args[1];
    return ir_sub(c, kept, ir_with_args(c, e, args));
  }
  return NULL;
}

// The term that the first arm adds to the second, or NULL.
static Expr *added_term(const Expr *e) {
  const Expr *sum = e->args[1];
  if (sum->op != OP_ADD || !is_integer(e->type)) return NULL;
  if (sum->args[0] == e->args[2]) return sum->args[1];
  return sum->args[1] == e->args[2] ? sum->args[0] : NULL;
}

static Vec choice(Selector *s, Expr *e, LaneSet shape, int bits) {
  Expr *offset = offset_by_choice(s->c, e);
  if (offset) return vector(s, offset, shape, bits);
  if (is_integer(e->type)) bits = MIN(bits, working_bits(s, shape, e->type, e->range, bits));
  Vec mask = vector(s, e->args[0], shape, bits);
  Expr *term = added_term(e);
  if (term) {
    Vec kept = vector(s, e->args[2], shape, bits);
    // A mask is -1 where it holds.
    if (is_int_const(term, 1)) return map2(s, for_lanes(LANES_SUB, bits), kept, mask);
    Vec masked = map2(s, V128_AND, vector(s, term, shape, bits), mask);
    return map2(s, for_lanes(LANES_ADD, bits), kept, masked);
  }
  Vec then = vector(s, e->args[1], shape, bits);
  Vec otherwise = vector(s, e->args[2], shape, bits);
  if (is_zero_bits(e->args[2])) return map2(s, V128_AND, then, mask);
  if (is_zero_bits(e->args[1])) return map2(s, V128_ANDNOT, otherwise, mask);
  return blend(s, mask, then, otherwise);
}

int compared_bits(const Selector *s, const Expr *e, LaneSet shape, int wanted) {
  Type type = e->args[0]->type;
  if (is_float(type)) return type_bits(type);
  int bits =
      working_bits(s, shape, type, range_union(e->args[0]->range, e->args[1]->range), wanted);
  // A test of a wide value's low bits would narrow that value, only to widen the mask.
  const Expr *tested = e->args[0];
  bool takes_low_bits = tested->op == OP_MOD && is_const(tested->args[1]);
  int whole = takes_low_bits ? arriving_bits(s, tested->args[0], shape) : 0;
  return whole <= wanted ? MAX(bits, whole) : bits;
}

static Vec integer_comparison(Selector *s, Expr *e, LaneSet shape, int wanted) {
  static const struct {
    int narrow, wide;
  } opcodes[OP_COUNT] = {
      [OP_EQ] = {I8X16_EQ, I64X2_EQ},
      [OP_NE] = {I8X16_NE, I64X2_NE},
      [OP_LT] = {I8X16_LT_S, I64X2_LT_S},
      [OP_LE] = {I8X16_LE_S, I64X2_LE_S},
  };
  Range both = range_union(e->args[0]->range, e->args[1]->range);
  int bits = compared_bits(s, e, shape, wanted);
  bool is_unsigned =
      is_one_of(e->op, ON(LT) | ON(LE)) && both.lo >= 0 && both.hi >= ldexp(1, bits - 1);
  if (bits == 64 && is_unsigned && e->args[0]->type == TYPE_U64) return lane_by_lane(s, e, shape);
  int opcode = opcodes[e->op].wide;
  if (bits < 64) opcode = lane_comparison(with_sign(opcodes[e->op].narrow, is_unsigned), bits);
  Vec a = vector(s, e->args[0], shape, bits);
  return map2(s, opcode, a, vector(s, e->args[1], shape, bits));
}

static Vec mask_vector(Selector *s, Expr *e, LaneSet shape, int bits) {
  Type operands = e->args[0]->type;
  if (is_float(operands)) return float_vector(s, e, shape);
  if (operands != TYPE_BOOL) return integer_comparison(s, e, shape, bits);
  Vec a = vector(s, e->args[0], shape, bits);
  if (e->op == OP_NOT) return map1(s, V128_NOT, a);
  Vec b = vector(s, e->args[1], shape, bits);
  if (e->op == OP_AND || e->op == OP_OR) return map2(s, e->op == OP_AND ? V128_AND : V128_OR, a, b);
  Vec differs = map2(s, V128_XOR, a, b);
  return e->op == OP_EQ ? map1(s, V128_NOT, differs) : differs;
}

static Vec compute_vector(Selector *s, Expr *e, LaneSet shape, int bits) {
  switch (e->op) {
  case OP_VAR: return find_variable(s, e)->vector;
  case OP_PICK: return fold_result(s, e)->vector;
  case OP_SELECT: return is_when(e) ? branch_result(s, e)->vector : choice(s, e, shape, bits);
  case OP_KNOWN: return vector(s, e->args[0], shape, bits);
  case OP_BITS: return vector(s, e->args[0], shape, type_bits(e->type));
  case OP_EDGE:
  case OP_INSIDE: return vector(s, ir_spell_out(s->c, e), shape, bits);
  default: break;
  }
  if (e->type == TYPE_BOOL) return mask_vector(s, e, shape, bits);
  return is_float(e->type) ? float_vector(s, e, shape) : integer_vector(s, e, shape, bits);
}

static Vec make_vector(Selector *s, Expr *e, LaneSet shape, int bits) {
  LaneSet own = shape_of(e);
  if (own && is_lane_constant(e)) return constant_vec(s, e, shape, bits);
  const Binding *held = own ? held_value(s, e) : NULL;
  if (held) return broadcast(s, resize(s, held->vector, bits, lane_range(e)), shape);
  if (e->op == OP_READ) return vector_load(s, e, shape, bits);
  if (!own) return splat(s, e, shape, bits);
  if (own != shape) return broadcast(s, vector(s, e, own, bits), shape);
  return resize(s, compute_vector(s, e, shape, bits), bits, lane_range(e));
}

static bool is_available(const Vec *v) {
  for (int part = 0; part < v->count; part++) {
    if (!v->parts[part]->home->is_open) return false;
  }
  return true;
}

Vec vector(Selector *s, Expr *e, LaneSet shape, int bits) {
  int tag = (int)(shape << 2) | doublings(bits);
  Vec *known = map_get_tagged(&s->vectors, e, tag);
  if (known && is_available(known)) return *known;
  known = NEW(s->c, Vec);
  *known = make_vector(s, e, shape, bits);
  map_put_tagged(s->c, &s->vectors, e, tag, known);
  return *known;
}
