// Several integer operations that one instruction does.
#include "ir/affine.h"
#include "wasm/select.h"

enum { Q15_ONE = 1 << 15, MAX_SUM_TERMS = 32 };

// What is left of `e` without a clamp to the range of `type`. Ranges may stand in for either side.
static Expr *without_clamp(Expr *e, Type type) {
  Range limits = type_range(type);
  Expr *inner = e;
  if (!range_fits(e->range, type)) return NULL;
  for (int side = 0; side < 2 && (inner->op == OP_MIN || inner->op == OP_MAX); side++) {
    if (!is_int_const(inner->args[1], (int64_t)(inner->op == OP_MIN ? limits.hi : limits.lo)))
      break;
    inner = inner->args[0];
  }
  return inner == e ? NULL : inner;
}

static bool saturating_sum(Selector *s, Expr *sum, LaneSet shape, Type type, Vec *result) {
  if (sum->op != OP_ADD && sum->op != OP_SUB) return false;
  Compiler *c = s->c;
  Expr *a = sum->args[0];
  Expr *b = sum->args[1];
  bool subtracts = sum->op == OP_SUB;
  int bits = type_bits(type);
  int add = for_lanes(with_sign(LANES_ADD_SAT_S, !is_signed(type)), bits);
  int subtract = for_lanes(with_sign(LANES_SUB_SAT_S, !is_signed(type)), bits);
  if (!subtracts && !shape_of(a)) {
    a = sum->args[1];
    b = sum->args[0];
  }
  if (!range_fits(a->range, type) || is_whole_range(sum->range, sum->type)) return false;
  if (range_fits(b->range, type)) {
    Vec first = vector(s, a, shape, bits);
    *result = map2(s, subtracts ? subtract : add, first, vector(s, b, shape, bits));
    return true;
  }
  // An offset of either sign is a step up and a step down, one of which is 0.
  if (is_signed(type) || shape_of(b) == shape || !is_signed(b->type)) return false;
  Expr *up = ir_cast(c, type, b);
  Expr *down = ir_cast(c, type, ir_sub(c, ir_int(c, b->type, 0), b));
  *result = vector(s, a, shape, bits);
  if (!is_int_const(up, 0))
    *result = map2(s, subtracts ? subtract : add, *result, vector(s, up, shape, bits));
  *result = map2(s, subtracts ? add : subtract, *result, vector(s, down, shape, bits));
  return b->range.lo > INT32_MIN;
}

// A float on its way to a narrow integer need only be held within the reach of rounding by adding.
static Vec rounded_for_narrowing(Selector *s, Expr *conversion, LaneSet shape, Type type) {
  Compiler *c = s->c;
  Expr *from = conversion->args[0];
  Expr *value = from->op == OP_ROUND ? from->args[0] : ir_unary(c, OP_TRUNC, from);
  if (value->range.nan && is_signed(type)) return vector(s, conversion, shape, 32);
  // Larger values come out too large, which is as good, but far lower ones wrap round.
  if (value->range.nan || value->range.lo < -0x1p22)
    value = ir_max(c, ir_float(c, TYPE_F32, type_range(type).lo), value);
  return round_small_float(s, vector(s, value, shape, 32));
}

static bool is_from_f32(const Expr *e) {
  return e->op == OP_CONVERT && e->type == TYPE_I32 && e->args[0]->type == TYPE_F32;
}

bool match_unsaturated(Selector *s, Expr *e, LaneSet shape, Type type, Vec *result) {
  Expr *inner = without_clamp(e, type);
  if (!inner && range_fits(e->range, type)) inner = e;
  if (!inner || !is_integer(inner->type) || !range_fits(inner->range, TYPE_I32)) return false;
  bool rounds = is_from_f32(inner) && shape_of(inner) == shape;
  *result = rounds ? rounded_for_narrowing(s, inner, shape, type) : vector(s, inner, shape, 32);
  return true;
}

static bool saturation(Selector *s, Expr *e, LaneSet shape, int wanted, Vec *result) {
  static const Type narrow_types[] = {TYPE_U8, TYPE_I8, TYPE_U16, TYPE_I16};
  for (int i = 0; i < COUNT(narrow_types); i++) {
    Type type = narrow_types[i];
    int bits = type_bits(type);
    Expr *inner = without_clamp(e, type);
    if (!inner) continue;
    if (saturating_sum(s, inner, shape, type, result)) return true;
    // Lanes that have to be wide again are better clamped where they are.
    if (wanted >= 32 && !is_from_f32(inner)) return false;
    if (bits == 8 && range_fits(inner->range, TYPE_I16) && !is_from_f32(inner)) {
      *result = vector(s, inner, shape, 16);
    } else if (!match_unsaturated(s, e, shape, type, result)) {
      return false;
    }
    if (wanted >= 32) {
      for (int side = 0; side < 2; side++) {
        double limit = side ? type_range(type).hi : type_range(type).lo;
        *result = map_with(s, for_lanes(side ? LANES_MIN_S : LANES_MAX_S, 32), *result,
                           repeated_constant(s->code, 32, (int64_t)limit));
      }
      return true;
    }
    if (result->bits == 32 && bits == 8) *result = narrow_saturating(s, *result, false);
    *result = narrow_saturating(s, *result, !is_signed(type));
    return true;
  }
  return false;
}

// (a + b + 1) >> 1
static bool average(Selector *s, const Expr *e, LaneSet shape, int wanted, Vec *result) {
  if (!is_int_const(e->args[1], 2) || e->args[0]->op != OP_ADD) return false;
  Expr *sum = e->args[0];
  Expr *a = sum->args[0];
  Expr *b = sum->args[1];
  if (is_int_const(b, 1) && a->op == OP_ADD) {
    b = a->args[1];
    a = a->args[0];
  } else if (b->op == OP_ADD && is_int_const(b->args[1], 1)) {
    b = b->args[0];
  } else if (a->op == OP_ADD && is_int_const(a->args[1], 1)) {
    a = a->args[0];
  } else {
    return false;
  }
  Range both = range_union(a->range, b->range);
  if (!range_fits(both, TYPE_U16)) return false;
  int bits = working_bits(s, shape, e->type, both, MIN(wanted, 16));
  Vec first = vector(s, a, shape, bits);
  *result = map2(s, for_lanes(LANES_AVGR_U, bits), first, vector(s, b, shape, bits));
  return true;
}

// (a * b + 2^14) >> 15, where the result fits 16 bits so that the instruction never saturates.
static bool fixed_point_product(Selector *s, const Expr *e, LaneSet shape, Vec *result) {
  const Expr *sum = e->args[0];
  if (!is_int_const(e->args[1], Q15_ONE) || sum->op != OP_ADD) return false;
  const Expr *product = sum->args[0];
  if (!is_int_const(sum->args[1], Q15_ONE / 2) || product->op != OP_MUL) return false;
  if (!range_fits(range_union(product->args[0]->range, product->args[1]->range), TYPE_I16))
    return false;
  Vec first = vector(s, product->args[0], shape, 16);
  *result = map2(s, I16X8_Q15MULR_SAT_S, first, vector(s, product->args[1], shape, 16));
  return true;
}

// The i32 whose signed halves these are, or NULL.
static Expr *word_of_halves(Compiler *c, const Expr *low, const Expr *high) {
  if (high->op != OP_DIV || high->type != TYPE_I32 || !is_int_const(high->args[1], 1 << 16))
    return NULL;
  Expr *raised = ir_with_int(c, OP_MUL, high->args[0], 1 << 16);
  return low == ir_with_int(c, OP_DIV, raised, 1 << 16) ? high->args[0] : NULL;
}

// Lanes of a and b in turn.
static Vec zip(Selector *s, Expr *a, Expr *b, LaneSet shape, int bits) {
  Expr *word = word_of_halves(s->c, a, b);
  if (word) return vector(s, word, shape, 32);
  Vec pairs;
  if (load_zipped(s, a, b, shape, bits, &pairs)) return pairs;
  pairs = new_vec(s, shape, 2 * bits);
  if (is_const(a) && is_const(b)) {
    int64_t pair = (a->bits & ((1 << bits) - 1)) | (int64_t)((uint64_t)b->bits << bits);
    for (int part = 0; part < pairs.count; part++)
      pairs.parts[part] = repeated_constant(s->code, 2 * bits, pair);
    return pairs;
  }
  Vec halves[] = {vector(s, a, shape, bits), vector(s, b, shape, bits)};
  int bytes = bits / 8;
  for (int part = 0; part < pairs.count; part++) {
    BytePick picks[VECTOR_BYTES];
    for (int i = 0; i < VECTOR_BYTES; i++)
      picks[i] = byte_of(halves[i / bytes % 2], (part * VECTOR_BYTES + i) / (2 * bytes), i % bytes);
    pairs.parts[part] = shuffle_bytes(s->code, picks);
  }
  return pairs;
}

typedef struct {
  Expr *products[MAX_SUM_TERMS], *others[MAX_SUM_TERMS];
  int product_count, other_count;
} Terms;

static void collect_terms(Terms *terms, Expr *e, LaneSet shape, int *room) {
  bool is_wide = !range_fits(e->range, TYPE_U16) && !range_fits(e->range, TYPE_I16);
  bool has_product =
      e->op == OP_ADD && (is_short_product(e->args[0]) || is_short_product(e->args[1]));
  if (e->op == OP_ADD && (is_wide || has_product) && shape_of(e) == shape && *room > 0) {
    --*room;
    collect_terms(terms, e->args[0], shape, room);
    collect_terms(terms, e->args[1], shape, room);
  } else if (is_short_product(e) && shape_of(e) == shape) {
    terms->products[terms->product_count++] = e;
  } else {
    terms->others[terms->other_count++] = e;
  }
}

// a * b + c * d, for as many pairs of products as a sum has.
static bool dot_products(Selector *s, Expr *e, LaneSet shape, Vec *result) {
  Terms terms = {.product_count = 0};
  int room = MAX_SUM_TERMS - 1;
  collect_terms(&terms, e, shape, &room);
  if (terms.product_count < 2) return false;
  int add = for_lanes(LANES_ADD, 32);
  Expr *zero = ir_int(s->c, e->type, 0);
  for (int i = 0; i < terms.product_count; i += 2) {
    Expr *const *p = terms.products[i]->args;
    bool is_last = i + 1 == terms.product_count;
    Expr *const *q = is_last ? (Expr *[]){p[0], zero} : terms.products[i + 1]->args;
    Vec left;
    bool is_reversed = load_zipped(s, q[0], p[0], shape, 16, &left);
    if (!is_reversed) left = zip(s, p[0], q[0], shape, 16);
    Vec right = is_reversed ? zip(s, q[1], p[1], shape, 16) : zip(s, p[1], q[1], shape, 16);
    Vec pair = map2(s, I32X4_DOT_I16X8_S, left, right);
    *result = i ? map2(s, add, *result, pair) : pair;
  }
  for (int i = 0; i < terms.other_count; i++)
    *result = map2(s, add, *result, vector(s, terms.others[i], shape, 32));
  return true;
}

// The sum of two neighbouring elements, as in halving an image.
static bool pairwise_sum(Selector *s, Expr *e, LaneSet shape, Vec *result) {
  Expr *a = e->args[0];
  Expr *b = e->args[1];
  if (a->op != OP_READ || b->op != OP_READ || a->table != b->table) return false;
  Type element = buffer_read_by(a)->element;
  int bits = type_bits(element);
  if (bits > 16 ||
      !(load_zipped(s, a, b, shape, bits, result) || load_zipped(s, b, a, shape, bits, result)))
    return false;
  *result = map1(s, pairwise_add(bits, !is_signed(element)), *result);
  return true;
}

// a & ~b, where ~b is spelled -1 - b.
static bool and_not(Selector *s, const Expr *e, LaneSet shape, int wanted, Vec *result) {
  for (int i = 0; i < 2; i++) {
    const Expr *inverted = e->args[i];
    if (inverted->op != OP_SUB || inverted->args[0] != ir_int(s->c, e->type, -1)) continue;
    int bits = MIN(wanted, working_bits(s, shape, e->type, e->range, wanted));
    Vec kept = vector(s, e->args[1 - i], shape, bits);
    *result = map2(s, V128_ANDNOT, kept, vector(s, inverted->args[1], shape, bits));
    return true;
  }
  return false;
}

bool match_idiom(Selector *s, Expr *e, LaneSet shape, int bits, Vec *result) {
  if (e->op == OP_MIN || e->op == OP_MAX) {
    // The one product that passes 16 bits is the one that q15mulr saturates.
    Expr *inner = without_clamp(e, TYPE_I16);
    if (inner && inner->op == OP_DIV && fixed_point_product(s, inner, shape, result)) return true;
    return saturation(s, e, shape, bits, result);
  }
  if (e->op == OP_DIV)
    return average(s, e, shape, bits, result) ||
           (range_fits(e->range, TYPE_I16) && fixed_point_product(s, e, shape, result));
  if (e->op == OP_AND) return and_not(s, e, shape, bits, result);
  if (e->op != OP_ADD) return false;
  if (bits > 8 && pairwise_sum(s, e, shape, result)) return true;
  return MIN(bits, working_bits(s, shape, e->type, e->range, bits)) == 32 &&
         dot_products(s, e, shape, result);
}
