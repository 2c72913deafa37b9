#include "analysis/dependences.h"

#include "ir/affine.h"
#include "ir/rewrite.h"

bool reads_stage(Compiler *c, Expr *e, const Stage *stage) {
  if (!e->has_read) return false;
  Exprs nodes = nodes_of(c, &e, 1);
  for (int i = 0; i < nodes.count; i++) {
    if (nodes.items[i]->op == OP_READ && stage_read_by(nodes.items[i]) == stage) return true;
  }
  return false;
}

static bool is_off_site(const Expr *e, const Stage *stage, Expr *const *site, unsigned dimensions) {
  if (e->op != OP_READ || stage_read_by(e) != stage) return false;
  for (int d = 0; d < stage->dimensions; d++) {
    if ((dimensions >> d & 1) && e->args[d] != site[d]) return true;
  }
  return false;
}

bool reads_itself_only_at_site(const Stage *stage, const Definition *update, unsigned dimensions) {
  for (int i = 0; i < update->reads.count; i++) {
    if (is_off_site(update->reads.items[i].expr, stage, update->site, dimensions)) return false;
  }
  return true;
}

static bool is_fixed_index(const Definition *update, const Expr *index, unsigned fixed) {
  for (int i = 0; i < update->ranges.count; i++) {
    if (!(fixed >> i & 1) && ir_depends_on(index, update->ranges.items[i])) return false;
  }
  return !index->has_read;
}

// As the row above is, while the row stays the same.
static bool is_never_stored(Compiler *c, const Definition *update, const Expr *read,
                            unsigned fixed) {
  for (int d = 0; d < read->count; d++) {
    if (!is_fixed_index(update, update->site[d], fixed)) continue;
    Range distance = ir_sub(c, read->args[d], update->site[d])->range;
    if (distance.lo > 0 || distance.hi < 0) return true;
  }
  return false;
}

static bool keeps_to_its_index(Compiler *c, const Stage *stage, const Definition *update, int d,
                               unsigned fixed) {
  for (int i = 0; i < update->reads.count; i++) {
    const Expr *read = update->reads.items[i].expr;
    if (is_off_site(read, stage, update->site, 1U << d) && !is_never_stored(c, update, read, fixed))
      return false;
  }
  return true;
}

bool is_independent_range(Compiler *c, const Stage *stage, const Definition *update, Expr *range,
                          unsigned fixed) {
  for (int d = 0; d < stage->dimensions && !update->stops; d++) {
    int64_t factor = 0;
    Expr *rest = NULL;
    if (!split_linear(c, update->site[d], range, &factor, &rest)) continue;
    if (factor != 0 && ir_is_uniform(rest) && keeps_to_its_index(c, stage, update, d, fixed))
      return true;
  }
  return false;
}

bool reads_only_its_site(Compiler *c, const Stage *stage, Expr *const *site, Expr *const *values) {
  for (int d = 0; d < stage->dimensions; d++) {
    if (reads_stage(c, site[d], stage)) return false;
  }
  Exprs nodes = nodes_of(c, values, stage->table.component_count);
  for (int i = 0; i < nodes.count; i++) {
    if (is_off_site(nodes.items[i], stage, site, ALL_DIMENSIONS)) return false;
  }
  return true;
}

bool moves_site(const Stage *stage, Expr *const *site, const Expr *range) {
  for (int d = 0; d < stage->dimensions; d++) {
    if (ir_depends_on(site[d], range)) return true;
  }
  return false;
}

Expr **fold_update(Compiler *c, Stage *stage, Expr *const *site, Expr *const *values, Expr *range) {
  Expr *old[MAX_TUPLE_SIZE];
  for (int k = 0; k < stage->table.component_count; k++)
    old[k] = ir_read(c, computed_table(stage), k, site, stage->dimensions);
  return fold_over(c, range, old, values, stage->table.component_count, false);
}
