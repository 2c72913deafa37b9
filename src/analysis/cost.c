#include "analysis/cost.h"

#include "ir/rewrite.h"

enum { LIKELY_STEPS = 16, MAX_INDEX_DEPTH = 2, LONG_CHAIN_CYCLES = 64 };

// A vector division or square root takes about as long as five additions, and converting a float
// to an integer as two.
static const double division_cost = 5, conversion_cost = 2;
static const double division_latency = 11, float_latency = 3;
// Interleaved chains make all their loads first, and spill them.
static const double interleaved_load_cycles = 4;

// Such as 2 * x + 1 or (x - 1) div 3, which become part of an address.
static bool is_plain_index(const Expr *e) {
  if (e->has_read || !is_integer(e->type)) return false;
  if (e->op == OP_MUL) return ir_is_uniform(e->args[0]) || ir_is_uniform(e->args[1]);
  if (is_one_of(e->op, ON(DIV) | ON(MOD))) return e->args[0]->depth <= MAX_INDEX_DEPTH;
  return is_one_of(e->op, ON(ADD) | ON(SUB));
}

double operation_cost(const Expr *e) {
  if (is_plain_index(e)) return 0;
  switch (e->op) {
  case OP_CONST:
  case OP_VAR:
  case OP_KNOWN:
  case OP_BITS:
  case OP_EDGE:
  case OP_INSIDE:
  case OP_FOLD:
  case OP_PICK: return 0;
  case OP_SQRT: return division_cost;
  case OP_DIV:
  case OP_MOD: return is_const(e->args[1]) && is_power_of_two(e->args[1]->bits) ? 1 : division_cost;
  case OP_CONVERT: return is_float(e->type) != is_float(e->args[0]->type) ? conversion_cost : 0;
  default: return 1;
  }
}

double operation_latency(const Expr *e) {
  double cost = operation_cost(e);
  if (cost == division_cost) return division_latency;
  const uint64_t slow_on_floats = ON(ADD) | ON(SUB) | ON(CONVERT) | ON(SELECT);
  bool is_slow = e->op == OP_MUL || (is_float(e->type) && is_one_of(e->op, slow_on_floats));
  return is_slow && cost > 0 ? float_latency : cost;
}

bool is_long_chain(Compiler *c, Expr *e) {
  if (e->depth < LONG_CHAIN_CYCLES / float_latency || e->has_fold) return false;
  Exprs nodes = nodes_of(c, &e, 1);
  double *latencies = NEW_ARRAY(c, double, nodes.count);
  Map found = {0};
  double busy = 0;
  for (int i = 0; i < nodes.count; i++) {
    const Expr *node = nodes.items[i];
    map_put(c, &found, node, &latencies[i]);
    if (ir_is_uniform(node)) continue;
    for (int k = 0; k < node->count; k++) {
      const double *before = map_get(&found, node->args[k]);
      if (before) latencies[i] = MAX(latencies[i], *before);
    }
    latencies[i] += operation_latency(node);
    busy += node->op == OP_READ ? interleaved_load_cycles : operation_cost(node) / 2;
  }
  return latencies[nodes.count - 1] >= MAX(LONG_CHAIN_CYCLES, busy);
}

double likely_steps(const Expr *range) {
  const Expr *begin = range->variable->begin;
  const Expr *end = range->variable->end;
  if (!begin) return 1;
  double most = MAX(1, end->range.hi - begin->range.lo);
  return is_const(begin) && is_const(end) ? most : MIN(most, LIKELY_STEPS);
}

const Expr *repeating_range(const Expr *e, int position) {
  const Expr *variable = e->free->items[position];
  const Expr *counter = variable->variable->accumulates_over;
  if (!counter) return variable->variable->begin ? variable : NULL;
  for (int i = 0; i < position; i++) {
    if (e->free->items[i]->variable->accumulates_over == counter) return NULL;
  }
  return counter->variable->begin && !ir_depends_on(e, counter) ? counter : NULL;
}

double likely_repeats(const Expr *e) {
  double repeats = 1;
  for (int i = 0; i < e->free->count; i++) {
    const Expr *range = repeating_range(e, i);
    if (range) repeats *= likely_steps(range);
  }
  return repeats;
}
