// Puts inlined stages into their readers.
#include "plan/inline.h"

#include "analysis/narrowing.h"
#include "plan/unroll.h"

typedef struct {
  const Plan *plan;
  Map *codes;
  bool unrolls;
  Map instances; // from a read's first component to the Rewriter that puts in its indices
  Map unrolled;  // from a fold to its results, or to itself if it stays a loop
  Unroller *unroller;
} Inliner;

static Expr *inline_pick(Rewriter *rewriter, Expr *pick) {
  Compiler *c = rewriter->c;
  Inliner *inliner = rewriter->context;
  // What a loop of no steps reads is no part of the program.
  if (is_int_const(ir_lt(c, pick->args[0]->args[0], pick->args[0]->args[1]), false))
    return rewrite(rewriter, fold_first(pick->args[0], (int)pick->bits));
  Expr *loop = rewrite(rewriter, pick->args[0]);
  void *results = map_get(&inliner->unrolled, loop);
  if (!results) {
    if (inliner->unrolls) results = (void *)unroll_fold(inliner->unroller, loop);
    if (!results) results = loop;
    map_put(c, &inliner->unrolled, loop, results);
  }
  return results == loop ? ir_pick(c, loop, (int)pick->bits) : ((Expr **)results)[pick->bits];
}

static Expr *inline_read(Rewriter *rewriter, Expr *read) {
  Compiler *c = rewriter->c;
  Inliner *inliner = rewriter->context;
  Stage *stage = stage_read_by(read);
  Expr **site = rewrite_all(rewriter, read->args, read->count);
  const Expr *key = ir_make_unsimplified(
      c, (Shape){OP_READ, stage->table.types[0], 0, read->table, read->count, site});
  Rewriter *instance = map_get(&inliner->instances, key);
  if (!instance) {
    instance = NEW(c, Rewriter);
    *instance = instance_at(c, stage, site);
    map_put(c, &inliner->instances, key, instance);
  }
  return rewrite(instance,
                 code_of(inliner->codes, stage->definitions.items[0])->values[read->bits]);
}

// Gives the loop accumulators whose uses can be simplified.
static Expr *inline_fold(Rewriter *rewriter, const Expr *loop) {
  Compiler *c = rewriter->c;
  Fold *fold = NEW(c, Fold);
  *fold = *loop->fold;
  fold->accumulators = NEW_ARRAY(c, Expr *, fold->count);
  for (int k = 0; k < fold->count; k++) {
    Expr *old = loop->fold->accumulators[k];
    fold->accumulators[k] = old->is_as_written ? accumulator_for(c, old) : old;
    rewriter_bind(rewriter, old, fold->accumulators[k]);
  }
  Expr **args = rewrite_all(rewriter, loop->args, loop->count);
  return ir_fold(c, fold, args[0], args[1], &args[2], &args[first_step_of(loop)]);
}

static Expr *replace(Rewriter *rewriter, Expr *e) {
  if (!e->has_read && !e->has_fold && !e->is_as_written) return e;
  if (e->op == OP_FOLD && e->fold->accumulators[0]->is_as_written) return inline_fold(rewriter, e);
  if (e->op == OP_PICK) return inline_pick(rewriter, e);
  if (e->op != OP_READ) return NULL;
  const Inliner *inliner = rewriter->context;
  if (is_inlined(inliner->plan, stage_read_by(e))) return inline_read(rewriter, e);
  return ir_read(rewriter->c, computed_table(stage_read_by(e)), (int)e->bits,
                 rewrite_all(rewriter, e->args, e->count), e->count);
}

// The steps of the loops of known length that one evaluation takes, at their deepest.
static double most_steps(Compiler *c, Exprs nodes) {
  Map steps = {0};
  double most = 1;
  for (int i = 0; i < nodes.count; i++) {
    const Expr *e = nodes.items[i];
    if (!e->has_fold) continue;
    double *own = NEW(c, double);
    *own = 1;
    for (int k = 0; k < e->count; k++) {
      const double *inner = map_get(&steps, e->args[k]);
      // A loop repeats its steps, but not its first values.
      bool is_step = e->op == OP_FOLD && k >= first_step_of(e) && !can_stop(e->fold);
      double times = is_step ? MAX(1, e->args[1]->range.lo - e->args[0]->range.hi) : 1;
      *own = MAX(*own, times * (inner ? *inner : 1));
    }
    map_put(c, &steps, e, own);
    most = MAX(most, *own);
  }
  return most;
}

static void check_size(Compiler *c, const Stage *stage, Expr **before, Expr **after) {
  int count = stage->table.component_count;
  Exprs nodes = nodes_of(c, after, count);
  double steps = most_steps(c, nodes);
  bool is_slow =
      steps > MAX_INLINED_STEPS && steps > 100 * most_steps(c, nodes_of(c, before, count));
  if (nodes.count > MAX_DEFINITION_NODES || is_slow)
    fail(c, "limit", stage->span,
         "inlining makes too much %s in '%s'\ngive some of the stages that it reads compute_root() "
         "or compute_at(...)",
         is_slow ? "work" : "code", stage_name(stage));
}

static void inline_definition(Rewriter *rewriter, Stage *stage, Definition *definition) {
  Compiler *c = rewriter->c;
  const Inliner *inliner = rewriter->context;
  Inlined *inlined = NEW(c, Inlined);
  map_put(c, inliner->codes, definition, inlined);
  inlined->site = rewrite_all(rewriter, definition->site, stage->dimensions);
  inlined->values = rewrite_all(rewriter, definition->values, stage->table.component_count);
  Expr *filter = inlined->filter = rewrite(rewriter, definition->filter);
  Expr *narrowing = rewrite(rewriter, narrowing_filter(c, stage, definition));
  for (int d = 0; d < stage->dimensions && !is_int_const(narrowing, true); d++) {
    if (!inlined->site[d]->has_read) continue;
    inlined->spares[d] = ir_variable(c, "spare", TYPE_I32, stage->variables[d]->range);
    inlined->site[d] = ir_when(c, WHEN_NARROWS, narrowing, inlined->site[d], inlined->spares[d]);
  }
  for (int k = 0; k < stage->table.component_count && !is_int_const(filter, true); k++) {
    Expr *old = ir_read(c, computed_table(stage), k, inlined->site, stage->dimensions);
    Expr *value = inlined->values[k];
    if (filter != narrowing) value = ir_select(c, filter, value, old);
    inlined->values[k] = ir_when(c, WHEN_NARROWS, narrowing, value, old);
  }
  check_size(c, stage, definition->values, inlined->values);
}

Map *inline_stages(const Plan *plan) {
  Compiler *c = plan->c;
  Inliner inliner = {plan, .codes = NEW(c, Map)};
  inliner.unroller = new_unroller(plan, inliner.codes);
  Rewriter rewriter = {c, replace, &inliner, {0}};
  for (int i = 0; i < plan->program->stages.count; i++) {
    Stage *stage = plan->program->stages.items[i];
    c->subject = format(c, "'%s'", stage_name(stage));
    inliner.unrolls = has_technique(placement_of(plan, stage)->omitted, TECHNIQUE_UNROLLING);
    for (int k = 0; k < stage->definitions.count; k++)
      inline_definition(&rewriter, stage, stage->definitions.items[k]);
    note_if_constant(inliner.unroller, stage);
  }
  return inliner.codes;
}

Inlined code_within(Compiler *c, const Stage *stage, const Inlined *code, const Box *box) {
  Rewriter rewriter = {.c = c};
  for (int d = 0; d < stage->dimensions; d++) {
    if (code->spares[d]) rewriter_bind(&rewriter, code->spares[d], ir_narrow(c, box->lo[d]));
  }
  return (Inlined){rewrite_all(&rewriter, code->site, stage->dimensions),
                   rewrite_all(&rewriter, code->values, stage->table.component_count),
                   .filter = code->filter};
}

int alignment_needed(Compiler *c, const Stage *stage, const Inlined *code, const Expr *variable,
                     int width) {
  Exprs nodes = nodes_of(c, code->values, stage->table.component_count);
  int alignment = 1;
  for (int i = 0; i < nodes.count; i++) {
    const Expr *e = nodes.items[i];
    if ((e->op != OP_DIV && e->op != OP_MOD) || e->type != TYPE_I32 || e->has_read) continue;
    if (!is_const(e->args[1]) || !ir_depends_on(e, variable)) continue;
    int64_t divisor = e->args[1]->bits;
    if (divisor < 2 || width % divisor != 0) continue;
    int both = alignment;
    while (both % divisor != 0) both += alignment;
    alignment = both;
  }
  return alignment;
}
