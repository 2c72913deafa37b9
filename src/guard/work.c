// Estimates of work, in scalar operations: that of the run, which decides who does it, and that of
// the guard, which nothing can stop.
#include "analysis/cost.h"
#include "guard/guarding.h"
#include "ir/rewrite.h"

enum {
  MOST_OWN_WORK = 1 << 25, // about 20 ms
  STEP_COST = 4,           // of a loop's own counting, and of its indices
  MAX_COST_DEPTH = 500,    // half of what an expression may have
};

static const double endless = 1e15;

Expr *length_between(Compiler *c, Expr *begin, Expr *end) {
  return ir_convert(c, TYPE_F64, ir_with_int(c, OP_MAX, ir_sub(c, end, begin), 0));
}

// Those that lie in no other's steps, each after those that give its ends.
static void find_outer_folds(Compiler *c, Map *seen, Exprs *folds, Expr *e) {
  if (!e->has_fold || !set_add(c, seen, e)) return;
  int count = e->op == OP_FOLD ? first_step_of(e) : e->count;
  for (int i = 0; i < count; i++) find_outer_folds(c, seen, folds, e->args[i]);
  if (e->op == OP_FOLD) PUSH(c, *folds, e);
}

// Of the nodes that depend on the variable, or of all if there is none.
static double cost_of_nodes(Compiler *c, Map *seen, Expr *e, const Expr *variable) {
  if ((variable && !ir_depends_on(e, variable)) || !set_add(c, seen, e)) return 0;
  double cost = operation_cost(e);
  for (int i = 0; i < e->count; i++) cost += cost_of_nodes(c, seen, e->args[i], variable);
  return cost;
}

static bool changes_with_steps(const Expr *e, const Fold *fold) {
  return uses_accumulators(e, fold) || ir_depends_on(e, fold->counter);
}

static Expr *cost_of_fold(Guard *g, Expr *loop);

// In halves, so that thousands of them make a shallow expression.
static Expr *cost_of_folds(Guard *g, Expr *const *folds, int count) {
  if (count == 0) return ir_float(g->c, TYPE_F64, 0);
  if (count == 1) return cost_of_fold(g, folds[0]);
  Expr *first_half = cost_of_folds(g, folds, count / 2);
  return ir_add(g->c, first_half, cost_of_folds(g, folds + count / 2, count - count / 2));
}

static Expr *cost_of_fold(Guard *g, Expr *loop) {
  Compiler *c = g->c;
  Expr *cost = map_get(&g->fold_costs, loop);
  if (cost) return cost;
  Map searched = {0};
  Map counted = {0};
  Exprs inner = {0};
  double operations = STEP_COST;
  for (int k = 0; k < loop->fold->count; k++) {
    find_outer_folds(c, &searched, &inner, fold_step(loop, k));
    operations += cost_of_nodes(c, &counted, fold_step(loop, k), loop->fold->counter);
  }
  Exprs repeated = {0};
  Exprs hoisted = {0};
  for (int i = 0; i < inner.count; i++) {
    Exprs *list = changes_with_steps(inner.items[i], loop->fold) ? &repeated : &hoisted;
    PUSH(c, *list, inner.items[i]);
  }
  Expr *step = cost_of_folds(g, repeated.items, repeated.count);
  step = ir_add(c, step, ir_float(c, TYPE_F64, operations));
  cost = ir_mul(c, step, length_between(c, loop->args[0], loop->args[1]));
  if (hoisted.count) cost = ir_add(c, cost, cost_of_folds(g, hoisted.items, hoisted.count));
  if (cost->depth > MAX_COST_DEPTH) cost = ir_float(c, TYPE_F64, endless);
  map_put(c, &g->fold_costs, loop, cost);
  return cost;
}

static Expr *cost_per_point(Guard *g, const Stage *stage, const Definition *definition) {
  Compiler *c = g->c;
  Exprs roots = expressions_of(c, stage, definition);
  Map searched = {0};
  Exprs folds = {0};
  for (int i = 0; i < roots.count; i++) find_outer_folds(c, &searched, &folds, roots.items[i]);
  Map counted = {0};
  double operations = STEP_COST;
  for (int i = 0; i < roots.count; i++)
    operations += cost_of_nodes(c, &counted, roots.items[i], NULL);
  return ir_add(c, ir_float(c, TYPE_F64, operations), cost_of_folds(g, folds.items, folds.count));
}

static Expr *name_work(Guard *g, Expr *work) {
  Stmt *let = add_stmt(g->c, &g->body, STMT_LET);
  let->variable = ir_variable(g->c, "work", TYPE_F64, type_range(TYPE_F64));
  let->value = work;
  return let->variable;
}

void count_work(Guard *g, const Stage *stage, const Definition *definition, const Box *box) {
  Compiler *c = g->c;
  if (stage->is_boundary) return;
  Expr *work = cost_per_point(g, stage, definition);
  for (int d = 0; d < stage->dimensions; d++) {
    if (is_pure_dimension(stage, definition, d))
      work = ir_mul(c, work, length_between(c, box->lo[d], ir_plus(c, box->hi[d], 1)));
  }
  for (int i = 0; i < definition->ranges.count; i++) {
    const Variable *range = definition->ranges.items[i]->variable;
    work = ir_mul(c, work, length_between(c, range->begin, range->end));
  }
  for (const Iteration *around = stage->iteration; around; around = around->outer)
    work = ir_mul(c, work, ir_convert(c, TYPE_F64, around->turns));
  work = ir_select(c, box->live, work, ir_float(c, TYPE_F64, 0));
  g->work = name_work(g, ir_add(c, g->work, work));
}

typedef struct {
  Guard *g;
  Map paid; // the back end runs each fold once
  Expr *spent;
} Budget;

static void refuse_past_budget(Guard *g, const Fold *fold, Expr *spent) {
  Compiler *c = g->c;
  const InlineReduction *reduction =
      map_get_tagged(&g->program->reductions, fold, BY_OUTERMOST_FOLD);
  Diagnostic *refusal = diagnose(c, "limit", reduction ? reduction->span : NO_SPAN,
                                 "this reduction is too long for a size, an index or a check\nwork "
                                 "it out beforehand, and pass it as a param");
  refusal->detail = format(c, "it takes {0} operations, and the most is %d", MOST_OWN_WORK);
  Exprs findings = {0};
  PUSH(c, findings, spent);
  refuse_unless(g, ir_le(c, spent, ir_float(c, TYPE_F64, MOST_OWN_WORK)), refusal, findings);
}

// A fold's cost may itself need folds, which give the ends of its loops.
static void pay_for(Budget *budget, Expr *e) {
  Guard *g = budget->g;
  Compiler *c = g->c;
  Exprs folds = {0};
  find_outer_folds(c, &(Map){0}, &folds, e);
  for (int i = 0; i < folds.count; i++) {
    if (!set_add(c, &budget->paid, folds.items[i])) continue;
    Expr *cost = cost_of_fold(g, folds.items[i]);
    pay_for(budget, cost);
    budget->spent = name_work(g, ir_add(c, budget->spent, cost));
    refuse_past_budget(g, folds.items[i]->fold, budget->spent);
  }
}

static void pay_for_statement(Budget *budget, const Stmt *stmt) {
  if (stmt->value) pay_for(budget, stmt->value);
  for (int i = 0; i < stmt->body.count; i++) pay_for_statement(budget, stmt->body.items[i]);
}

void bound_own_work(Guard *g) {
  Budget budget = {g, {0}, ir_float(g->c, TYPE_F64, 0)};
  Stmts checks = g->body;
  g->body = (Stmts){0};
  for (int i = 0; i < checks.count; i++) {
    pay_for_statement(&budget, checks.items[i]);
    PUSH(g->c, g->body, checks.items[i]);
  }
}
