#include "rewrite/outputs.h"

#include "analysis/regions.h"
#include "ir/affine.h"

static bool lies_inside(Intervals *intervals, const Box *box, Expr *const *site, int dimensions) {
  Compiler *c = intervals->c;
  for (int d = 0; d < dimensions; d++) {
    Interval index = checked_interval_of(intervals, site[d]);
    if (tight_upper_bound(ir_sub(c, box->lo[d], index.lo)) > 0 ||
        tight_upper_bound(ir_sub(c, index.hi, box->hi[d])) > 0)
      return false;
  }
  return true;
}

static bool stays_inside(Compiler *c, const Stage *stage, const Port *port) {
  Box *box = NEW(c, Box);
  for (int d = 0; d < port->dimensions; d++) {
    // The guard has refused an extent that this would cut.
    Expr *extent = port->extents[d];
    if (extent->op == OP_MIN && is_int_const(extent->args[1], MAX_COORDINATE))
      extent = extent->args[0];
    // Below 0 there are no points either way.
    if (extent->op == OP_MAX && is_int_const(extent->args[1], 0)) extent = extent->args[0];
    box->lo[d] = ir_i64(c, 0);
    box->hi[d] = ir_plus(c, ir_widen(c, extent), -1);
  }
  for (int k = 1; k < stage->definitions.count; k++) {
    const Definition *update = stage->definitions.items[k];
    Intervals intervals = intervals_over(c, stage, update, box);
    if (!lies_inside(&intervals, box, update->site, stage->dimensions)) return false;
    for (int i = 0; i < update->reads.count; i++) {
      const Expr *read = update->reads.items[i].expr;
      if (stage_read_by(read) == stage && !lies_inside(&intervals, box, read->args, read->count))
        return false;
    }
  }
  return true;
}

void update_outputs_in_place(Compiler *c, Program *program) {
  for (int i = 0; i < program->outputs.count && !program->has_regions; i++) {
    Port *port = program->outputs.items[i];
    const Definition *copying = port->stage->definitions.items[0];
    if (!port->stage->is_copy || copying->values[0]->op != OP_READ) continue;
    Stage *stage = stage_read_by(copying->values[0]);
    if (!has_updates(stage) || !stage->stays_at_root || stage->readers.count > 1 ||
        stage->declared != port->type)
      continue;
    if (!stays_inside(c, stage, port)) continue;
    port->stage->port = NULL;
    port->stage = stage;
    stage->port = port;
    link_stages(c, program);
  }
}
