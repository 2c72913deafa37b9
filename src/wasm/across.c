// Sums, minima and maxima across the lanes of a vector.
#include "wasm/select.h"

// Neighbouring lanes become one, twice as wide.
static Vec paired(Vec v) {
  v.lanes /= 2;
  v.bits *= 2;
  return v;
}

// Every other run of lanes.
static Vec alternate_lanes(Selector *s, Vec v, int run, int first) {
  Vec half = vec_of_lanes(s, v.shape, v.lanes / 2, v.bits);
  int bytes = v.bits / 8;
  for (int part = 0; part < half.count; part++) {
    BytePick picks[VECTOR_BYTES];
    for (int i = 0; i < VECTOR_BYTES; i++) {
      int lane = (part * VECTOR_BYTES + i) / bytes;
      picks[i] = lane < half.lanes
                     ? byte_of(v, (lane / run * 2 + first) * run + lane % run, i % bytes)
                     : (BytePick){NULL, ANY_BYTE};
    }
    half.parts[part] = shuffle_bytes(s->code, picks);
  }
  return half;
}

// As many steps of the sum as come free with widening its terms.
static Vec widening_sum(Selector *s, Expr *term, LaneSet shape, int lanes_left, int bits) {
  while (term->op == OP_CONVERT && is_integer(term->args[0]->type) &&
         range_fits(term->args[0]->range, term->type))
    term = term->args[0];
  Vec v;
  if (is_short_product(term) && (bits <= 32 || range_within(term->range, -0x1p29, 0x1p29))) {
    Vec first = vector(s, term->args[0], shape, 16);
    v = paired(map2(s, I32X4_DOT_I16X8_S, first, vector(s, term->args[1], shape, 16)));
  } else {
    v = vector(s, term, shape, type_bits(narrowest_type(term->type, term->range)));
  }
  while (v.bits < 32 && v.lanes > lanes_left)
    v = paired(map1(s, pairwise_add(v.bits, term->range.lo >= 0), v));
  int terms = lane_count(s, shape) / v.lanes;
  return resize(s, v, MAX(v.bits, bits),
                range_between(terms * term->range.lo, terms * term->range.hi));
}

// For lanes of `bits` that hold values like this one.
static int combining_opcode(Op op, const Expr *value, int bits) {
  if (bitwise_opcode(op)) return bitwise_opcode(op);
  if (op == OP_ADD) return for_lanes(LANES_ADD, bits);
  if (value->type == TYPE_F32) return op == OP_MIN ? F32X4_PMIN : F32X4_PMAX;
  return for_lanes(with_sign(op == OP_MIN ? LANES_MIN_S : LANES_MAX_S, value->range.lo >= 0), bits);
}

// Each lane for which `back` is above 0 is combined with the one that many steps before it.
static Vec combine_with_earlier(Selector *s, const Expr *e, Vec v, const int *back) {
  Op op = (Op)e->bits;
  LaneSet own = shape_of(e->args[1]);
  int stride = lane_count(s, v.shape & (own - 1));
  int bytes = v.bits / 8;
  Vec next = new_vec(s, v.shape, v.bits);
  for (int part = 0; part < v.count; part++) {
    BytePick picks[VECTOR_BYTES];
    bool changes = false;
    for (int i = 0; i < VECTOR_BYTES; i++) {
      int lane = (part * VECTOR_BYTES + i) / bytes;
      picks[i] = (BytePick){NULL, lane < v.lanes ? ZERO_BYTE : ANY_BYTE};
      if (lane >= v.lanes) continue;
      int steps = back[lane_within(s, v.shape, lane, own)];
      changes |= steps > 0;
      // The other lanes take what leaves them as they are.
      if (steps || !is_one_of(op, ON(ADD) | ON(XOR)))
        picks[i] = byte_of(v, lane - steps * stride, i % bytes);
    }
    next.parts[part] = v.parts[part];
    if (changes)
      next.parts[part] = vector_op2(s->code, combining_opcode(op, e, v.bits), v.parts[part],
                                    shuffle_bytes(s->code, picks));
  }
  return next;
}

// Blocks double until they fill whole v128s: the second half of each takes the last lane of its
// first. Then each block in turn takes the last lane of the one before.
Vec prefix_across(Selector *s, const Expr *e, LaneSet shape, int wanted) {
  LaneSet own = shape_of(e->args[1]);
  int bits = working_bits(s, shape, e->type, e->range, wanted);
  if (!is_one_of((Op)e->bits, ON(MIN) | ON(MAX))) bits = MIN(bits, wanted);
  int step_bits = bits * lane_count(s, shape & (own - 1));
  int width = lane_count(s, own);
  int *back = NEW_ARRAY(s->c, int, width);
  Vec v = vector(s, e->args[0], shape, bits);
  int block = 1;
  for (; block < width && block * step_bits % VECTOR_BITS; block *= 2) {
    for (int at = 0; at < width; at++) back[at] = at & block ? at % block + 1 : 0;
    v = combine_with_earlier(s, e, v, back);
  }
  for (int first = block; first < width; first += block) {
    for (int at = 0; at < width; at++) back[at] = at / block == first / block ? at - first + 1 : 0;
    v = combine_with_earlier(s, e, v, back);
  }
  return v;
}

bool reduce_across(Selector *s, const Expr *loop, Binding *result) {
  const Expr *total = loop->fold->accumulators[0];
  const Expr *step = fold_step(loop, 0);
  // Later rewrites may have simplified the step.
  if (step->op != loop->fold->across || (step->args[0] != total && step->args[1] != total))
    return false;
  Expr *term = step->args[step->args[0] == total];
  LaneSet rest = shape_of(loop);
  LaneSet own = loop->fold->counter->variable->lanes;
  int bits = type_bits(narrowest_type(total->type, total->range));
  if (step->op != OP_ADD && bits == 64) return false;

  int lanes_left = lane_count(s, rest);
  int run = lane_count(s, rest & (own - 1));
  Vec v = step->op == OP_ADD && run == 1 ? widening_sum(s, term, rest | own, lanes_left, bits)
                                         : vector(s, term, rest | own, bits);
  while (v.lanes > lanes_left)
    v = map2(s, combining_opcode(step->op, total, v.bits), alternate_lanes(s, v, run, 0),
             alternate_lanes(s, v, run, 1));
  v.shape = rest;
  *result = (Binding){.vector = v, .block = s->code->current};
  if (rest) return true;
  WasmType type = wasm_type(total->type);
  v = resize(s, v, type_bits(total->type), total->range);
  result->scalar =
      lane_op(s->code, for_lane_type(I32X4_EXTRACT_LANE, type), type, 0, v.parts[0], NULL);
  return true;
}
