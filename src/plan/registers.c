// A stage that is computed just outside a block of vectors, for that block alone, needs no memory.
// It is inlined instead: the block's copies share what they have in common, so each of its values
// is still computed once, and stays in a register.
#include "analysis/sites.h"
#include "plan/plan.h"

// The dimensions that the loops inside this one are vectors along, or -1 if those are not a block.
static int vector_dimensions(LoopPlan *plan, const char *loop_name) {
  int vectors = 0;
  int end = position_of(plan, loop_name);
  for (int position = 0; position < end; position++) {
    const Loop *loop = loop_at(plan, position);
    LoopKind kind = loop->kind;
    if ((kind != LOOP_VECTOR && kind != LOOP_UNROLLED) || loop->is_ordered) return -1;
    int d = whole_dimension(plan, loop);
    if (d == NO_LOOP) return -1;
    if (kind == LOOP_VECTOR) vectors |= 1 << d;
  }
  return vectors && !plan->next ? vectors : -1;
}

// Vectors that overlap by some of their lanes could not be shared, and nor could the steps of
// loops.
static bool shares_whole_vectors(const Sites *sites, const Stage *host, int vectors) {
  for (int i = 0; i < sites->count; i++) {
    const Expr *read = sites->items[i].read;
    if (sites->items[i].reader != host) return false;
    for (int d = 0; d < read->count; d++) {
      const Expr *index = read->args[d];
      bool is_in_lanes = false;
      for (int k = 0; k < host->dimensions; k++)
        is_in_lanes |= (vectors >> k & 1) && ir_depends_on(index, host->variables[k]);
      for (int k = 0; k < index->free->count; k++) {
        if (index->free->items[k]->variable->begin) return false;
      }
      if (index->has_read || (is_in_lanes && index != sites->items[0].read->args[d])) return false;
    }
  }
  return true;
}

static bool fits_in_registers(const Plan *plan, SiteFinder *finder, const Stage *stage) {
  const Placement *placement = placement_of(plan, stage);
  Stage *host = placement->compute.stage;
  if (!host || placement->has_store_level || placement->guests.count) return false;
  if (!is_inlined_by_default(stage) || has_updates(host)) return false;
  // A reduction has loops that were shaped for it, and dwarfs a trip through memory.
  if (stage->definitions.items[0]->folds.count) return false;
  int vectors = vector_dimensions(loops_of(plan, host, 0), placement->compute.loop);
  return vectors > 0 && shares_whole_vectors(sites_of(finder, stage), host, vectors) &&
         has_technique(placement->omitted, TECHNIQUE_REGISTERS);
}

static void move_to_registers(const Plan *plan, const Stage *stage) {
  Placement *placement = placement_of(plan, stage);
  Stages *guests = &placement_of(plan, placement->compute.stage)->guests;
  int kept = 0;
  for (int i = 0; i < guests->count; i++) {
    if (guests->items[i] != stage) guests->items[kept++] = guests->items[i];
  }
  guests->count = kept;
  placement->is_inlined = true;
  placement->compute = (Level){0};
  placement->reported |= 1U << TECHNIQUE_REGISTERS;
}

void keep_tiles_in_registers(Plan *plan) {
  SiteFinder finder = {.c = plan->c};
  Stages stages = plan->program->stages;
  int first = 0;
  while (first < stages.count && !placement_of(plan, stages.items[first])->compute.stage) first++;
  // Sites multiply along a chain of inlined stages, which inlining itself will refuse.
  enum { MAX_SITES = 256 };
  for (int i = stages.count - 1; i >= first; i--) {
    Stage *stage = stages.items[i];
    if (sites_of(&finder, stage)->count > MAX_SITES) return;
    if (fits_in_registers(plan, &finder, stage)) move_to_registers(plan, stage);
    pass_sites_on(&finder, stage, is_inlined(plan, stage) && !is_input(stage));
  }
}
