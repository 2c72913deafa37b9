// Puts inlined stages into their readers, and unrolls short reductions.
#include "ir/rewrite.h"
#include "lower/lowering.h"

enum {
  ALWAYS_UNROLLED_STEPS = 3,
  MAX_UNROLLED_STEPS = 32,
  MAX_UNROLLED_NODES = 200,
  MAX_DEFINITION_NODES = 40000,
};

// Reductions inlined into reductions multiply. Past this many steps for one point, that is a slip.
static const double max_inlined_steps = 1e7;

typedef struct {
  Lowering *l;
  Map instances; // from a read's first component to the Rewriter that puts in its indices
  Map unrolled;  // from a fold to its results, or to itself if it stays a loop
} Inliner;

static int nodes_in_loop(Compiler *c, const Expr *loop) {
  const Fold *fold = loop->fold;
  Exprs nodes = nodes_of(c, &loop->args[2 + fold->count], fold->count);
  int count = 0;
  for (int i = 0; i < nodes.count; i++) {
    const Expr *e = nodes.items[i];
    bool is_index = !e->has_read && is_integer(e->type);
    if (!is_index && ir_depends_on(e, fold->counter))
      count += e->op == OP_FOLD ? MAX_UNROLLED_NODES : 1;
  }
  return count;
}

static bool should_unroll(Compiler *c, const Expr *loop) {
  if (!is_const(loop->args[0]) || !is_const(loop->args[1])) return false;
  int64_t steps = loop->args[1]->bits - loop->args[0]->bits;
  if (steps > MAX_UNROLLED_STEPS) return false;
  return steps <= ALWAYS_UNROLLED_STEPS || steps * nodes_in_loop(c, loop) <= MAX_UNROLLED_NODES;
}

static Expr **unroll(Compiler *c, Expr *loop) {
  const Fold *fold = loop->fold;
  Expr **held = &loop->args[2];
  for (int64_t i = loop->args[0]->bits; i < loop->args[1]->bits; i++) {
    Rewriter step = {.c = c};
    rewriter_bind(&step, fold->counter, ir_i32(c, i));
    for (int k = 0; k < fold->count; k++) rewriter_bind(&step, fold->accumulators[k], held[k]);
    held = rewrite_all(&step, &loop->args[2 + fold->count], fold->count);
  }
  return held;
}

static Expr *inline_pick(Rewriter *rewriter, Expr *pick) {
  Compiler *c = rewriter->c;
  Inliner *inliner = rewriter->context;
  Expr *loop = rewrite(rewriter, pick->args[0]);
  void *results = map_get(&inliner->unrolled, loop);
  if (!results) {
    results = !inliner->l->options.is_reference && should_unroll(c, loop) ? (void *)unroll(c, loop)
                                                                          : loop;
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
    instance->c = c;
    for (int d = 0; d < stage->dimensions; d++)
      rewriter_bind(instance, stage->variables[d], site[d]);
    map_put(c, &inliner->instances, key, instance);
  }
  return rewrite(instance, state_of(inliner->l, stage)->body[read->bits]);
}

static Expr *replace(Rewriter *rewriter, Expr *e) {
  if (!e->has_read && !e->has_fold) return e;
  if (e->op == OP_PICK) return inline_pick(rewriter, e);
  return e->op == OP_READ && is_inlined(stage_read_by(e)) ? inline_read(rewriter, e) : NULL;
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
      if (inner) *own = MAX(*own, *inner);
    }
    if (e->op == OP_FOLD) *own *= MAX(1, e->args[1]->range.lo - e->args[0]->range.hi);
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
      steps > max_inlined_steps && steps > 100 * most_steps(c, nodes_of(c, before, count));
  if (nodes.count > MAX_DEFINITION_NODES || is_slow)
    fail(c, "limit", stage->span,
         "inlining makes too much %s in '%s'\ngive some of the stages that it reads compute_root() "
         "or compute_at(...)",
         is_slow ? "work" : "code", stage_name(stage));
}

static Inlined *inline_definition(Rewriter *rewriter, Stage *stage, const Definition *definition) {
  Compiler *c = rewriter->c;
  Inlined *inlined = NEW(c, Inlined);
  inlined->site = rewrite_all(rewriter, definition->site, stage->dimensions);
  inlined->values = rewrite_all(rewriter, definition->values, stage->table.component_count);
  Expr *filter = rewrite(rewriter, definition->filter);
  for (int k = 0; k < stage->table.component_count && !is_int_const(filter, true); k++) {
    Expr *old = ir_read(c, &stage->table, k, inlined->site, stage->dimensions);
    inlined->values[k] = ir_select(c, filter, inlined->values[k], old);
  }
  check_size(c, stage, definition->values, inlined->values);
  return inlined;
}

void inline_stages(Lowering *l) {
  Compiler *c = l->c;
  Inliner inliner = {.l = l};
  Rewriter rewriter = {c, replace, &inliner, {0}};
  for (int i = 0; i < l->program->stages.count; i++) {
    Stage *stage = l->program->stages.items[i];
    c->subject = format(c, "'%s'", stage_name(stage));
    for (int k = 0; k < stage->definitions.count; k++) {
      const Definition *definition = stage->definitions.items[k];
      Inlined *inlined = inline_definition(&rewriter, stage, definition);
      map_put(c, &l->inlined, definition, inlined);
      if (is_inlined(stage)) state_of(l, stage)->body = inlined->values;
    }
  }
}
