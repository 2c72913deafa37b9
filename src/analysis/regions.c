#include "analysis/regions.h"

#include "analysis/narrowing.h"

static void include_box(Compiler *c, Box *box, const Box *other, int dimensions) {
  if (is_int_const(other->live, false)) return;
  if (!box->live) {
    *box = *other;
    return;
  }
  for (int d = 0; d < dimensions; d++) {
    Interval both = live_hull(c, box->live, (Interval){box->lo[d], box->hi[d], NULL}, other->live,
                              (Interval){other->lo[d], other->hi[d], NULL});
    box->lo[d] = both.lo;
    box->hi[d] = both.hi;
  }
  box->live = ir_or(c, box->live, other->live);
}

static bool is_mirror(const Expr *e) {
  return e->op == OP_EDGE && (e->bits == EDGE_MIRROR || e->bits == EDGE_MIRROR_INTERIOR);
}

// Its plain interval is the whole extent once it passes an edge, which would have the first strip
// of an image need every row.
static Interval mirrored(Intervals *intervals, const Expr *edge) {
  Compiler *c = intervals->c;
  Interval at = interval_of(intervals, edge->args[0]);
  int repeats = edge->bits == EDGE_MIRROR;
  Expr *last = ir_plus(c, ir_widen(c, edge->args[1]), -1);
  Expr *from_below = ir_sub(c, ir_i64(c, -repeats), at.lo);
  Expr *from_above = ir_sub(c, ir_plus(c, ir_add(c, last, last), repeats), at.hi);
  Expr *lo = ir_min(c, ir_min(c, at.lo, from_above), last);
  Expr *hi = ir_min(c, ir_max(c, at.hi, from_below), last);
  return (Interval){ir_with_int(c, OP_MAX, lo, 0), ir_with_int(c, OP_MAX, hi, 0), NULL};
}

static Box box_of_site(const Regions *regions, Intervals *intervals, const Stage *stage,
                       Expr *const *site, const Path *path, Expr *live) {
  Compiler *c = regions->c;
  const Narrowed *narrowed = narrow_by(intervals, path);
  Box box = {.live = ir_and(c, live, narrowed->live)};
  bool is_checked = regions->is_guarded && !stage->is_boundary;
  for (int d = 0; d < stage->dimensions; d++) {
    Interval index = (is_checked ? checked_interval_of : interval_of)(narrowed->intervals, site[d]);
    if (narrow_index(narrowed, site[d], &index)) {
      box.live = ir_and(c, box.live, ir_le(c, index.lo, index.hi));
    } else if (regions->follows_mirrors && is_mirror(site[d])) {
      index = mirrored(narrowed->intervals, site[d]);
    }
    box.lo[d] = index.lo;
    box.hi[d] = index.hi;
  }
  if (regions->ignores_emptiness && !is_const(box.live)) box.live = ir_bool(c, true);
  return box;
}

int depth_of_box(const Box *box, int dimensions) {
  int depth = box->live->depth;
  for (int d = 0; d < dimensions; d++)
    depth = MAX(depth, MAX(box->lo[d]->depth, box->hi[d]->depth));
  return depth;
}

Box *need_of(const Regions *regions, const Stage *stage) {
  Box *box = map_get(&regions->needs, stage);
  return box && box->live ? box : NULL;
}

// Each turn may read any of what the last one made.
static Box whole_state(const Stage *stage, Box box) {
  for (int d = 0; d < stage->dimensions && stage->iteration->lo[d]; d++) {
    box.lo[d] = stage->iteration->lo[d];
    box.hi[d] = stage->iteration->hi[d];
  }
  return box;
}

static void add_need(Regions *regions, const Stage *stage, const Box *box) {
  if (is_next_state(stage)) {
    Box whole = whole_state(stage, *box);
    add_need(regions, stage->iteration->state, &whole);
    add_need(regions, stage->iteration->changed, &whole);
  }
  if (!map_get(&regions->needs, stage))
    map_put(regions->c, &regions->needs, stage, NEW(regions->c, Box));
  include_box(regions->c, map_get(&regions->needs, stage), box, stage->dimensions);
}

void need_outputs(Regions *regions, const Program *program) {
  Compiler *c = regions->c;
  regions->follows_mirrors = program->has_regions;
  for (int i = 0; i < program->outputs.count; i++) {
    const Port *port = program->outputs.items[i];
    Box box = {.live = ir_bool(c, true)};
    for (int d = 0; d < port->dimensions; d++) {
      if (port->first[d]) {
        box.live = ir_and(c, box.live, ir_le(c, port->first[d], port->last[d]));
        box.lo[d] = ir_widen(c, port->first[d]);
        box.hi[d] = ir_widen(c, port->last[d]);
        continue;
      }
      box.live = ir_and(c, box.live, ir_lt(c, ir_i32(c, 0), port->extents[d]));
      box.lo[d] = ir_i64(c, 0);
      box.hi[d] = ir_plus(c, ir_widen(c, port->extents[d]), -1);
    }
    add_need(regions, port->stage, &box);
  }
}

void need_reads(Regions *regions, Intervals *intervals, const Stage *stage,
                const Definition *definition, Expr *live) {
  for (int i = 0; i < definition->reads.count; i++) {
    Use read = definition->reads.items[i];
    const Stage *producer = stage_read_by(read.expr);
    if (producer == stage || producer->index < regions->lowest_index) continue;
    if (regions->is_guarded && is_input(producer)) continue;
    Box box = box_of_site(regions, intervals, producer, read.expr->args, read.path, live);
    add_need(regions, producer, &box);
  }
}

Intervals intervals_over(Compiler *c, const Stage *stage, const Definition *definition,
                         const Box *box) {
  Intervals intervals = {.c = c};
  for (int d = 0; d < stage->dimensions; d++) {
    if (is_pure_dimension(stage, definition, d))
      set_interval(&intervals, stage->variables[d], box->lo[d], box->hi[d]);
  }
  return intervals;
}

Box *definition_boxes(Regions *regions, const Stage *stage, const Box *need) {
  Compiler *c = regions->c;
  int count = stage->definitions.count;
  Box *boxes = NEW_ARRAY(c, Box, count + 1);
  Box *stored = &boxes[count];
  boxes[count - 1] = *stored = holds_state(stage) ? whole_state(stage, *need) : *need;
  if (stage->recurrence) {
    Expr *period = stage->recurrence->period;
    Expr **hi = &stored->hi[stage->recurrence->dimension];
    if (period) *hi = ir_add(c, *hi, ir_binary(c, OP_MOD, ir_sub(c, ir_i64(c, -1), *hi), period));
    boxes[0] = boxes[1] = *stored;
    return boxes;
  }
  // Backwards: what an update reads of its own stage, the definitions before it must supply.
  for (int k = count - 1; k > 0; k--) {
    const Definition *update = stage->definitions.items[k];
    Intervals intervals = intervals_over(c, stage, update, &boxes[k]);
    Expr *live = ir_and(c, need->live, has_points(c, update));
    boxes[k - 1] = boxes[k];
    for (int i = 0; i < update->reads.count; i++) {
      Use read = update->reads.items[i];
      if (stage_read_by(read.expr) != stage) continue;
      Box box = box_of_site(regions, &intervals, stage, read.expr->args, read.path, live);
      include_box(c, &boxes[k - 1], &box, stage->dimensions);
    }
    boxes[k - 1].live = need->live;
    Box written = box_of_site(regions, &intervals, stage, update->site, update->path, live);
    include_box(c, stored, &written, stage->dimensions);
    stored->live = need->live;
  }
  include_box(c, stored, &boxes[0], stage->dimensions);
  return boxes;
}

void need_producers(Regions *regions, const Stage *stage, const Box *boxes) {
  Compiler *c = regions->c;
  for (int k = 0; k < reading_definitions(stage); k++) {
    const Definition *definition = stage->definitions.items[k];
    Intervals intervals = intervals_over(c, stage, definition, &boxes[k]);
    Box box = boxes[k];
    box.live = ir_and(c, box.live, has_points(c, definition));
    if (regions->on_definition)
      regions->on_definition(regions, &intervals, stage, definition, &box);
    need_reads(regions, &intervals, stage, definition, box.live);
  }
}
