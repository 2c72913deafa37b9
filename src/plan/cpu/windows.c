// Chooses a method for each reduction over a moving window.
#include <math.h>

#include "plan/algorithms.h"
#include "plan/cpu/planner.h"

// What each method takes for a point, in steps of a plain loop: the length at which it broke even
// on bytes.
enum { SEPARATE_STEPS = 8, DOWN_STEPS = 7, ALONG_STEPS = 12, LADDER_STEPS = 9, BLOCKS_STEPS = 14 };

// A plan must be safe over a param's whole range, and these methods lose little on a short window.
enum { UNKNOWN_LENGTH = 32 };

static double planned_length(Planner *p, const Expr *range) {
  const Expr *length = ir_sub(p->c, range->variable->end, range->variable->begin);
  return fmax(typical_length(p, range), fmin(length->range.hi, UNKNOWN_LENGTH));
}

// Gives ACTION_COUNT to leave it as it is. A new stage has all the points of a box, where a plain
// loop runs only for the share that is read.
static ActionKind method_for(Planner *p, const Choice *choice, const Window *w, double share) {
  const Reduction *r = &w->reduction;
  double length = planned_length(p, w->range);
  double others = 1;
  for (int i = 0; i < r->ranges.count; i++)
    others *= r->ranges.items[i] == w->range ? 1 : planned_length(p, r->ranges.items[i]);
  if (!is_long(choice, w->dimension) && choice->size.is_fixed[w->dimension]) return ACTION_COUNT;
  // Two sums that were written apart change places only for the sake of running.
  if (r->ranges.count > r->loops.count && (length <= ALONG_STEPS || w->dimension != choice->x))
    return ACTION_COUNT;
  if (r->ranges.count > 1)
    return share * length * others > length + others + SEPARATE_STEPS ? ACTION_SEPARATE
                                                                      : ACTION_COUNT;
  if (!suits_window(w, WINDOW_RUNNING)) return ACTION_COUNT;
  bool is_along = w->dimension == choice->x;
  double steps = share * length;
  ActionKind kind = steps > (is_along ? ALONG_STEPS : DOWN_STEPS) ? ACTION_RUNNING : ACTION_COUNT;
  if (suits_window(w, WINDOW_LADDER)) {
    kind = steps > LADDER_STEPS ? ACTION_LADDER : ACTION_COUNT;
    if (!is_along && steps > BLOCKS_STEPS) kind = ACTION_RUNNING;
  }
  return kind != ACTION_COUNT && suits_window(w, WINDOW_SEPARATE) ? ACTION_SEPARATE : kind;
}

// `model` is the stage that this one was made from, whose sizes and axes stand for its own.
typedef struct {
  Planner *p;
  const Stage *model;
  double share;
} Shortener;

static void shorten_in(const Shortener *s, Stage *stage, int k);

static int dimension_like(const Stage *model, const Expr *variable) {
  for (int d = 0; d < model->dimensions; d++) {
    if (same_text(variable_name(model->variables[d]), variable_name(variable))) return d;
  }
  return NO_AXIS;
}

// A border is taken a point at a time, and is as wide as the window. A plain copy does that
// soonest.
static void pad_borders(Planner *p, Stage *rung) {
  const Definition *definition = rung->definitions.items[0];
  if (definition->reads.count == 0) return;
  Stage *source = stage_read_by(definition->reads.items[0].expr);
  if (!source->is_boundary || !takes_helper(p, rung)) return;
  Target t = begin_chain(p, source, 0);
  ACT(&t, ACTION_WRAP, STAGE(rung), helper_name(p, rung, "padded"));
}

// A method that is taken says more than the short loops which it leaves.
static void explain_window(Planner *p, const Stage *stage, const Window *w, ActionKind kind) {
  if (kind == ACTION_COUNT && map_get_tagged(&p->result->reasons, stage, REASON_WINDOW)) return;
  give_reason(p, stage, REASON_WINDOW,
              "has a window over %s, taken as %.0f long, whose best exact method is %s",
              variable_name(w->range), planned_length(p, w->range),
              kind == ACTION_COUNT ? "a plain loop" : directives[kind].name);
}

static bool shorten_one(const Shortener *s, Stage *stage, int k) {
  static const char *const roles[ACTION_COUNT] = {
      [ACTION_SEPARATE] = "terms", [ACTION_RUNNING] = "run", [ACTION_LADDER] = "rung"};
  Planner *p = s->p;
  Windows windows = find_windows(p->c, stage, stage->definitions.items[k]);
  for (int i = 0; i < windows.count; i++) {
    Window w = windows.items[i];
    w.dimension = dimension_like(s->model, w.variable);
    if (w.dimension == NO_AXIS) continue;
    ActionKind kind = method_for(p, choice_of(p, s->model), &w, s->share);
    const char *range = variable_name(w.range);
    if (kind == ACTION_COUNT) explain_window(p, stage, &w, kind);
    if (kind == ACTION_COUNT || window_named(windows, range, kind) != &windows.items[i]) continue;
    if (!takes_helper(p, s->model)) return false;
    explain_window(p, stage, &w, kind);
    int first_added = p->program->all_stages.count;
    Target t = begin_chain(p, stage, k);
    ACT(&t, kind, NAMED(range), helper_name(p, stage, roles[kind]));
    Stage *helper = p->program->all_stages.items[first_added];
    if (kind == ACTION_SEPARATE) shorten_in(&(Shortener){p, s->model, 1}, helper, 0);
    if (kind != ACTION_LADDER) return true;
    if (w.length->range.hi > UNKNOWN_LENGTH) pad_borders(p, helper);
    want_stages_from(p, first_added);
    choice_of(p, stage)->role.is_on_ladder = true;
    return true;
  }
  return false;
}

static void shorten_in(const Shortener *s, Stage *stage, int k) {
  while (shorten_one(s, stage, k)) continue;
}

// How many of each stage's points are read, by the stages' serials.
static double *count_demand(Planner *p) {
  double *demand = NEW_ARRAY(p->c, double, p->program->all_stages.count);
  for (int i = p->program->stages.count - 1; i >= 0; i--) {
    const Stage *stage = p->program->stages.items[i];
    double points = choice_of(p, stage)->size.points;
    double *own = &demand[stage->serial];
    *own = is_inlined_by_default(stage) ? fmin(*own, points) : points;
    for (int k = 0; k < stage->definitions.count; k++) {
      const Definition *definition = stage->definitions.items[k];
      for (int r = 0; r < definition->reads.count; r++) {
        const Expr *read = definition->reads.items[r].expr;
        if (stage_read_by(read) != stage)
          demand[stage_read_by(read)->serial] += *own * typical_repeats(p, read);
      }
    }
  }
  return demand;
}

bool shorten_windows(Planner *p) {
  int count = p->program->all_stages.count;
  const double *demand = count_demand(p);
  // Readers go first, since one may take in what it reads.
  for (int i = count - 1; i >= 0; i--) {
    Stage *stage = p->program->all_stages.items[i];
    if (stage->index < 0 || is_input(stage)) continue;
    Shortener s = {p, stage, demand[i] / choice_of(p, stage)->size.points};
    for (int k = 0; k < stage->definitions.count; k++) {
      const Definition *definition = stage->definitions.items[k];
      if (definition->folds.count || definition->ranges.count) shorten_in(&s, stage, k);
    }
  }
  return p->program->all_stages.count > count;
}
