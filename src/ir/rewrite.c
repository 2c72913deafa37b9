#include "ir/rewrite.h"

enum { FEW_ARGS = 4 };

void rewriter_bind(Rewriter *rewriter, Expr *from, Expr *to) {
  if (from == to) return;
  map_put(rewriter->c, &rewriter->done, from, to);
}

static bool has_bound_variable(const Rewriter *rewriter, const Expr *e) {
  for (int i = 0; i < e->free->count; i++) {
    if (map_get(&rewriter->done, e->free->items[i])) return true;
  }
  return false;
}

Expr *rewrite_args(Rewriter *rewriter, Expr *e) {
  if (e->op == OP_CONST || e->op == OP_VAR) return e;
  Expr *few[FEW_ARGS];
  Expr **args = e->count <= FEW_ARGS ? few : NEW_ARRAY(rewriter->c, Expr *, e->count);
  for (int i = 0; i < e->count; i++) args[i] = rewrite(rewriter, e->args[i]);
  return ir_with_args(rewriter->c, e, args);
}

Expr *rewrite(Rewriter *rewriter, Expr *e) {
  if (is_const(e) || (!rewriter->replace && !has_bound_variable(rewriter, e))) return e;
  Expr *result = map_get(&rewriter->done, e);
  if (result) return result;
  if (rewriter->replace) result = rewriter->replace(rewriter, e);
  if (!result) result = rewrite_args(rewriter, e);
  map_put(rewriter->c, &rewriter->done, e, result);
  return result;
}

Expr **rewrite_all(Rewriter *rewriter, Expr *const *exprs, int count) {
  Expr **results = NEW_ARRAY(rewriter->c, Expr *, count);
  for (int i = 0; i < count; i++) results[i] = rewrite(rewriter, exprs[i]);
  return results;
}

Expr *keep_unless_reading(Rewriter *rewriter, Expr *e) {
  (void)rewriter;
  return e->has_read ? NULL : e;
}

Expr *keep_unless_varying(Rewriter *rewriter, Expr *e) {
  return ir_depends_on(e, rewriter->context) ? NULL : e;
}

Expr *substitute(Compiler *c, Expr *e, Expr *variable, Expr *value) {
  if (e == variable) return value;
  if (!ir_depends_on(e, variable)) return e;
  Rewriter rewriter = {.c = STATE(c)};
  rewriter_bind(&rewriter, variable, value);
  return rewrite(&rewriter, e);
}

static Expr *keep_unless_held(Rewriter *rewriter, Expr *e) {
  return e->has_read || has_bound_variable(rewriter, e) ? NULL : e;
}

Expr *accumulator_for(Compiler *c, const Expr *held) {
  Expr *total = ir_variable(c, "total", held->type, held->range);
  total->variable->is_going = held->op == OP_VAR && held->variable->is_going;
  return total;
}

Expr **fold_over(Compiler *c, Expr *range, Expr *const *held, Expr *const *steps, int count,
                 bool chooses) {
  Fold *fold = NEW(c, Fold);
  *fold = (Fold){range, count, NEW_ARRAY(c, Expr *, count), .chooses = chooses};
  Rewriter rewriter = {STATE(c), keep_unless_held, NULL, {0}};
  for (int k = 0; k < count; k++) {
    fold->accumulators[k] = accumulator_for(c, held[k]);
    // Regions are found from the steps again, and must be those that the guard has checked.
    fold->accumulators[k]->is_as_written = held[k]->is_as_written;
    rewriter_bind(&rewriter, held[k], fold->accumulators[k]);
  }
  Expr *loop = ir_fold(c, fold, range->variable->begin, range->variable->end, held,
                       rewrite_all(&rewriter, steps, count));
  Expr **results = NEW_ARRAY(c, Expr *, count);
  for (int k = 0; k < count; k++) results[k] = ir_pick(c, loop, k);
  return results;
}

Expr *new_going(Compiler *c) {
  Expr *going = ir_variable(c, "going", TYPE_BOOL, type_range(TYPE_BOOL));
  going->variable->is_going = true;
  return going;
}

Expr *fold_inside(const Expr *outer) {
  const Expr *step = fold_step(outer, 0);
  if (step->op != OP_PICK || step->args[0]->fold->count != outer->fold->count) return NULL;
  Expr *inner = step->args[0];
  for (int k = 0; k < outer->fold->count; k++) {
    step = fold_step(outer, k);
    bool continues = step->op == OP_PICK && step->args[0] == inner && step->bits == k;
    if (!continues || fold_first(inner, k) != outer->fold->accumulators[k]) return NULL;
  }
  return inner;
}

bool uses_accumulators(const Expr *e, const Fold *fold) {
  for (int k = 0; k < fold->count; k++) {
    if (ir_depends_on(e, fold->accumulators[k])) return true;
  }
  return false;
}

void collect_nodes(Compiler *c, Map *seen, Exprs *nodes, Expr *e) {
  if (is_const(e) || !set_add(c, seen, e)) return;
  for (int i = 0; i < e->count; i++) collect_nodes(c, seen, nodes, e->args[i]);
  PUSH(c, *nodes, e);
}

Exprs nodes_of(Compiler *c, Expr *const *roots, int count) {
  Map seen = {0};
  Exprs nodes = {0};
  for (int i = 0; i < count; i++) collect_nodes(c, &seen, &nodes, roots[i]);
  return nodes;
}

int rank_among(Compiler *c, Map *ranks, const Expr *e, Op op) {
  if (!(op == OP_FOLD ? e->has_fold : e->has_when)) return 0;
  int *rank = map_get(ranks, e);
  if (rank) return *rank;
  rank = NEW(c, int);
  for (int i = 0; i < e->count; i++) {
    int inner = rank_among(c, ranks, e->args[i], op);
    *rank = MAX(*rank, inner);
  }
  *rank += e->op == op;
  map_put(c, ranks, e, rank);
  return *rank;
}
