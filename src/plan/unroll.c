#include "plan/unroll.h"

#include "analysis/associativity.h"
#include "analysis/cost.h"
#include "ir/affine.h"
#include "plan/inline.h"

enum {
  ALWAYS_UNROLLED_STEPS = 3,
  MAX_UNROLLED_STEPS = 32,
  MAX_UNROLLED_COST = 300,
  // Working out a point of a constant stage takes compile time in proportion to this.
  MAX_CONSTANT_NODES = 20000,
};

struct Unroller {
  const Plan *plan;
  const Map *codes;
  Rewriter constants;
  Map constant_sizes; // from a stage that depends on nothing to the nodes behind one of its points
};

static Expr **values_of(const Unroller *unroller, const Stage *stage) {
  return code_of(unroller->codes, stage->definitions.items[0])->values;
}

static bool reads_constant(const Unroller *unroller, const Expr *e) {
  return e->op == OP_READ && map_get(&unroller->constant_sizes, stage_read_by(e));
}

// What is left of one step once its counter is a constant.
static double cost_of_step(const Unroller *unroller, const Expr *loop) {
  const Fold *fold = loop->fold;
  Exprs nodes = nodes_of(unroller->plan->c, &loop->args[first_step_of(loop)], fold->count);
  double cost = 0;
  for (int i = 0; i < nodes.count; i++) {
    const Expr *e = nodes.items[i];
    // A test of coordinates is settled before the loop runs.
    if (is_narrowing(e) && !e->args[0]->has_read) continue;
    bool is_index = !e->has_read && !is_float(e->type);
    bool becomes_constant = e->free->count == 1 && (!e->has_read || reads_constant(unroller, e));
    if (!is_index && !becomes_constant && ir_depends_on(e, fold->counter))
      cost += e->op == OP_FOLD ? MAX_UNROLLED_COST : MIN(operation_cost(e), 1);
  }
  return cost;
}

// Such as the sum over a block: its steps lie side by side in memory, and its points do not.
static bool is_best_across_lanes(Compiler *c, const Expr *loop, int64_t steps) {
  const Fold *fold = loop->fold;
  if (steps < MIN_STEPS_ACROSS || !is_power_of_two(steps) ||
      !is_integer(fold->accumulators[0]->type))
    return false;
  Exprs nodes = nodes_of(c, &loop->args[first_step_of(loop)], fold->count);
  for (int i = 0; i < nodes.count; i++) {
    if (nodes.items[i]->op != OP_READ || nodes.items[i]->count == 0) continue;
    Expr *index = nodes.items[i]->args[0];
    Affine sum = affine_of(index->op == OP_EDGE ? index->args[0] : index, AFFINE_WRAPPING);
    for (int k = 0; k < sum.count && ir_depends_on(index, fold->counter); k++) {
      if (sum.terms[k].factor >= MIN_STEPS_ACROSS && sum.terms[k].atom != fold->counter)
        return true;
    }
  }
  return false;
}

// Such as the channels in a sum over a whole picture: with the long loop around it, it runs along
// memory.
static bool is_inside_a_line(Compiler *c, Expr *loop, int64_t steps) {
  enum { LONG_LINE = 256 };
  if (steps < 2 || steps > MAX_CHANNELS || fold_first(loop, 0)->op != OP_VAR) return false;
  for (int k = 0; k < loop->fold->count; k++) {
    if (!match_vector_step(c, loop, k, &(Combination){0})) return false;
  }
  Exprs nodes = nodes_of(c, &loop, 1);
  bool is_inside = false;
  for (int i = 0; i < nodes.count; i++) {
    const Expr *read = nodes.items[i];
    if (read->op != OP_READ) continue;
    const Port *port = stage_read_by(read)->port;
    bool has_channels = false;
    bool has_line = false;
    for (int d = 0; port && d < read->count; d++) {
      const Expr *index = read->args[d];
      has_channels |= index == loop->fold->counter && port->strides[d] == 1;
      has_line |= index->op == OP_VAR && index->variable->begin && port->strides[d] == steps &&
                  index->range.hi - index->range.lo >= LONG_LINE;
    }
    if (!has_channels || !has_line) return false;
    is_inside = true;
  }
  return is_inside;
}

static bool has_operand(const Expr *e, const Expr *operand) {
  for (int i = 0; i < e->count && !is_when(e); i++) {
    if (e->args[i] == operand) return true;
  }
  return false;
}

// Whether each `when` keeps the value so far, or else takes one step from it alone. If not, each
// copy of the step might compute all the copies before it twice.
static bool has_plain_filters(const Expr *loop) {
  for (int k = 0; k < loop->fold->count; k++) {
    const Expr *kept = fold_step(loop, k);
    if (!is_when(kept)) continue;
    for (int other = 0; other < loop->fold->count; other++) {
      if (other != k && ir_depends_on(kept, loop->fold->accumulators[other])) return false;
    }
    while (is_when(kept) && has_operand(kept->args[1], kept->args[2])) kept = kept->args[2];
    if (kept != loop->fold->accumulators[k]) return false;
  }
  return true;
}

static bool should_unroll(const Unroller *unroller, Expr *loop) {
  Compiler *c = unroller->plan->c;
  if (!is_const(loop->args[0]) || !is_const(loop->args[1]) || can_stop(loop->fold)) return false;
  int64_t steps = loop->args[1]->bits - loop->args[0]->bits;
  // 74 branches in one shader took SwiftShader over two minutes to compile.
  if (unroller->plan->keeps_branches && loop->has_when && steps > ALWAYS_UNROLLED_STEPS)
    return false;
  if (steps > MAX_UNROLLED_STEPS || is_best_across_lanes(c, loop, steps) ||
      (!unroller->plan->keeps_branches && is_inside_a_line(c, loop, steps)) ||
      !has_plain_filters(loop))
    return false;
  return steps <= ALWAYS_UNROLLED_STEPS ||
         (double)steps * cost_of_step(unroller, loop) <= MAX_UNROLLED_COST;
}

// A stage that depends on nothing is worked out now wherever its indices are known.
static Expr *fold_constant_read(Rewriter *rewriter, Expr *e) {
  if (!e->has_read) return e;
  const Unroller *unroller = rewriter->context;
  if (!reads_constant(unroller, e)) return NULL;
  const Stage *stage = stage_read_by(e);
  Expr **site = rewrite_all(rewriter, e->args, e->count);
  Rewriter instance = {.c = rewriter->c};
  for (int d = 0; d < stage->dimensions; d++) {
    if (!is_const(site[d])) return NULL;
    rewriter_bind(&instance, stage->variables[d], site[d]);
  }
  Expr *value = rewrite(rewriter, rewrite(&instance, values_of(unroller, stage)[e->bits]));
  return is_const(value) ? value : NULL;
}

Expr **unroll_fold(Unroller *unroller, Expr *loop) {
  if (!should_unroll(unroller, loop)) return NULL;
  Compiler *c = unroller->plan->c;
  const Fold *fold = loop->fold;
  Expr **held = NEW_ARRAY(c, Expr *, fold->count);
  for (int k = 0; k < fold->count; k++) held[k] = fold_first(loop, k);
  for (int64_t i = loop->args[0]->bits; i < loop->args[1]->bits; i++) {
    Rewriter step = {.c = c};
    rewriter_bind(&step, fold->counter, ir_i32(c, i));
    for (int k = 0; k < fold->count; k++) rewriter_bind(&step, fold->accumulators[k], held[k]);
    held = rewrite_all(&step, &loop->args[first_step_of(loop)], fold->count);
  }
  return rewrite_all(&unroller->constants, held, fold->count);
}

void note_if_constant(Unroller *unroller, const Stage *stage) {
  Compiler *c = unroller->plan->c;
  if (stage->definitions.count != 1 || stage->dimensions > 2 || unroller->plan->is_reference)
    return;
  if (stage->iteration) return;
  const Definition *definition = stage->definitions.items[0];
  for (int i = 0; i < definition->reads.count; i++) {
    if (!reads_constant(unroller, definition->reads.items[i].expr)) return;
  }
  Exprs nodes = nodes_of(c, values_of(unroller, stage), stage->table.component_count);
  double *size = NEW(c, double);
  for (int i = 0; i < nodes.count; i++) {
    const Expr *e = nodes.items[i];
    if (e->op == OP_VAR && e->variable->is_uniform) return;
    const double *behind =
        e->op == OP_READ ? map_get(&unroller->constant_sizes, stage_read_by(e)) : NULL;
    *size += 1 + (behind ? *behind : 0);
  }
  if (*size <= MAX_CONSTANT_NODES) map_put(c, &unroller->constant_sizes, stage, size);
}

Unroller *new_unroller(const Plan *plan, const Map *codes) {
  Unroller *unroller = NEW(plan->c, Unroller);
  *unroller = (Unroller){plan, codes, .constants = {plan->c, fold_constant_read, unroller, {0}}};
  return unroller;
}
