#include "plan/algorithms.h"

#include "rewrite/taps.h"

static WindowMethod method_of(ActionKind kind) {
  if (kind == ACTION_SEPARATE) return WINDOW_SEPARATE;
  return kind == ACTION_RUNNING ? WINDOW_RUNNING : WINDOW_LADDER;
}

const Window *window_named(Windows windows, const char *range, ActionKind kind) {
  for (int i = 0; i < windows.count; i++) {
    const Window *w = &windows.items[i];
    if (same_text(variable_name(w->range), range) && suits_window(w, method_of(kind))) return w;
  }
  return NULL;
}

void apply_to_window(Target *t, const Action *action) {
  static const char *const needs[] = {
      [WINDOW_SEPARATE] = "a reduction of integers, or an extreme",
      [WINDOW_RUNNING] = "a sum of integers or an extreme, with no weights and no other range",
      [WINDOW_LADDER] = "an extreme, with no other range",
  };
  Compiler *c = t->c;
  const char *range = action->arguments[0].name;
  WindowMethod method = method_of(action->kind);
  const Window *w = window_named(find_windows(c, t->stage, t->definition), range, action->kind);
  if (!w || t->stage->recurrence)
    fail(
        c, "schedule", t->span,
        "'%s' has no window over '%s' that '%s' applies to\nit must be %s, whose terms are read at "
        "a variable plus or minus that range",
        stage_name(t->stage), range, directives[action->kind].name, needs[method]);
  bool had_ranges = t->definition->ranges.count;
  LoopPlan *loops = loops_of(t->whole, t->stage, t->definition->index);
  if (had_ranges && loops->next)
    fail(c, "schedule", t->span, "this takes an update's ranges away\nput it before specialize");
  rewrite_window(c, t->whole->program, w, method, action->arguments[1].name);
  if (had_ranges) *loops = *default_loops(c, t->stage, t->definition);
}

void share_resampled_rows(Target *t, const Action *action) {
  const Argument *a = action->arguments;
  Taps taps;
  if (!find_taps(t->c, t->stage, dimension_named(t, &a[0]), &taps))
    fail(t->c, "schedule", t->span,
         "'%s' has no taps to share along '%s'\nit must have no updates, and a part that makes "
         "several reads and knows '%s' only by one scaled index",
         stage_name(t->stage), a[0].name, a[0].name);
  share_taps(t->c, t->whole->program, &taps, a[1].name);
}

bool is_only_ordered_range(const LoopPlan *loops, const Loop *loop) {
  for (int i = 0; i < loops->count; i++) {
    const Loop *other = &loops->loops[i];
    if (other != loop && other->range && (other->is_ordered || other->is_inner)) return false;
  }
  return loop->range && loop->is_ordered;
}

// Lowering finds out whether the update is a scan, since that depends on what is inlined.
void vectorize_scan(Target *t, const Action *action) {
  const Argument *a = action->arguments;
  int position = find_position(t, a[0].name, a[0].span);
  if (!is_only_ordered_range(t->plan, loop_at(t->plan, position)))
    fail(t->c, "schedule", t->span,
         "'%s' is not the range of a scan\nit must be an update's only range that runs in order, "
         "and not be split; vectorize takes other loops",
         a[0].name);
  if (a[1].number > MAX_SCAN_WIDTH)
    fail(t->c, "limit", t->span, "a scan takes at most %d points at a time", MAX_SCAN_WIDTH);
  Loop *inner = split_loop(t, position, a[0].name, NULL, a[1].number);
  inner->kind = LOOP_VECTOR;
  inner->span = t->span;
}

// An update that runs forwards along the dimension sees the same of earlier strips, as long as no
// later update has changed them, and it never looks ahead.
PassPlace place_in_pass(Compiler *c, const Stage *stage, const Definition *update, int d) {
  Expr *index = update->site[d];
  if (is_pure_dimension(stage, update, d)) return PASS_ANYWHERE;
  if (update->stops || !update->ranges.count ||
      index != update->ranges.items[update->ranges.count - 1])
    return PASS_NEVER;
  for (int i = 0; i < update->reads.count; i++) {
    const Expr *read = update->reads.items[i].expr;
    if (stage_read_by(read) != stage) continue;
    const Expr *gap = ir_sub(c, read->args[d], index);
    if (!is_const(gap) || gap->bits > 0) return PASS_NEVER;
  }
  return PASS_LAST;
}

void share_pass(Target *t, const Action *action) {
  const Argument *a = action->arguments;
  Stage *stage = t->stage;
  int d = dimension_named(t, &a[1]);
  if (a[0].number < 1 || a[0].number >= reading_definitions(stage))
    fail(t->c, "schedule", a[0].span, "'%s' has %d updates that could share a pass",
         stage_name(stage), reading_definitions(stage) - 1);
  if (a[2].number < 1 || a[2].number > MAX_COORDINATE)
    fail(t->c, "schedule", a[2].span, "a strip's size must be from 1 to 2^30 - 1");
  placement_of(t->whole, stage)->pass =
      (SharedPass){(int)a[0].number + 1, d, (int)a[2].number, t->span};
}

void check_shared_pass(const Plan *plan, const Stage *stage) {
  SharedPass pass = placement_of(plan, stage)->pass;
  for (int k = 1; k < pass.definitions; k++) {
    PassPlace place = place_in_pass(plan->c, stage, stage->definitions.items[k], pass.dimension);
    if (place == PASS_ANYWHERE || (place == PASS_LAST && k == pass.definitions - 1)) continue;
    fail(
        plan->c, "schedule", pass.span,
        "update %d of '%s' cannot share this pass\neach must have '%s' as its own variable, though "
        "the last may instead run forwards along it",
        k - 1, stage_name(stage), variable_name(stage->variables[pass.dimension]));
  }
}
