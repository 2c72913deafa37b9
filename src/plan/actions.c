// What each action does to a plan.
#include "plan/algorithms.h"
#include "rewrite/wrap.h"
#include "support/work.h"

static int position_named(const Target *t, const Argument *argument) {
  return find_position(t, argument->name, argument->span);
}

static Placement *placement_in_hand(const Target *t) {
  return placement_of(t->whole, t->stage);
}

static void split(Target *t, const Action *action) {
  const Argument *a = action->arguments;
  split_loop(t, position_named(t, &a[0]), a[1].name, a[2].name, a[3].number);
}

static void fuse(Target *t, const Action *action) {
  const Argument *a = action->arguments;
  int inner = position_named(t, &a[0]);
  fuse_loops(t, inner, position_named(t, &a[1]), a[2].name);
}

static void tile(Target *t, const Action *action) {
  const Argument *outers = &action->arguments[action->kind == ACTION_TILE ? 0 : 2];
  const Argument *inners = outers + 2;
  const Argument *sizes = inners + 2;
  for (int i = 0; i < 2; i++)
    split_loop(t, position_named(t, &action->arguments[i]), outers[i].name, inners[i].name,
               sizes[i].number);
  int positions[] = {position_named(t, &inners[0]), position_named(t, &inners[1]),
                     position_named(t, &outers[0]), position_named(t, &outers[1])};
  reorder_loops(t, positions, COUNT(positions));
}

static void reorder(Target *t, const Action *action) {
  int positions[MAX_LOOPS];
  for (int i = 0; i < action->count; i++) positions[i] = position_named(t, &action->arguments[i]);
  reorder_loops(t, positions, action->count);
}

static void mark_loop(Target *t, const Action *action) {
  LoopKind kind = action->kind == ACTION_VECTORIZE ? LOOP_VECTOR : LOOP_UNROLLED;
  if (action->kind == ACTION_PARALLEL) kind = LOOP_PARALLEL;
  int position = position_named(t, &action->arguments[0]);
  Loop *loop = loop_at(t->plan, position);
  if (action->count == 2) {
    Loop *inner = split_loop(t, position, loop->name, NULL, action->arguments[1].number);
    loop = kind == LOOP_PARALLEL ? &t->plan->loops[loop->outer] : inner;
  }
  set_loop_kind(t, loop, kind);
}

static Level level_of_action(const Action *action) {
  if (action->count == 0) return (Level){.span = action->span};
  return (Level){action->arguments[0].stage, action->arguments[1].name, action->span};
}

static void compute(Target *t, const Action *action) {
  Placement *placement = placement_in_hand(t);
  placement->compute = level_of_action(action);
  placement->is_inlined = action->kind == ACTION_COMPUTE_INLINE;
  if (t->stage->stays_at_root && (placement->is_inlined || placement->compute.stage))
    fail(t->c, "schedule", t->span, "'%s' is %s, so it is computed at root\nremove this",
         stage_name(t->stage), t->stage->iteration ? "kept between turns" : "an output");
  if (placement->is_inlined && has_updates(t->stage))
    fail(t->c, "schedule", t->span,
         "'%s' has updates, so it cannot be inlined\nuse compute_at or compute_root",
         stage_name(t->stage));
}

static void store(Target *t, const Action *action) {
  placement_in_hand(t)->store = level_of_action(action);
  placement_in_hand(t)->has_store_level = true;
}

static void reorder_storage(Target *t, const Action *action) {
  int *order = placement_in_hand(t)->storage_order;
  unsigned named = 0;
  for (int i = 0; i < action->count; i++) {
    unsigned bit = 1U << dimension_named(t, &action->arguments[i]);
    if (named & bit) fail(t->c, "schedule", action->arguments[i].span, "this is named twice");
    named |= bit;
  }
  for (int place = 0, next = 0; place < t->stage->dimensions; place++) {
    if (named >> order[place] & 1) order[place] = dimension_named(t, &action->arguments[next++]);
  }
}

static void update(Target *t, const Action *action) {
  int64_t k = action->count ? action->arguments[0].number : 0;
  if (k < 0 || k >= t->stage->definitions.count - 1)
    fail(t->c, "schedule", t->span, "'%s' has no update %lld\nit has %d, counted from 0",
         stage_name(t->stage), (long long)k, t->stage->definitions.count - 1);
  t->definition = t->stage->definitions.items[k + 1];
  t->plan = loops_of(t->whole, t->stage, (int)k + 1);
}

static void specialize(Target *t, const Action *action) {
  Expr *condition = action->arguments[0].condition;
  if (t->plan->condition) condition = ir_and(t->c, t->plan->condition, condition);
  // The first that holds is used, so a narrower case goes before the one that it narrows.
  LoopPlan **link = &loops_of(t->whole, t->stage, t->definition->index)->next;
  while (*link && *link != t->plan && (*link)->condition != condition) {
    spend(t->c, 1);
    link = &(*link)->next;
  }
  if (!*link || (*link)->condition != condition) {
    LoopPlan *plan = NEW(t->c, LoopPlan);
    *plan = *t->plan;
    plan->condition = condition;
    plan->next = *link;
    *link = plan;
  }
  t->plan = *link;
}

static void wrap(Target *t, const Action *action) {
  Stage *reader = action->arguments[0].stage;
  Text others = {0};
  for (int i = 0; i < t->stage->readers.count; i++) {
    if (t->stage->readers.items[i] == reader) {
      wrap_stage(t->c, t->whole->program, t->stage, reader)->table.name = action->arguments[1].name;
      return;
    }
    append(t->c, &others, "%s%s", i ? ", " : "", stage_name(t->stage->readers.items[i]));
  }
  fail(t->c, "schedule", t->span, "'%s' does not read '%s' itself\nthose that do: %s",
       stage_name(reader), stage_name(t->stage), others.count ? text_of(&others) : "none");
}

static Technique technique_named(Compiler *c, const Argument *argument) {
  Text all = {0};
  for (int i = 0; i < TECHNIQUE_COUNT; i++) {
    if (same_text(technique_names[i], argument->name)) return (Technique)i;
    append(c, &all, "%s%s", i ? ", " : "", technique_names[i]);
  }
  fail(c, "schedule", argument->span, "'%s' is not a technique\nuse one of %s", argument->name,
       text_of(&all));
}

static void without(Target *t, const Action *action) {
  for (int i = 0; i < action->count; i++)
    placement_in_hand(t)->omitted |= 1U << technique_named(t->c, &action->arguments[i]);
}

const Directive directives[ACTION_COUNT] = {
    [ACTION_SPLIT] = {"split", "v, outer, inner, n", "nnni", 4, 4, split},
    [ACTION_FUSE] = {"fuse", "inner, outer, v", "n", 3, 3, fuse},
    [ACTION_TILE] = {"tile", "x, y, xi, yi, nx, ny", "nnnni", 6, 6, tile},
    [ACTION_TILE_RENAMING] = {"tile", "x, y, xo, yo, xi, yi, nx, ny", "nnnnnni", 8, 8, tile},
    [ACTION_REORDER] = {"reorder", "innermost, ...", "n", 1, MAX_LOOPS, reorder},
    [ACTION_VECTORIZE] = {"vectorize", "v, n", "ni", 1, 2, mark_loop},
    [ACTION_UNROLL] = {"unroll", "v, n", "ni", 1, 2, mark_loop},
    [ACTION_PARALLEL] = {"parallel", "v, n", "ni", 1, 2, mark_loop},
    [ACTION_COMPUTE_ROOT] = {"compute_root", "", "", 0, 0, compute},
    [ACTION_COMPUTE_AT] = {"compute_at", "stage, loop", "sn", 2, 2, compute},
    [ACTION_COMPUTE_INLINE] = {"compute_inline", "", "", 0, 0, compute},
    [ACTION_STORE_ROOT] = {"store_root", "", "", 0, 0, store},
    [ACTION_STORE_AT] = {"store_at", "stage, loop", "sn", 2, 2, store},
    [ACTION_REORDER_STORAGE] = {"reorder_storage", "innermost, ...", "n", 1, MAX_STAGE_DIMENSIONS,
                                reorder_storage},
    [ACTION_UPDATE] = {"update", "k", "i", 0, 1, update},
    [ACTION_SPECIALIZE] = {"specialize", "condition", "c", 1, 1, specialize},
    [ACTION_RFACTOR] = {"rfactor", "range, variable, name", "nnp", 3, 3, factor_definition},
    [ACTION_SEPARATE] = {"separate", "range, name", "np", 2, 2, apply_to_window},
    [ACTION_RUNNING] = {"running", "range, name", "np", 2, 2, apply_to_window},
    [ACTION_LADDER] = {"ladder", "range, name", "np", 2, 2, apply_to_window},
    [ACTION_SHARE_TAPS] = {"share_taps", "v, name", "np", 2, 2, share_resampled_rows},
    [ACTION_SCAN] = {"scan", "range, n", "ni", 2, 2, vectorize_scan},
    [ACTION_SHARE_PASS] = {"share_pass", "updates, v, n", "ini", 3, 3, share_pass},
    [ACTION_WRAP] = {"wrap", "reader, name", "sp", 2, 2, wrap},
    [ACTION_WITHOUT] = {"without", "technique, ...", "n", 1, TECHNIQUE_COUNT, without},
};

// Whether it has no effect on a stage that is inlined.
static bool needs_own_loops(const Target *t, ActionKind kind) {
  switch (kind) {
  case ACTION_COMPUTE_ROOT:
  case ACTION_COMPUTE_AT:
  case ACTION_COMPUTE_INLINE:
  case ACTION_WRAP:
  case ACTION_SHARE_TAPS:
  case ACTION_WITHOUT: return false;
  case ACTION_SEPARATE:
  case ACTION_RUNNING:
  case ACTION_LADDER:
  case ACTION_RFACTOR: return t->definition->index > 0;
  default: return true;
  }
}

void apply_action(Target *t, Action action) {
  Compiler *c = t->c;
  t->span = action.span;
  if (!t->plan && action.kind != ACTION_WRAP)
    fail(c, "schedule", t->span, "'%s' is an input, so it has no loops\nonly 'wrap' applies",
         stage_name(t->stage));
  if (needs_own_loops(t, action.kind)) {
    placement_in_hand(t)->has_loop_actions = true;
    placement_in_hand(t)->loop_directive = t->span;
  }
  directives[action.kind].apply(t, &action);
  extend_plan(t->whole);

  if (!t->chain) {
    t->chain = NEW(c, Chain);
    t->chain->stage = t->stage;
    PUSH(c, t->whole->chains, t->chain);
  }
  size_t bytes = sizeof(Argument) * (size_t)action.count;
  if (bytes) action.arguments = memcpy(allocate(c, bytes), action.arguments, bytes);
  PUSH(c, t->chain->actions, action);
}
