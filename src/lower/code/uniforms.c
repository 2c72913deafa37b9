// Costly values that are the same throughout a run, such as the sine of an angle, are computed
// once.
#include "ir/rewrite.h"
#include "lower/lowering.h"

enum { MIN_DEPTH = 6 };

static Expr *name_uniform(Rewriter *rewriter, Expr *e) {
  if (e->depth < MIN_DEPTH) return e;
  if (!ir_is_uniform(e) || !is_float(e->type)) return NULL;
  Stmt *let = add_stmt(rewriter->c, rewriter->context, STMT_LET);
  let->variable = ir_variable(rewriter->c, "uniform", e->type, e->range);
  let->variable->variable->is_uniform = true;
  let->value = e;
  return let->variable;
}

void rewrite_codes(Lowering *l, Rewriter *rewriter, TechniqueSet report) {
  if (l->plan->is_reference) return;
  for (int i = 0; i < l->program->stages.count; i++) {
    const Stage *stage = l->program->stages.items[i];
    for (int k = 0; k < stage->definitions.count && !is_inlined(l->plan, stage); k++) {
      Inlined *code = code_of(l->codes, stage->definitions.items[k]);
      Expr **old = code->values;
      code->values = rewrite_all(rewriter, old, stage->table.component_count);
      for (int v = 0; v < stage->table.component_count; v++) {
        if (code->values[v] != old[v]) placement_of(l->plan, stage)->reported |= report;
      }
    }
  }
}

void hoist_uniforms(Lowering *l) {
  rewrite_codes(l, &(Rewriter){l->c, name_uniform, &l->body, {0}}, 0);
}
