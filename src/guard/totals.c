// Bounds on integers that come from sums. Ranges and intervals know little of those, since they
// must allow for wrapping. These take it that no sum wraps, which sums.c checks.
#include "guard/guarding.h"

enum { MAX_STAGE_DEPTH = 12, MAX_END_DEPTH = 200 };

Total constant_total(Compiler *c, Range range) {
  return (Total){ir_float(c, TYPE_F64, range.lo), ir_float(c, TYPE_F64, range.hi), .fullest = NULL};
}

static Total unfollowed(Compiler *c, Type type) {
  Total total = constant_total(c, type_range(type));
  total.has_sum = total.is_vague = true;
  return total;
}

Total add_steps(Compiler *c, Total start, Total step, Expr *length) {
  Expr *zero = ir_float(c, TYPE_F64, 0);
  return (Total){ir_add(c, start.lo, ir_mul(c, ir_min(c, step.lo, zero), length)),
                 ir_add(c, start.hi, ir_mul(c, ir_max(c, step.hi, zero), length)), .has_sum = true,
                 .is_vague = start.is_vague || step.is_vague};
}

static Total total_of_stage(Guard *g, const Stage *stage, int component) {
  Total *total = map_get_tagged(&g->stage_totals, stage, component);
  if (total) return *total;
  if (is_input(stage) || holds_state(stage) || g->stage_depth == MAX_STAGE_DEPTH)
    return constant_total(g->c, stage->table.ranges[component]);
  total = NEW(g->c, Total);
  g->stage_depth++;
  Place place = {g, stage, stage->definitions.items[0], NULL};
  *total = total_of(place, place.definition->values[component]);
  for (int k = 1; k < stage->definitions.count; k++) {
    place.definition = stage->definitions.items[k];
    Increment increment = increment_of(&(Intervals){.c = g->c}, stage, place.definition, component);
    *total = total_after(place, &increment, *total);
  }
  g->stage_depth--;
  map_put_tagged(g->c, &g->stage_totals, stage, component, total);
  return *total;
}

static bool has_ends(const Expr *e) {
  return e->type == TYPE_I32 || e->type == TYPE_U32;
}

// That of a read or of a sum. It has no ends for any other node.
static Total total_of_source(Place place, const Expr *e) {
  Guard *g = place.g;
  if (e->op == OP_READ && stage_read_by(e) == place.stage) return unfollowed(g->c, e->type);
  if (e->op == OP_READ && has_ends(e)) return total_of_stage(g, stage_read_by(e), (int)e->bits);
  if (e->op != OP_PICK || !has_ends(e)) return (Total){.lo = NULL};
  const InlineReduction *sum =
      map_get_tagged(&g->program->reductions, e->args[0]->fold, BY_OUTERMOST_FOLD);
  if (!sum || sum->terms.count == 0) return (Total){.lo = NULL};
  Total nothing = constant_total(g->c, range_between(0, 0));
  return add_steps(g->c, nothing, total_of(place, sum->terms.items[e->bits]), sum->length);
}

static Expr *end_within(Compiler *c, Expr *end, Range range) {
  Expr *least = ir_number(c, TYPE_I64, range.lo);
  return ir_min(c, ir_max(c, ir_widen(c, end), least), ir_number(c, TYPE_I64, range.hi));
}

static bool is_coordinate(const Stage *stage, const Expr *e) {
  for (int d = 0; d < stage->dimensions; d++) {
    if (stage->variables[d] == e) return true;
  }
  return false;
}

// Tells `intervals` the totals of the sums under `e`, and notes in `whole` what they come from.
static void find_sources(Place place, Intervals *intervals, Map *seen, Expr *e, Total *whole) {
  Compiler *c = place.g->c;
  if (is_const(e) || e->type == TYPE_BOOL || !set_add(c, seen, e)) return;
  whole->is_vague |= place.stage && !place.box && is_coordinate(place.stage, e);
  Total source = total_of_source(place, e);
  for (int i = 0; i < e->count && !source.lo && e->op != OP_READ; i++)
    find_sources(place, intervals, seen, e->args[i], whole);
  if (!source.has_sum) return;
  whole->has_sum = true;
  whole->is_vague |= source.is_vague || source.is_running;
  if (!source.is_running && has_ends(e))
    set_interval(intervals, e, end_within(c, source.lo, e->range),
                 end_within(c, source.hi, e->range));
}

Total total_of(Place place, Expr *e) {
  Compiler *c = place.g->c;
  if (e->op == OP_READ) {
    Total read = total_of_source(place, e);
    if (read.is_running || read.fullest) return read;
  }
  Intervals intervals = {.c = c};
  if (place.box) intervals = intervals_over(c, place.stage, place.definition, place.box);
  Total total = {.lo = NULL};
  find_sources(place, &intervals, &(Map){0}, e, &total);
  Interval ends = interval_of(&intervals, e);
  if (MAX(ends.lo->depth, ends.hi->depth) > MAX_END_DEPTH) return unfollowed(c, e->type);
  total.lo = ir_convert(c, TYPE_F64, ends.lo);
  total.hi = ir_convert(c, TYPE_F64, ends.hi);
  return total;
}

Total total_of_step(Place place, const Increment *increment, Total before) {
  Compiler *c = place.g->c;
  Total step = total_of(place, increment->term);
  if (increment->subtracts)
    step = (Total){ir_unary(c, OP_NEG, step.hi), ir_unary(c, OP_NEG, step.lo),
                   .is_vague = step.is_vague};
  if (increment->kind != INCREMENT_PREFIX) return step;
  return (Total){ir_add(c, step.lo, before.lo), ir_add(c, step.hi, before.hi),
                 .is_vague = step.is_vague || before.is_vague};
}

static bool follows_data(const Place *place) {
  for (int d = 0; d < place->stage->dimensions; d++) {
    if (place->definition->site[d]->has_read) return true;
  }
  return false;
}

Total total_after(Place place, const Increment *increment, Total before) {
  Compiler *c = place.g->c;
  Total unknown = unfollowed(c, increment->term->type);
  if (increment->kind == INCREMENT_UNKNOWN ||
      MAX(before.lo->depth, before.hi->depth) > MAX_END_DEPTH)
    return unknown;
  Total step = total_of_step(place, increment, before);
  if (increment->kind == INCREMENT_NONE)
    return (Total){ir_min(c, before.lo, step.lo), ir_max(c, before.hi, step.hi), .has_sum = true,
                   .is_vague = before.is_vague || step.is_vague,
                   .is_running = before.is_running || step.is_running};
  Total after = add_steps(c, before, step, increment->length);
  after.is_running = before.is_running || increment->kind != INCREMENT_PLAIN;
  if (!follows_data(&place)) return after;
  // Any bin may be full, but not all at once, so a sum over bins is far below what this would say.
  if (!after.is_vague) unknown.fullest = ir_max(c, after.hi, ir_unary(c, OP_NEG, after.lo));
  return unknown;
}
