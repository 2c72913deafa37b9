// Checks that each stage is computed and stored where all its readers can reach it.
#include "plan/algorithms.h"

enum { MAX_PLACES_LISTED = 10 };

// The stages that are computed and read this one, directly or through inlined ones.
static void find_computed_readers(const Plan *p, Map *seen, Stages *found, const Stage *stage) {
  for (int i = 0; i < stage->readers.count; i++) {
    Stage *reader = stage->readers.items[i];
    if (!set_add(p->c, seen, reader)) continue;
    if (is_inlined(p, reader)) {
      find_computed_readers(p, seen, found, reader);
    } else {
      PUSH(p->c, *found, reader);
    }
  }
}

// The loop of `host` that the stage is computed within, however deep; else NULL.
static const char *loop_around(const Plan *p, const Stage *stage, const Stage *host) {
  while (stage && placement_of(p, stage)->compute.stage != host)
    stage = placement_of(p, stage)->compute.stage;
  return stage ? placement_of(p, stage)->compute.loop : NULL;
}

static bool reaches(const Plan *p, Map *seen, const Definition *definition, const Stage *host,
                    const Stage *wanted) {
  for (int i = 0; i < definition->reads.count; i++) {
    Stage *stage = stage_read_by(definition->reads.items[i].expr);
    if (stage == wanted) return true;
    if (stage == host || stage->index < wanted->index || !set_add(p->c, seen, stage)) continue;
    if (!is_inlined(p, stage) && !loop_around(p, stage, host)) continue;
    for (int k = 0; k < stage->definitions.count; k++) {
      if (reaches(p, seen, stage->definitions.items[k], host, wanted)) return true;
    }
  }
  return false;
}

static bool definition_needs(const Plan *p, const Stage *host, int k, const Stage *stage) {
  return !has_updates(host) || reaches(p, &(Map){0}, host->definitions.items[k], host, stage);
}

static const char *outside_reader(const Plan *p, const Stage *stage, const Stage *reader,
                                  Level at) {
  return format(p->c,
                "'%s' cannot be computed at loop '%s' of '%s': '%s' reads it outside that loop",
                stage_name(stage), at.loop, stage_name(at.stage), stage_name(reader));
}

static const char *fault_in_definition(const Plan *p, const Stage *stage, Stages readers, Level at,
                                       int k) {
  const Stage *host = at.stage;
  for (const LoopPlan *plan = loops_of(p, host, k); plan; plan = plan->next) {
    int position = position_of(plan, at.loop);
    if (position == NO_LOOP)
      return format(p->c, "%s'%s' needs '%s', but has no loop '%s'%s (%s)",
                    k ? format(p->c, "update %d of ", k - 1) : "", stage_name(host),
                    stage_name(stage), at.loop, plan->condition ? " when specialized" : "",
                    loop_names(p->c, plan));
    for (int i = 0; i < readers.count; i++) {
      const Stage *reader = readers.items[i];
      if (reader == host || !definition_needs(p, host, k, reader)) continue;
      if (position_of(plan, loop_around(p, reader, host)) > position)
        return outside_reader(p, stage, reader, at);
    }
  }
  return NULL;
}

// Why the stage cannot be computed there, or NULL if it can.
static const char *compute_fault(const Plan *p, const Stage *stage, Stages readers, Level at) {
  const Stage *host = at.stage;
  if (host->index <= stage->index || is_input(host))
    return format(p->c, "'%s' does not read '%s', so it cannot compute it", stage_name(host),
                  stage_name(stage));
  if (is_inlined(p, host))
    return format(p->c, "'%s' is inlined, so it has no loops to compute '%s' in", stage_name(host),
                  stage_name(stage));
  for (int i = 0; i < readers.count; i++) {
    if (readers.items[i] != host && !loop_around(p, readers.items[i], host))
      return outside_reader(p, stage, readers.items[i], at);
  }
  for (int k = 0; k < host->definitions.count; k++) {
    const char *fault =
        definition_needs(p, host, k, stage) ? fault_in_definition(p, stage, readers, at, k) : NULL;
    if (fault) return fault;
  }
  return NULL;
}

static const char *legal_places(const Plan *p, const Stage *stage, Stages readers) {
  assert(readers.items);
  Text places = {0};
  int count = 0;
  append(p->c, &places, "it can go at: compute_root()");
  for (Stage *host = readers.items[0]; host; host = placement_of(p, host)->compute.stage) {
    int k = host->definitions.count - 1;
    while (k > 0 && !definition_needs(p, host, k, stage)) k--;
    LoopPlan *plan = loops_of(p, host, k);
    for (int position = plan->depth - 1; position >= 0; position--) {
      Level at = {host, loop_at(plan, position)->name, NO_SPAN};
      if (at.loop[0] == '.' || count == MAX_PLACES_LISTED || compute_fault(p, stage, readers, at))
        continue;
      append(p->c, &places, ", compute_at(%s, %s)", stage_name(host), at.loop);
      count++;
    }
  }
  return text_of(&places);
}

static void check_compute_level(const Plan *p, const Stage *stage) {
  Level at = placement_of(p, stage)->compute;
  if (!at.stage) return;
  Stages readers = {0};
  find_computed_readers(p, &(Map){0}, &readers, stage);
  const char *fault = compute_fault(p, stage, readers, at);
  if (fault) fail(p->c, "schedule", at.span, "%s\n%s", fault, legal_places(p, stage, readers));
}

static _Noreturn void fail_stored_inside(const Plan *p, const Stage *stage) {
  const Placement *placement = placement_of(p, stage);
  Level at = placement->compute;
  fail(p->c, "schedule", placement->store.span,
       "'%s' must be stored at or outside the place where it is computed, which is %s\nuse "
       "store_root(), a loop around that place, or no store_ directive",
       stage_name(stage),
       at.stage ? format(p->c, "loop '%s' of '%s'", at.loop, stage_name(at.stage)) : "the root");
}

// Checks the loops of one host, from where `guest` is computed out to the store level if it is
// here.
static void check_store_in_plan(const Plan *p, const Stage *stage, Level at, LoopPlan *plan) {
  Level store = placement_of(p, stage)->store;
  int first = position_of(plan, at.loop);
  int end = store.stage == at.stage ? position_of(plan, store.loop) : plan->depth;
  if (end == NO_LOOP)
    fail(p->c, "schedule", store.span, "'%s' has no loop '%s' to store '%s' at\n%s",
         stage_name(at.stage), store.loop, stage_name(stage), loop_names(p->c, plan));
  if (end < first) fail_stored_inside(p, stage);
  for (int position = first; position < end; position++) {
    const Loop *loop = loop_at(plan, position);
    if (loop->kind == LOOP_PARALLEL)
      fail(p->c, "schedule", store.span,
           "the parallel loop '%s' of '%s' lies between where '%s' is stored and computed, so its "
           "tasks would race\nuse store_at(%s, %s), or a loop inside it",
           loop->name, stage_name(at.stage), stage_name(stage), stage_name(at.stage), loop->name);
  }
}

static void check_store_level(const Plan *p, const Stage *stage) {
  const Stage *keeper = placement_of(p, stage)->store.stage;
  if (keeper && !loop_around(p, stage, keeper)) fail_stored_inside(p, stage);
  for (const Stage *guest = stage; guest != keeper && placement_of(p, guest)->compute.stage;) {
    Level at = placement_of(p, guest)->compute;
    for (int k = 0; k < at.stage->definitions.count; k++) {
      if (!definition_needs(p, at.stage, k, stage)) continue;
      for (LoopPlan *plan = loops_of(p, at.stage, k); plan; plan = plan->next)
        check_store_in_plan(p, stage, at, plan);
    }
    guest = at.stage;
  }
}

// A reduction was lifted without the schedule's knowing, so it goes back if that is in the way.
static void put_back_lifted_readers(const Plan *p, const Stage *stage) {
  Stages readers = {0};
  find_computed_readers(p, &(Map){0}, &readers, stage);
  for (int i = 0; i < readers.count; i++) {
    if (!readers.items[i]->is_lifted) continue;
    placement_of(p, readers.items[i])->is_inlined = true;
    put_back_lifted_readers(p, readers.items[i]);
  }
}

void check_placements(const Plan *p) {
  const Program *program = p->program;
  for (int i = 0; i < program->stages.count; i++) {
    const Stage *stage = program->stages.items[i];
    if (!is_inlined(p, stage) && placement_of(p, stage)->compute.stage)
      put_back_lifted_readers(p, stage);
  }
  // Readers first, so that every chain of hosts that is followed is known to end.
  for (int i = program->stages.count - 1; i >= 0; i--) {
    Stage *stage = program->stages.items[i];
    Placement *placement = placement_of(p, stage);
    if (placement->is_inlined && placement->loop_directive.source)
      warn(p->c, "schedule", placement->loop_directive,
           "'%s' is inlined, so this has no effect\ngive it compute_root() or compute_at(...)",
           stage_name(stage));
    if (placement->is_inlined) continue;
    check_compute_level(p, stage);
    check_shared_pass(p, stage);
    if (placement->has_store_level) check_store_level(p, stage);
    Stage *host = placement->compute.stage;
    Stage *keeper = placement->has_store_level ? placement->store.stage : NULL;
    if (host) PUSH(p->c, placement_of(p, host)->guests, stage);
    if (keeper && keeper != host) PUSH(p->c, placement_of(p, keeper)->guests, stage);
  }
}
