// A scan takes a vector of points at a time: the terms are combined across the lanes, and then
// with the point before the first.
#include "lower/nest/nest.h"

bool find_scan(Nest *n, int loop) {
  Compiler *c = n->l->c;
  const Loop *own = &n->plan->loops[loop];
  n->scanned = loop;
  n->scans =
      match_scan(c, n->stage, n->code.site, n->code.values, n->plan->loops[own->parent].range);
  if (!n->scans)
    warn(c, "schedule", own->span,
         "this update of '%s' is not a scan, so it takes one point at a time\neach point must be a "
         "+, min, max, &, | or ^ of integers, one of which is the point before; that may gain a "
         "constant under a min or max if the stage's type has at most 16 bits",
         stage_name(n->stage));
  return n->scans;
}

Expr *scan_in_lanes(const Nest *n, Rewriter *to_buffers, int component) {
  Compiler *c = n->l->c;
  const Scan *scan = &n->scans[component];
  Expr *lane = ir_narrow(c, n->values[n->scanned]);
  Expr *term = rewrite(to_buffers, scan->step.term);
  Expr *before = substitute(c, rewrite(to_buffers, scan->before), lane, ir_i32(c, 0));
  // With the slope taken out of every term, what is left is a plain extreme.
  Expr *rise = ir_with_int(c, OP_MUL, ir_convert(c, term->type, lane), scan->slope);
  Expr *args[] = {ir_sub(c, term, rise), lane};
  Expr *prefix =
      ir_make(c, (Shape){OP_PREFIX, term->type, scan->step.op, .count = 2, .args = args});
  return ir_add(c, ir_binary(c, scan->step.op, ir_plus(c, before, scan->slope), prefix), rise);
}
