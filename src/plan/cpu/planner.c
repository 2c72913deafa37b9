// The planner's steps, in order, and the decisions that they make.
#include "plan/cpu/planner.h"

const char *const decision_names[DECISION_COUNT] = {
    [DECISION_BLOCK] = "block",
    [DECISION_PLACE] = "place",
    [DECISION_TILE] = "tile",
    [DECISION_STRIP] = "strip",
    [DECISION_AXIS] = "axis",
    [DECISION_HELPERS] = "helpers",
    [DECISION_TECHNIQUES] = "techniques",
};

Choice *choice_of(Planner *p, const Stage *stage) {
  if (!map_get(&p->choices, stage)) map_put(p->c, &p->choices, stage, NEW(p->c, Choice));
  return map_get(&p->choices, stage);
}

int decide(Planner *p, const Stage *stage, DecisionKind kind, int candidates) {
  if (candidates < 2) return 0;
  if (!map_get_tagged(&p->decided, stage, (int)kind)) {
    map_put_tagged(p->c, &p->decided, stage, (int)kind, p);
    PUSH(p->c, p->result->decisions, (Decision){stage, kind, candidates, 0});
  }
  for (int i = 0; i < p->tweak_count; i++) {
    AmbroTweak tweak = p->tweaks[i];
    if (tweak.stage == (uint32_t)stage->serial && tweak.kind == kind)
      return (int)(tweak.rank % (uint32_t)candidates);
  }
  return 0;
}

void give_reason(Planner *p, const Stage *stage, ReasonKind kind, const char *pattern, ...) {
  if (!p->explains) return;
  va_list arguments;
  va_start(arguments, pattern);
  char *words = (char *)format_list(p->c, pattern, arguments);
  va_end(arguments);
  map_put_tagged(p->c, &p->result->reasons, stage, (int)kind, words);
}

void order_by_cost(const double *costs, int count, int *order) {
  for (int i = 0; i < count; i++) {
    int at = i;
    for (; at > 0 && costs[order[at - 1]] > costs[i]; at--) order[at] = order[at - 1];
    order[at] = i;
  }
}

Target begin_chain(Planner *p, Stage *stage, int definition) {
  Target t = target_of(p->plan, stage, 0);
  if (definition > 0) ACT(&t, ACTION_UPDATE, NUMBER(definition - 1));
  return t;
}

// What splitting makes does not count, so that all of a stage's definitions get the same names.
static bool has_loop_named(const Planner *p, const Stage *stage, const char *name) {
  for (int k = 0; k < stage->definitions.count; k++) {
    const LoopPlan *plan = loops_of(p->plan, stage, k);
    for (int i = 0; i < plan->count; i++) {
      const Loop *loop = &plan->loops[i];
      if ((loop->range || loop->dimension != NO_LOOP) && same_text(loop->name, name)) return true;
    }
  }
  return false;
}

const char *unused_loop_name(Planner *p, const Stage *stage, const char *stem, const char *suffix) {
  const char *name = format(p->c, "%s%s", stem, suffix);
  while (has_loop_named(p, stage, name)) name = format(p->c, "%s_", name);
  return name;
}

bool has_plain_names(const LoopPlan *loops) {
  for (int position = 0; position < loops->depth; position++) {
    if (position_of(loops, loops->loops[loops->order[position]].name) != position) return false;
  }
  return true;
}

// Each nearly always pays, so only timing drops one.
static void choose_techniques(Planner *p) {
  for (int i = 0; i < p->program->stages.count; i++) {
    Stage *stage = p->program->stages.items[i];
    // The last is for placements that this planner never makes.
    int rank = is_computed(p, stage) ? decide(p, stage, DECISION_TECHNIQUES, TECHNIQUE_COUNT) : 0;
    if (rank == 0) continue;
    Target t = begin_chain(p, stage, 0);
    ACT(&t, ACTION_WITHOUT, NAMED(technique_names[rank - 1]));
  }
}

// A stage with no loops of its own counts for as much as its dearest reader.
static void weigh_decisions(Planner *p) {
  for (int i = p->program->stages.count - 1; i >= 0; i--) {
    const Stage *stage = p->program->stages.items[i];
    Choice *choice = choice_of(p, stage);
    for (int k = 0; k < stage->readers.count && !is_computed(p, stage); k++)
      choice->cycles = MAX(choice->cycles, choice_of(p, stage->readers.items[k])->cycles);
  }
  for (int i = 0; i < p->result->decisions.count; i++) {
    Decision *decision = &p->result->decisions.items[i];
    decision->cycles = choice_of(p, decision->stage)->cycles;
  }
}

static void look_at_stages(Planner *p) {
  survey_stages(p);
  assign_axes(p);
}

CpuPlan plan_for_cpu(Compiler *c, Program *program, const AmbroRequest *request) {
  CpuPlan result = {.plan = new_plan(c, program)};
  Planner p = {c,
               program,
               result.plan,
               &result,
               request->tweaks,
               (int)request->tweak_count,
               request->flags & AMBRO_EXPLAIN,
               .typical = {.c = c}};
  look_at_stages(&p);
  if (shorten_windows(&p)) look_at_stages(&p);
  if (add_helper_stages(&p)) look_at_stages(&p);
  place_stages(&p);
  if (add_suggested_wrappers(&p)) {
    look_at_stages(&p);
    place_stages(&p);
  }
  choose_techniques(&p);
  result.codes = inline_stages(result.plan); // loops suit the code that a stage ends up with
  choose_blocks(&p);
  shape_loops(&p);
  weigh_decisions(&p);
  finish_plan(result.plan);
  return result;
}
