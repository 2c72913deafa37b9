// What an expression means, written from the language's definition. It shares no arithmetic with
// the compiler: integers are worked out in 128 bits and then wrapped.
#ifndef TESTS_EVALUATOR_H
#define TESTS_EVALUATOR_H

#include "ir/rewrite.h"
#include "numbers.h"

typedef struct {
  Number value;
  int version;
  bool is_bound;
} Known;

// The values of variables and tables. A variable that is not bound takes a sample of its range.
typedef struct {
  Compiler *c;
  uint64_t seed;
  int version;
  ARRAY(Known) known;  // by id
  bool is_unspecified; // a NaN's bits were looked at, or an OP_KNOWN was untrue
} World;

static inline Known *known_of(World *world, const Expr *e) {
  while (world->known.count <= (int)e->id) PUSH(world->c, world->known, (Known){.version = -1});
  return &world->known.items[e->id];
}

// Gives new values to all but the bound variables.
static inline void resample(World *world) {
  world->seed++;
  world->version++;
  world->is_unspecified = false;
}

static inline void bind(World *world, const Expr *variable, Number value) {
  *known_of(world, variable) = (Known){value, .is_bound = true};
  world->version++;
}

static inline Number from_bits(Type type, int64_t bits) {
  union {
    int64_t bits;
    double real;
  } wide = {bits};
  union {
    uint32_t bits;
    float real;
  } narrow = {(uint32_t)bits};
  if (!is_float(type)) return whole_number(type, bits);
  return real_number(type, type == TYPE_F32 ? narrow.real : wide.real);
}

static inline int64_t to_bits(Number n) {
  union {
    double real;
    int64_t bits;
  } wide = {n.real};
  union {
    float real;
    uint32_t bits;
  } narrow = {(float)n.real};
  if (!is_float(n.type)) return (int64_t)n.whole;
  return n.type == TYPE_F32 ? narrow.bits : wide.bits;
}

static inline Whole count_bits(Op op, int width, Whole a) {
  int count = 0;
  for (int i = 0; i < width; i++) {
    bool is_set = a >> (op == OP_CLZ ? width - 1 - i : i) & 1;
    if (is_set && op != OP_POPCOUNT) break;
    count += is_set == (op == OP_POPCOUNT);
  }
  return count;
}

static inline Whole integer_result(Op op, int width, Whole a, Whole b) {
  Whole rest = b ? modulo(a, b < 0 ? -b : b) : 0;
  switch (op) {
  case OP_ADD: return a + b;
  case OP_SUB: return a - b;
  case OP_MUL: return (uint64_t)a * (uint64_t)b;
  case OP_DIV: return b ? (a - rest) / b : 0;
  case OP_MOD: return rest;
  case OP_ABSD: return MAX(a, b) - MIN(a, b);
  case OP_AND: return a & b;
  case OP_OR: return a | b;
  case OP_XOR: return a ^ b;
  case OP_SHL: return (uint64_t)a << modulo(b, width);
  case OP_SHR: return a >> modulo(b, width);
  case OP_NOT: return !a;
  case OP_ABS: return MAX(a, -a);
  case OP_INSIDE: return 0 <= a && a < b;
  case OP_POPCOUNT:
  case OP_CLZ:
  case OP_CTZ: return count_bits(op, width, a);
  default: CHECK(false, "the evaluator lacks integer operation %d", op); return 0;
  }
}

static inline double float_result(Op op, bool is_single, double a, double b) {
  switch (op) {
  case OP_ADD: return is_single ? (float)a + (float)b : a + b;
  case OP_SUB: return is_single ? (float)a - (float)b : a - b;
  case OP_MUL: return is_single ? (float)a * (float)b : a * b;
  case OP_DIV: return is_single ? (float)a / (float)b : a / b;
  case OP_SQRT: return is_single ? sqrtf((float)a) : sqrt(a);
  case OP_NEG: return -a;
  case OP_ABS: return fabs(a);
  case OP_FLOOR: return floor(a);
  case OP_CEIL: return ceil(a);
  case OP_TRUNC: return trunc(a);
  case OP_ROUND: return nearbyint(a);
  default: CHECK(false, "the evaluator lacks float operation %d", op); return 0;
  }
}

static inline Whole edge_result(EdgeKind kind, Whole at, Whole extent) {
  if (extent <= 1) return 0;
  if (kind == EDGE_CLAMP) return MIN(MAX(at, 0), extent - 1);
  if (kind == EDGE_WRAP) return modulo(at, extent);
  Whole period = kind == EDGE_MIRROR ? 2 * extent : 2 * extent - 2;
  Whole phase = modulo(at, period);
  return phase < extent ? phase : period - phase - (kind == EDGE_MIRROR);
}

static inline Number converted(Type type, Number a) {
  if (!is_float(type))
    return whole_number(type, is_float(a.type) ? saturated(type, a.real) : a.whole);
  if (is_float(a.type)) return real_number(type, a.real);
  return real_number(type, type == TYPE_F32 ? (float)size_of(a) : (double)size_of(a));
}

static inline Number evaluate(World *world, const Expr *e);

static inline Number read_result(World *world, const Expr *read) {
  uint32_t hash = mix_hash((uint32_t)read->bits, (uint32_t)read->table->name[0]);
  for (int d = 0; d < read->count; d++)
    hash = mix_hash(hash, (uint32_t)evaluate(world, read->args[d]).whole);
  Random random = {world->seed << 32 | hash};
  return sample_range(&random, read->type, read->table->ranges[read->bits]);
}

// Of a fold with one accumulator.
static inline Number fold_result(World *world, const Expr *loop) {
  Whole end = evaluate(world, loop->args[1]).whole;
  Number held = evaluate(world, fold_first(loop, 0));
  for (Whole at = evaluate(world, loop->args[0]).whole; at < end; at++) {
    bind(world, loop->fold->counter, whole_number(loop->fold->counter->type, at));
    bind(world, loop->fold->accumulators[0], held);
    held = evaluate(world, fold_step(loop, 0));
  }
  return held;
}

static inline Number operation_result(World *world, const Expr *e) {
  Number a = evaluate(world, e->args[0]);
  Number b = evaluate(world, e->args[e->count > 1]);
  Number last = evaluate(world, e->args[e->count - 1]);
  switch (e->op) {
  case OP_MIN: return size_of(b) < size_of(a) ? b : a;
  case OP_MAX: return size_of(a) < size_of(b) ? b : a;
  case OP_EQ: return whole_number(TYPE_BOOL, size_of(a) == size_of(b));
  case OP_NE: return whole_number(TYPE_BOOL, size_of(a) != size_of(b));
  case OP_LT: return whole_number(TYPE_BOOL, size_of(a) < size_of(b));
  case OP_LE: return whole_number(TYPE_BOOL, size_of(a) <= size_of(b));
  case OP_SELECT: return a.whole ? b : last;
  case OP_CONVERT: return converted(e->type, a);
  case OP_BITS: world->is_unspecified |= is_nan(a); return from_bits(e->type, to_bits(a));
  case OP_KNOWN: world->is_unspecified |= a.real < b.real || a.real > last.real; return a;
  case OP_EDGE: return whole_number(e->type, edge_result((EdgeKind)e->bits, a.whole, b.whole));
  default: break;
  }
  if (is_float(a.type))
    return real_number(e->type, float_result(e->op, a.type == TYPE_F32, a.real, b.real));
  return whole_number(e->type, integer_result(e->op, type_bits(a.type), a.whole, b.whole));
}

static inline Number compute(World *world, const Expr *e) {
  Random random = {world->seed << 32 | e->id};
  switch (e->op) {
  case OP_CONST: return from_bits(e->type, e->bits);
  case OP_VAR: return sample_range(&random, e->type, e->range);
  case OP_READ: return read_result(world, e);
  case OP_PICK: return fold_result(world, e->args[0]);
  default: return operation_result(world, e);
  }
}

static inline Number evaluate(World *world, const Expr *e) {
  const Known *known = known_of(world, e);
  if (known->is_bound || known->version == world->version) return known->value;
  Number value = compute(world, e);
  *known_of(world, e) = (Known){value, .version = world->version};
  return value;
}

// The expression, a node to a line, with each one's range and value.
static inline const char *trace(World *world, Expr *e) {
  Compiler *c = world->c;
  Exprs nodes = nodes_of(c, &e, 1);
  Text text = {0};
  for (int i = 0; i < nodes.count; i++) {
    const Expr *node = nodes.items[i];
    if (node->op == OP_FOLD || (is_const(node) && node != e)) continue;
    append(c, &text, "\n  %.200s = %s in %s", ir_text(c, node),
           number_text(c, evaluate(world, node)), range_text(c, node->range));
  }
  return text_of(&text);
}

#endif
