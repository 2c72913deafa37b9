// The stages that are computed at one place: the root, or the top of some loop's body.
#include "ir/affine.h"
#include "lower/lowering.h"

typedef struct {
  Stage *stage;
  const Box *need;
  Box *boxes; // for each definition
  Storage storage;
  Expr *has_work;
} Production;

typedef ARRAY(Production) Productions;

Expr *extent_of(Compiler *c, const Box *box, int d) {
  return ir_plus(c, ir_sub(c, box->hi[d], box->lo[d]), 1);
}

// Formatting is slow, and only an explanation shows the name.
static const char *end_name(const Lowering *l, const Stage *stage, int d, const char *end) {
  if (!l->options.loops) return end;
  return format(l->c, "%s.%s.%s", stage_name(stage), stage->variables[d]->variable->name, end);
}

// For a box that is stored. Naming the extent rather than the far end keeps what is known of the
// distance between them.
static void name_box(Lowering *l, const Stage *stage, Box *box, Stmts *out) {
  Compiler *c = l->c;
  for (int d = 0; d < stage->dimensions; d++) {
    Expr *extent = extent_of(c, box, d);
    if (box->lo[d]->depth > SHALLOW_DEPTH)
      box->lo[d] =
          add_let(c, out, end_name(l, stage, d, "min"), box->lo[d], stage->variables[d]->range);
    if (extent->depth > SHALLOW_DEPTH) {
      Range range = range_between(1, MAX(1, MIN(tight_upper_bound(extent), 0x1p32)));
      extent = add_let(c, out, end_name(l, stage, d, "extent"), ir_with_int(c, OP_MAX, extent, 1),
                       range);
    }
    box->hi[d] = ir_plus(c, ir_add(c, box->lo[d], extent), -1);
  }
  box->live = add_let_if_deep(c, out, "needed", box->live, type_range(TYPE_BOOL));
}

static Production plan_production(Lowering *l, Regions *regions, Stage *stage, Box *need,
                                  Stmts *out) {
  int count = stage->definitions.count;
  name_box(l, stage, need, out);
  Production production = {stage, need, NULL, {.ring_dimension = NO_LOOP}, need->live};
  production.boxes = definition_boxes(regions, stage, need);
  for (int k = 0; k <= count && has_updates(stage); k++)
    name_box(l, stage, &production.boxes[k], out);
  production.storage.box = production.storage.held = production.boxes[count];

  Box part = production.boxes[count];
  state_of(l, stage)->resumes = ir_bool(l->c, false);
  int sliding = slide_window(l, stage, &part, &production.has_work, &production.storage, out);
  for (int k = 0; k < count && sliding != NO_LOOP; k++) {
    production.boxes[k].lo[sliding] = part.lo[sliding];
    production.boxes[k].hi[sliding] = part.hi[sliding];
  }
  return production;
}

// Produces them in turn from the end of the list, and stops after `last` if that is not NULL.
static void produce_up_to(Lowering *l, Productions *left, const Stage *last, Stmts *out) {
  while (left->count) {
    Production *production = &left->items[--left->count];
    Stage *stage = production->stage;
    if (!stage->port && !is_next_state(stage)) allocate_stage(l, stage, &production->storage, out);
    trace_box(l, stage, &production->storage.held, out);
    produce_stage(l, stage, production->boxes, production->has_work, out);
    state_of(l, stage)->valid = production->need;
    if (stage == last) return;
    if (!is_state(stage)) continue;
    Turns turns = begin_turns(l, stage->iteration, production->has_work, out);
    produce_up_to(l, left, stage->iteration->next, &turns.loop->body);
    for (int i = 0; i < left->count; i++) {
      if (left->items[i].stage->index <= stage->iteration->changed->index)
        left->items[i].has_work = ir_and(l->c, left->items[i].has_work, turns.is_tested);
    }
    produce_up_to(l, left, stage->iteration->changed, &turns.loop->body);
    end_turns(l, &turns, out);
  }
}

static bool leads_to(Compiler *c, Map *seen, Stage *stage, const Stage *reader) {
  if (stage->index >= reader->index || !set_add(c, seen, stage)) return stage == reader;
  for (int i = 0; i < stage->readers.count; i++) {
    if (leads_to(c, seen, stage->readers.items[i], reader)) return true;
  }
  return false;
}

// A recurrence that carries on from a slice reads that slice's terms again. If some of them are
// computed here, outside its own level, only the slices that are needed here have them.
static void limit_recurrence(Lowering *l, const Stage *stage, const Box *need, Stages here,
                             Stmts *out) {
  Map seen = {0};
  bool reads_here = false;
  for (int i = 0; i < here.count; i++) reads_here |= leads_to(l->c, &seen, here.items[i], stage);
  if (!reads_here) return;
  Expr *first = need->lo[stage->recurrence->dimension];
  state_of(l, stage)->earliest = add_let_if_deep(l->c, out, "earliest", first, first->range);
}

// `stages` are listed readers first, and all come before `end_index`.
void produce_stages(Lowering *l, Regions *regions, Stages stages, int end_index, Stmts *out) {
  Productions productions = {0};
  for (int i = end_index - 1, next = 0; next < stages.count; i--) {
    Stage *stage = l->program->stages.items[i];
    bool is_here = stage == stages.items[next];
    Box *need = need_of(regions, stage);
    next += is_here;
    if (!need || is_input(stage)) continue;
    if (is_here) {
      Production production = plan_production(l, regions, stage, need, out);
      PUSH(l->c, productions, production);
      need_producers(regions, stage, production.boxes);
    } else if (!state_of(l, stage)->buffers) {
      if (depth_of_box(need, stage->dimensions) > 8 * SHALLOW_DEPTH) name_box(l, stage, need, out);
      if (stage->recurrence && l->loop_depth) limit_recurrence(l, stage, need, stages, out);
      need_producers(regions, stage, definition_boxes(regions, stage, need));
    }
  }
  produce_up_to(l, &productions, NULL, out);
}
