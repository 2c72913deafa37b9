// Decides, readers first, whether each stage is inlined, computed row by row for its readers, or
// computed whole at root. Costs here are in operations for each point, since no stage has vectors
// yet.
#include <math.h>

#include "plan/cpu/planner.h"

enum {
  MAX_SITES = 200,
  MAX_INLINED_DEPTH = 300,
  LONG_CHAIN = 32,
  FULL_WIDTH = 32, // the lanes that keep the processor busy
  MAX_TAME_PARAM = 256,
  UNBOUNDED_EXTENT = 1 << 24,
  MIN_LOADS_TO_WARN = 8,
};

static const double gather_cost = 6, shared_load_cost = 0.5, own_loop_cost = 9;
// Of a read at an index that is loaded. From 8 up, what is looked up is stored for five taps.
static const double lookup_cost = 9;
static const double cost_per_byte_at_root = 3, scalar_slowdown = 4;

typedef enum { PLACE_INLINE, PLACE_IN_HOST, PLACE_AT_ROOT, PLACE_COUNT } Place;

// Of a stage's value, with all that it reads inlined.
typedef struct {
  int depth;
  double loads;
  bool is_of_one_byte; // of an input
  bool is_warned_of;
} Ancestry;

typedef struct {
  Planner *p;
  Ancestry *ancestries; // by the stages' indices
} Placer;

// `steps` has how far each of the stage's own variables moves from one lane to the next.
static double cost_of_read(Planner *p, const Stage *stage, const double *steps, const Expr *read) {
  double step = 0;
  for (int d = 0; d < read->count; d++) {
    double along = 0;
    for (int k = 0; k < stage->dimensions; k++) {
      double own = steps[k] > 0 ? index_step(read->args[d], stage->variables[k]) : 0;
      if (own > 0) along += own * steps[k];
    }
    if (along > 0 && d != choice_of(p, stage_read_by(read))->x) return gather_cost;
    step = fmax(step, along);
  }
  return step <= 1 ? shared_load_cost : fmin(step, gather_cost);
}

// Of the indices, along the reader's vectors.
static void find_steps(Planner *p, const Stage *reader, Expr *const *indices, int count,
                       double *steps) {
  const Expr *x = axis_variable(reader, choice_of(p, reader)->x);
  for (int d = 0; d < count; d++) steps[d] = index_step(indices[d], x);
}

static double cost_of_reads(Planner *p, const Stage *stage, const double *steps) {
  const Definition *definition = stage->definitions.items[0];
  double cost = 0;
  for (int i = 0; i < definition->reads.count; i++) {
    const Expr *read = definition->reads.items[i].expr;
    double each = cost_of_read(p, stage, steps, read);
    if (each == gather_cost && read->args[0]->op == OP_READ) each = lookup_cost;
    cost += each * typical_repeats(p, read);
  }
  return cost;
}

static double cost_of_arithmetic(Planner *p, const Stage *stage) {
  Choice *choice = choice_of(p, stage);
  if (choice->arithmetic > 0) return choice->arithmetic;
  Exprs nodes = nodes_of(p->c, stage->definitions.items[0]->values, stage->table.component_count);
  for (int i = 0; i < nodes.count; i++) {
    const Expr *e = nodes.items[i];
    if (e->op != OP_READ && !ir_is_uniform(e))
      choice->arithmetic += operation_cost(e) * typical_repeats(p, e);
  }
  return choice->arithmetic;
}

// Of one point, computed by `reader` at these indices.
static double cost_per_point(Planner *p, const Stage *stage, const Stage *reader,
                             Expr *const *site) {
  double steps[MAX_STAGE_DIMENSIONS] = {0};
  find_steps(p, reader, site, stage->dimensions, steps);
  return cost_of_arithmetic(p, stage) + cost_of_reads(p, stage, steps);
}

static double cost_of_loading(Planner *p, const Site *site) {
  double steps[MAX_STAGE_DIMENSIONS] = {0};
  find_steps(p, site->reader, site->reader->variables, site->reader->dimensions, steps);
  return cost_of_read(p, site->reader, steps, site->read);
}

// A reader with few points of its own to put in lanes does everything slowly.
static double slowdown_at(Planner *p, const Site *site) {
  const Choice *choice = choice_of(p, site->reader);
  double lanes = 1;
  for (int d = 0; d < site->reader->dimensions && !choice->role.is_partial; d++) {
    if (d != choice->channel && is_pure_dimension(site->reader, site->definition, d))
      lanes *= typical_extent(choice, d);
  }
  return lanes < FULL_WIDTH ? scalar_slowdown : 1;
}

// How often the read is made. The channels of a point share what does not depend on them.
static double visits_of(Planner *p, const Site *site) {
  const Stage *reader = site->reader;
  const Choice *choice = choice_of(p, reader);
  // Each step of a recurrence reads at most two terms.
  double visits = reader->recurrence ? 2 : typical_repeats(p, site->read);
  for (int i = 0; i < site->definition->ranges.count; i++) {
    const Expr *range = site->definition->ranges.items[i];
    if (!ir_depends_on(site->read, range)) visits *= typical_length(p, range);
  }
  for (int d = 0; d < reader->dimensions; d++) {
    bool is_shared = (d == choice->channel || choice->role.is_partial) &&
                     !ir_depends_on(site->read, reader->variables[d]);
    if (is_pure_dimension(reader, site->definition, d) && !is_shared)
      visits *= typical_extent(choice, d);
  }
  return visits;
}

static double cost_of_storing(Planner *p, const Stage *stage, bool has_host) {
  double points = choice_of(p, stage)->size.points;
  double cost = cost_per_point(p, stage, stage, stage->variables) + own_loop_cost;
  for (int k = 0; k < stage->table.component_count && !has_host && points > CACHED_POINTS; k++)
    cost += cost_per_byte_at_root * type_bytes(storage_type(stage, k));
  return cost * points;
}

// Over loading it, for all its readers, or for the one if that is not NULL.
static double cost_of_inlining(Planner *p, const Stage *stage, const Stage *reader) {
  const Sites *sites = sites_of(&p->sites, stage);
  double cost = 0;
  for (int i = 0; i < sites->count; i++) {
    const Site *site = &sites->items[i];
    if (reader && site->reader != reader) continue;
    double each = cost_per_point(p, stage, site->reader, site->read->args) - shared_load_cost -
                  cost_of_loading(p, site);
    cost += each * visits_of(p, site) * slowdown_at(p, site);
  }
  return cost;
}

// The most that a param in the index can be, leaving aside those that only lengthen a range.
static double param_reach(Compiler *c, const Expr *index) {
  double reach = 0;
  for (int i = 0; i < index->free->count; i++) {
    const Expr *e = index->free->items[i];
    const Variable *variable = e->variable;
    if (variable->is_uniform && !variable->is_extent)
      reach = fmax(reach, fmax(-e->range.lo, e->range.hi));
    if (variable->begin && !is_const(ir_add(c, variable->begin, variable->end)))
      reach = fmax(reach, param_reach(c, variable->begin));
  }
  return reach;
}

// Outside its source a boundary condition takes no memory unless it is stored, and a param may
// spread its reads over any area.
static bool is_safe_to_store(Planner *p, const Stage *stage, bool has_host) {
  const Sites *sites = sites_of(&p->sites, stage);
  for (int i = 0; i < sites->count && stage->is_boundary; i++) {
    if (param_reach(p->c, sites->items[i].read) > (has_host ? MAX_TAME_PARAM : 0)) return false;
  }
  return true;
}

// A stage that is too large to keep for all its readers may still be worth a few rows for one.
static void suggest_wrappers(Planner *p, Stage *stage) {
  for (int i = 0; i < stage->readers.count && stage->readers.count > 1; i++) {
    Stage *reader = stage->readers.items[i];
    if (is_computed(p, reader) &&
        cost_of_inlining(p, stage, reader) > cost_of_storing(p, stage, true))
      PUSH(p->c, p->wrappers, (Wrapper){stage, reader});
  }
}

static void warn_if_unbounded(const Placer *placer, const Stage *stage) {
  Planner *p = placer->p;
  Ancestry *own = &placer->ancestries[stage->index];
  for (int i = 0; i < stage->readers.count; i++)
    own->is_warned_of |= placer->ancestries[stage->readers.items[i]->index].is_warned_of;
  bool is_unbounded = false;
  for (int d = 0; d < stage->dimensions; d++)
    is_unbounded |= typical_extent(choice_of(p, stage), d) >= UNBOUNDED_EXTENT;
  if (own->is_warned_of || !is_unbounded || own->loads < MIN_LOADS_TO_WARN || stage->is_boundary)
    return;
  own->is_warned_of = true;
  warn(p->c, "schedule", stage->span,
       "'%s' is computed again at every read, because nothing bounds where it is read\nclamp those "
       "indices, or read it through repeat_edge(%s, w, h), so that it can be stored",
       stage_name(stage), stage_name(stage));
}

// The processor cannot overlap the iterations of a loop whose every step waits for the one before.
// A function of one byte is left whole, to become a table.
static double cost_of_long_chain(const Placer *placer, const Stage *stage, int depth,
                                 const Stage *host) {
  const Ancestry *own = &placer->ancestries[stage->index];
  if (!host || depth < LONG_CHAIN || own->depth < LONG_CHAIN / 2 || own->is_of_one_byte) return 0;
  double points = choice_of(placer->p, stage)->size.points;
  bool has_more_planes = points > 1.5 * choice_of(placer->p, host)->size.points;
  return has_more_planes ? 0 : 2 * own_loop_cost * points;
}

static bool is_read_again(const Sites *sites) {
  return sites->count > 1 || (sites->count && likely_repeats(sites->items[0].read) > 1);
}

// Infinite where it cannot go.
static void cost_places(const Placer *placer, const Stage *stage, const Stage *host,
                        double *costs) {
  Planner *p = placer->p;
  const Role *role = &choice_of(p, stage)->role;
  const Sites *sites = sites_of(&p->sites, stage);
  int depth = 0;
  for (int i = 0; i < sites->count; i++) depth = MAX(depth, sites->items[i].depth);
  bool must_be_stored =
      !is_inlined_by_default(stage) || role->is_wanted ||
      (role->is_on_ladder && is_read_again(sites)) || role->has_panel || role->panel_of ||
      (!stage->is_boundary && (sites->count > MAX_SITES || depth > MAX_INLINED_DEPTH));
  costs[PLACE_INLINE] = must_be_stored ? INFINITY
                                       : cost_of_inlining(p, stage, NULL) +
                                             cost_of_long_chain(placer, stage, depth, host);
  bool may_be_hosted = host && (must_be_stored || is_safe_to_store(p, stage, true));
  costs[PLACE_IN_HOST] = may_be_hosted ? cost_of_storing(p, stage, true) : INFINITY;
  if (role->keeps_rows && may_be_hosted) costs[PLACE_INLINE] = INFINITY;
  costs[PLACE_AT_ROOT] = must_be_stored || is_safe_to_store(p, stage, false)
                             ? cost_of_storing(p, stage, false)
                             : INFINITY;
}

// Those that are far dearer than the best are not worth timing, and may not fit in memory.
static Place choose_place(Planner *p, const Stage *stage, const double *costs) {
  enum { HOPELESS = 16 };
  double least = fmin(costs[PLACE_INLINE], fmin(costs[PLACE_IN_HOST], costs[PLACE_AT_ROOT]));
  int order[PLACE_COUNT];
  int count = 0;
  order_by_cost(costs, PLACE_COUNT, order);
  while (count < PLACE_COUNT && costs[order[count]] <= HOPELESS * fmax(least, CACHED_POINTS))
    count++;
  return (Place)order[decide(p, stage, DECISION_PLACE, count)];
}

// A place that the stage cannot have is left out of the list.
static void explain_place(Planner *p, const Stage *stage, const Stage *host, const double *costs,
                          Place place) {
  const Choice *choice = choice_of(p, stage);
  const char *const names[PLACE_COUNT] = {
      "inline", host ? format(p->c, "in the rows of %s", stage_name(host)) : NULL, "at root"};
  Text estimates = {0};
  const char *why = "its only place";
  bool is_tuned = false;
  for (Place other = 0; other < PLACE_COUNT; other++) {
    if (isinf(costs[other])) continue;
    is_tuned |= costs[other] < costs[place];
    if (estimates.count) why = "where it costs least";
    append(p->c, &estimates, "%s%.1f %s", estimates.count ? ", " : "",
           fmax(costs[other], 0) / choice->size.points, names[other]);
  }
  if (choice->role.is_partial || choice->role.panel_of)
    give_reason(p, stage, REASON_PLACE, "is a part of a long reduction");
  else
    give_reason(p, stage, REASON_PLACE, "is computed %s, %s (operations for a point: %s)",
                names[place], is_tuned ? "as tuned" : why, text_of(&estimates));
}

static void place_stage(const Placer *placer, Stage *stage) {
  Planner *p = placer->p;
  Stage *host = NULL;
  Place place = PLACE_INLINE;
  if (!stage->is_boundary || stage->is_helper) {
    double costs[PLACE_COUNT];
    host = find_host(p, stage);
    cost_places(placer, stage, host, costs);
    place = choose_place(p, stage, costs);
    if (p->explains) explain_place(p, stage, host, costs, place);
    if (place == PLACE_INLINE && !host) suggest_wrappers(p, stage);
  }
  placement_of(p->plan, stage)->is_inlined = place == PLACE_INLINE;
  if (place == PLACE_INLINE) warn_if_unbounded(placer, stage);
  if (place == PLACE_IN_HOST) place_in_host(p, stage, host);
  if (place == PLACE_AT_ROOT) place_at_root(p, stage);
}

static void trace_ancestry(const Placer *placer, const Stage *stage) {
  Ancestry *own = &placer->ancestries[stage->index];
  own->is_of_one_byte = is_input(stage) && type_bytes(storage_type(stage, 0)) == 1;
  own->loads = stage->definitions.count != 1;
  if (stage->definitions.count != 1) return;
  const Definition *definition = stage->definitions.items[0];
  for (int r = 0; r < definition->reads.count; r++) {
    const Expr *read = definition->reads.items[r].expr;
    const Ancestry *producer = &placer->ancestries[stage_read_by(read)->index];
    own->depth = MAX(own->depth, producer->depth);
    own->loads += producer->loads * typical_repeats(placer->p, read);
    own->is_of_one_byte = producer->is_of_one_byte && definition->reads.count == 1;
  }
  own->depth += definition->values[0]->depth;
}

void place_stages(Planner *p) {
  Stages stages = p->program->stages;
  Placer placer = {p, NEW_ARRAY(p->c, Ancestry, stages.count)};
  p->sites = (SiteFinder){.c = p->c};
  for (int i = 0; i < stages.count; i++) {
    choice_of(p, stages.items[i])->home = (Home){0};
    choice_of(p, stages.items[i])->arithmetic = 0;
    trace_ancestry(&placer, stages.items[i]);
  }
  for (int i = stages.count - 1; i >= 0; i--) {
    if (is_input(stages.items[i])) continue;
    place_stage(&placer, stages.items[i]);
    pass_sites_on(&p->sites, stages.items[i], is_inlined(p->plan, stages.items[i]));
  }
}
