// Stages that the planner adds: converted copies of inputs, panels of matrices, and partial
// results.
#include <math.h>

#include "plan/cpu/planner.h"
#include "rewrite/factor.h"
#include "rewrite/taps.h"
#include "rewrite/wrap.h"

enum {
  MIN_TAPS_TO_CONVERT = 5,
  MIN_PANEL_LENGTH = 256,
  MIN_STEPS_TO_SPLIT = 1 << 16,
  MAX_PARTIAL_POINTS = 1 << 17,
  MAX_POINTS_FOR_COPIES = 1024,
  MIN_STRIP_ROWS = 64,
  COPIES = 4,
};

Argument helper_name(Planner *p, const Stage *owner, const char *role) {
  return NAMED(unused_stage_name(p->c, p->program, owner, role));
}

static Stage *newest_stage(const Planner *p) {
  return p->program->all_stages.items[p->program->all_stages.count - 1];
}

static Role *newest_role(Planner *p) {
  return &choice_of(p, newest_stage(p))->role;
}

void want_stages_from(Planner *p, int serial) {
  for (int i = serial; i < p->program->all_stages.count; i++)
    choice_of(p, p->program->all_stages.items[i])->role.is_wanted = true;
}

// The most that one helper takes is two stages.
bool takes_helper(Planner *p, const Stage *stage) {
  return p->program->all_stages.count + 2 <= MAX_STAGES && !decide(p, stage, DECISION_HELPERS, 2);
}

static Role *add_wrapper(Planner *p, Stage *source, Stage *reader, const char *role) {
  Target t = begin_chain(p, source, 0);
  ACT(&t, ACTION_WRAP, STAGE(reader), helper_name(p, reader, role));
  return newest_role(p);
}

typedef struct {
  double taps;
  bool gathers;
  bool is_matrix_column; // each read runs along x and down a long range, the same for every row
} Reading;

static Reading how_it_reads(Planner *p, const Stage *reader, const Stage *source) {
  const Choice *choice = choice_of(p, reader);
  Expr *x = axis_variable(reader, choice->x);
  Expr *y = axis_variable(reader, choice->y);
  Reading reading = {.is_matrix_column = x && y && is_long(choice, choice->x)};
  for (int k = 0; k < reading_definitions(reader); k++) {
    const Definition *definition = reader->definitions.items[k];
    for (int i = 0; i < definition->reads.count; i++) {
      const Expr *read = definition->reads.items[i].expr;
      if (stage_read_by(read) != source) continue;
      int columns = 0;
      for (int d = 0; d < read->count; d++) columns += read->args[d] == x;
      reading.taps += typical_repeats(p, read);
      reading.gathers |= is_gather(read, x);
      reading.is_matrix_column &=
          columns == 1 && !uses(read, y) && typical_repeats(p, read) >= MIN_PANEL_LENGTH;
    }
    reading.is_matrix_column &= x && y && is_pure_dimension(reader, definition, choice->x) &&
                                is_pure_dimension(reader, definition, choice->y) &&
                                has_plain_names(loops_of(p->plan, reader, k));
  }
  return reading;
}

static void add_wrappers(Planner *p, Stage *source) {
  Stages readers = {0};
  for (int i = 0; i < source->readers.count; i++) PUSH(p->c, readers, source->readers.items[i]);
  for (int i = 0; i < readers.count; i++) {
    Stage *reader = readers.items[i];
    Choice *choice = choice_of(p, reader);
    Reading reading = how_it_reads(p, reader, source);
    if (reading.gathers || reader->is_boundary || reader->recurrence) continue;
    double reuse = reading.taps * choice->size.points / choice_of(p, source)->size.points;
    bool converts = reuse >= MIN_TAPS_TO_CONVERT && is_integer(source->table.types[0]) &&
                    reads_only_as_f32(p->c, reader, source);
    bool packs = reading.is_matrix_column && !choice->role.has_panel && is_input(source);
    if ((!packs && !converts) || !takes_helper(p, reader)) continue;
    add_wrapper(p, source, reader, packs ? "panel" : "floats")->panel_of = packs ? reader : NULL;
    choice->role.has_panel |= packs;
  }
}

static double steps_over(Planner *p, Exprs ranges) {
  double steps = 1;
  for (int i = 0; i < ranges.count; i++) steps *= typical_length(p, ranges.items[i]);
  return steps;
}

static bool may_split(Planner *p, Stage *stage, const Definition *update) {
  const Choice *choice = choice_of(p, stage);
  const LoopPlan *loops = loops_of(p->plan, stage, update->index);
  for (int i = 0; i < update->ranges.count; i++) {
    if (!loops->loops[i].is_ordered) return false;
  }
  return stage->dimensions + 2 <= MAX_STAGE_DIMENSIONS && has_plain_names(loops) &&
         !(is_long(choice, choice->x) && is_pure_dimension(stage, update, choice->x)) &&
         is_commutative_update(p->c, stage, update);
}

// The long ranges whose steps lie nearest in memory, and furthest.
static void find_ends(Planner *p, const Stage *stage, const Definition *update, Expr **near,
                      Expr **far) {
  double least = 0;
  double most = 0;
  for (int i = 0; i < update->ranges.count; i++) {
    Expr *range = update->ranges.items[i];
    if (typical_length(p, range) < MIN_STRIP_ROWS) continue;
    double cost = access_cost(p, stage, update, range);
    if (!*near || cost < least) *near = range;
    if (!*far || cost >= most) *far = range;
    if (*near == range) least = cost;
    if (*far == range) most = cost;
  }
}

// Neighbours often fall in one bin, and would wait for each other's stores.
static void count_in_copies(Planner *p, const Stage *stage, Stage *strips, const char *range) {
  const char *copy = unused_loop_name(p, strips, "copy", "");
  Target t = begin_chain(p, strips, 1);
  ACT(&t, ACTION_SPLIT, NAMED(range), NAMED(range), NAMED(copy), NUMBER(COPIES));
  ACT(&t, ACTION_RFACTOR, NAMED(copy), NAMED(copy), helper_name(p, stage, "copies"));
  newest_role(p)->is_partial = true;
}

// A long update of a small stage is done in strips, in parallel.
static void split_update(Planner *p, Stage *stage, const Definition *update) {
  double points = choice_of(p, stage)->size.points;
  double steps = steps_over(p, update->ranges);
  if (steps < MIN_STEPS_TO_SPLIT || points > MAX_PARTIAL_POINTS || !may_split(p, stage, update))
    return;
  Expr *near = NULL;
  Expr *far = NULL;
  find_ends(p, stage, update, &near, &far);
  if (!far || !takes_helper(p, stage)) return;
  bool scatters = false;
  for (int d = 0; d < stage->dimensions; d++) scatters |= update->site[d]->has_read;
  int rows = MIN_STRIP_ROWS;
  while (rows * steps / typical_length(p, far) < MAX(MIN_STEPS_TO_SPLIT, 32 * points)) rows *= 2;

  const char *name = far->variable->name;
  const char *strip = unused_loop_name(p, stage, "strip", "");
  const char *rest = unused_loop_name(p, stage, name, "i");
  Target t = begin_chain(p, stage, update->index);
  if (near != far && position_of(t.plan, name) < position_of(t.plan, near->variable->name))
    ACT(&t, ACTION_REORDER, NAMED(near->variable->name), NAMED(name));
  ACT(&t, ACTION_SPLIT, NAMED(name), NAMED(name), NAMED(rest), NUMBER(rows));
  ACT(&t, ACTION_RFACTOR, NAMED(name), NAMED(strip), helper_name(p, stage, "strips"));
  newest_role(p)->is_partial = true;
  if (near != far && scatters && points <= MAX_POINTS_FOR_COPIES)
    count_in_copies(p, stage, newest_stage(p), near->variable->name);
}

// rfactor finds a reduction by the name of a range.
static bool is_named_once(Reductions all, const Expr *range) {
  int namesakes = 0;
  for (int i = 0; i < all.count; i++) {
    for (int k = 0; k < all.items[i].ranges.count; k++)
      namesakes += same_text(all.items[i].ranges.items[k]->variable->name, range->variable->name);
  }
  return namesakes == 1;
}

// A long inline reduction in a small stage becomes one for each row, which run along memory and in
// parallel.
static void split_inline(Planner *p, Stage *stage) {
  double points = choice_of(p, stage)->size.points;
  if (points > MAX_POINTS_FOR_COPIES) return;
  Reductions found = find_regroupable(p->c, stage);
  for (int i = 0; i < found.count; i++) {
    const Reduction *reduction = &found.items[i];
    Expr *rows = slowest_range(p->c, reduction);
    if (!rows) continue;
    double steps = steps_over(p, reduction->ranges);
    if (steps < MIN_STEPS_TO_SPLIT || steps / typical_length(p, rows) < MIN_STRIP_ROWS) continue;
    if (!is_named_once(found, rows) || !takes_helper(p, stage)) continue;
    Target t = begin_chain(p, stage, 0);
    Argument name = NAMED(rows->variable->name);
    int first_added = p->program->all_stages.count;
    ACT(&t, ACTION_RFACTOR, name, name, helper_name(p, stage, "rows"));
    want_stages_from(p, first_added);
    split_inline(p, stage);
    return;
  }
}

static bool has_resampled_read(const Stage *stage, const Expr *y) {
  const Definition *definition = stage->definitions.items[0];
  for (int i = 0; i < definition->reads.count; i++) {
    const Expr *read = definition->reads.items[i].expr;
    for (int d = 0; d < read->count; d++) {
      double step = read->args[d]->has_read ? 0 : index_step(read->args[d], y);
      if (isinf(step) || (step > 0 && step < 1)) return true;
    }
  }
  return false;
}

// It costs a store and a load where the scale is small, and saves nearly all the work where it is
// large, which a plan cannot know.
static void share_resampled_taps(Planner *p, Stage *stage) {
  Expr *y = axis_variable(stage, choice_of(p, stage)->y);
  Taps taps;
  if (!y || !has_resampled_read(stage, y) || !find_taps(p->c, stage, choice_of(p, stage)->y, &taps))
    return;
  if (taps.rows.count * typical_repeats(p, taps.rows.items[0]) < 2 || !takes_helper(p, stage))
    return;
  Target t = begin_chain(p, stage, 0);
  ACT(&t, ACTION_SHARE_TAPS, NAMED(variable_name(y)), helper_name(p, stage, "taps"));
  newest_role(p)->keeps_rows = true;
  newest_role(p)->skips_rows = true;
}

bool add_helper_stages(Planner *p) {
  int count = p->program->all_stages.count;
  Stages stages = {0};
  for (int i = 0; i < p->program->stages.count; i++)
    PUSH(p->c, stages, p->program->stages.items[i]);
  for (int i = 0; i < stages.count; i++) {
    if (is_input(stages.items[i]) || stages.items[i]->is_boundary) add_wrappers(p, stages.items[i]);
  }
  for (int i = 0; i < stages.count; i++) {
    if (!is_input(stages.items[i])) share_resampled_taps(p, stages.items[i]);
  }
  for (int i = 0; i < stages.count; i++) {
    Stage *stage = stages.items[i];
    if (!is_input(stage)) split_inline(p, stage);
    for (int k = 1; k < reading_definitions(stage); k++)
      split_update(p, stage, stage->definitions.items[k]);
  }
  return p->program->all_stages.count > count;
}

bool add_suggested_wrappers(Planner *p) {
  int count = p->program->all_stages.count;
  for (int i = 0; i < p->wrappers.count; i++) {
    Wrapper wrapper = p->wrappers.items[i];
    if (takes_helper(p, wrapper.reader))
      add_wrapper(p, wrapper.source, wrapper.reader, "rows")->keeps_rows = true;
  }
  return p->program->all_stages.count > count;
}
