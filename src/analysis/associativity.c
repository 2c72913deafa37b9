#include "analysis/associativity.h"

#include "analysis/dependences.h"
#include "ir/affine.h"

// A chain is searched as a tree, so only a short one is.
enum { MAX_CHAIN_DEPTH = 16 };

Expr *identity_of(Compiler *c, Op op, Type type, Range range) {
  if (op == OP_AND) return ir_int(c, type, -1);
  if (op == OP_MIN || op == OP_MAX) return ir_number(c, type, op == OP_MIN ? range.hi : range.lo);
  return ir_number(c, type, op == OP_MUL ? 1 : -0.0);
}

bool is_exact_combination(Combination combination) {
  const Expr *term = combination.term;
  // Of 0 and -0, an extreme keeps the one that it meets first.
  bool is_extreme = combination.op == OP_MIN || combination.op == OP_MAX;
  return !is_float(term->type) || (is_extreme && !term->range.negative_zero);
}

static Expr *negated(Compiler *c, Expr *e) {
  return is_float(e->type) ? ir_unary(c, OP_NEG, e) : ir_sub(c, ir_int(c, e->type, 0), e);
}

// Finds `old` in a chain of one operation, as in (old + a) + b, and gives the rest of the chain.
static Expr *without_operand(Compiler *c, Expr *e, Op op, Expr *old) {
  bool subtracts = op == OP_ADD && e->op == OP_SUB;
  if (e->op != op && !subtracts) return NULL;
  for (int i = 0; i < (subtracts ? 1 : 2); i++) {
    bool is_old = e->args[i] == old;
    Expr *rest =
        is_old || e->depth >= MAX_CHAIN_DEPTH ? NULL : without_operand(c, e->args[i], op, old);
    if (!is_old && !rest) continue;
    Expr *other = subtracts ? negated(c, e->args[1]) : e->args[1 - i];
    return is_old ? other : ir_binary(c, op, rest, other);
  }
  return NULL;
}

static bool match_combination(Compiler *c, Expr *value, Expr *old, Combination *found) {
  const uint64_t associative = ON(ADD) | ON(MUL) | ON(MIN) | ON(MAX) | ON(AND) | ON(OR) | ON(XOR);
  Op op = value->op == OP_SUB ? OP_ADD : value->op;
  *found =
      (Combination){op, is_one_of(op, associative) ? without_operand(c, value, op, old) : NULL};
  return found->term;
}

// The step of an argmin or an argmax, for the accumulator that holds the best term.
static bool match_contest(Expr *step, const Expr *held, Combination *found) {
  const Expr *wins = step->args[0];
  for (int i = 0; i < 2 && wins->op == OP_OR; i++) {
    if (wins->args[i]->op == OP_LT) wins = wins->args[i];
  }
  *found = (Combination){wins->args[0] == held ? OP_MAX : OP_MIN, step->args[1]};
  return wins->op == OP_LT && step->args[2] == held && wins->args[found->op == OP_MIN] == held &&
         wins->args[found->op == OP_MAX] == found->term;
}

static bool match_filtered(Compiler *c, Expr *step, Expr *held, Combination *found) {
  if (step->op != OP_SELECT) return match_combination(c, step, held, found);
  if (step->args[0]->count == 2 && match_contest(step, held, found)) return true;
  int taken = step->args[2] == held ? 1 : 2;
  int skipped = taken == 1 ? 2 : 1;
  if (step->args[skipped] != held || !match_filtered(c, step->args[taken], held, found))
    return false;
  Expr *args[] = {step->args[0], found->term, found->term};
  args[skipped] = identity_of(c, found->op, held->type, held->range);
  found->term = ir_with_args(c, step, args);
  return true;
}

bool match_step(Compiler *c, const Expr *fold, int accumulator, Combination *found) {
  Expr *const *held = fold->fold->accumulators;
  if (can_stop(fold->fold)) return false;
  if (!match_filtered(c, fold_step(fold, accumulator), held[accumulator], found)) return false;
  return !uses_accumulators(found->term, fold->fold);
}

bool match_vector_step(Compiler *c, const Expr *fold, int accumulator, Combination *found) {
  const Expr *step = fold_step(fold, accumulator);
  if (step->type == TYPE_BOOL || step->has_fold || step->has_when) return false;
  return match_step(c, fold, accumulator, found) && is_exact_combination(*found) &&
         is_one_of(found->op, ON(ADD) | ON(MIN) | ON(MAX));
}

bool match_update(Compiler *c, Stage *stage, const Definition *update, int component,
                  Combination *found) {
  Expr *old = ir_read(c, &stage->table, component, update->site, stage->dimensions);
  if (update->stops || !match_combination(c, update->values[component], old, found)) return false;
  for (int d = 0; d < stage->dimensions; d++) {
    if (reads_stage(c, update->site[d], stage)) return false;
  }
  return !reads_stage(c, found->term, stage) && !reads_stage(c, update->filter, stage);
}

bool is_commutative_update(Compiler *c, Stage *stage, const Definition *update) {
  for (int k = 0; k < stage->table.component_count; k++) {
    Combination found;
    if (is_float(stage->table.types[k]) || !match_update(c, stage, update, k, &found)) return false;
  }
  return true;
}

// Under a minimum or a maximum, the point before may gain a constant, as in a distance transform.
static bool match_slope(Expr *value, Scan *scan) {
  const double safe = 0x1p22; // times the widest scan, it is still far from wrapping
  for (int i = 0; i < 2 && is_one_of(value->op, ON(MIN) | ON(MAX)); i++) {
    if (value->args[i]->op != OP_ADD || value->args[i]->args[0] != scan->before) continue;
    const Expr *slope = value->args[i]->args[1];
    if (!is_const(slope) || !is_signed(value->type)) continue;
    scan->step = (Combination){value->op, value->args[1 - i]};
    scan->slope = slope->bits;
    return range_within(range_union(value->args[0]->range, value->args[1]->range), -safe, safe) &&
           range_within(slope->range, -safe, safe);
  }
  return false;
}

Scan *match_scan(Compiler *c, Stage *stage, Expr *const *site, Expr *const *values, Expr *range) {
  Expr *before[MAX_STAGE_DIMENSIONS];
  bool moves = false;
  for (int d = 0; d < stage->dimensions; d++) {
    int64_t factor = 0;
    if (site[d]->has_read || !split_linear(c, site[d], range, &factor, NULL)) return NULL;
    moves |= factor == 1 || factor == -1;
    before[d] = substitute(c, site[d], range, ir_plus(c, range, -1));
  }
  Scan *scans = NEW_ARRAY(c, Scan, stage->table.component_count);
  Expr *terms[MAX_TUPLE_SIZE];
  for (int k = 0; k < stage->table.component_count; k++) {
    Scan *scan = &scans[k];
    scan->before = ir_read(c, computed_table(stage), k, before, stage->dimensions);
    if (!moves || !is_integer(values[k]->type)) return NULL;
    if (!match_combination(c, values[k], scan->before, &scan->step) &&
        !match_slope(values[k], scan))
      return NULL;
    // Vectors have no extremes of 64 bits.
    bool is_extreme = is_one_of(scan->step.op, ON(MIN) | ON(MAX));
    if (scan->step.op == OP_MUL || (is_extreme && type_bits(values[k]->type) == 64)) return NULL;
    terms[k] = scan->step.term;
  }
  return reads_only_its_site(c, stage, site, terms) ? scans : NULL;
}
