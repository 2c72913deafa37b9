#include "plan/plan.h"

const char *const technique_names[REPORTED_COUNT] = {
    [TECHNIQUE_UNROLLING] = "unrolled_reductions",
    [TECHNIQUE_TABLES] = "tables",
    [TECHNIQUE_GATHER_PASSES] = "gather_passes",
    [TECHNIQUE_VECTOR_REDUCTIONS] = "vector_reductions",
    [TECHNIQUE_SKIPPING] = "skipping",
    [TECHNIQUE_INTERLEAVING] = "interleaving",
    [TECHNIQUE_COLUMN_TABLES] = "column_tables",
    [TECHNIQUE_REGISTERS] = "registers",
    [SHORTCUT_MULTIPLIED_MEANS] = "multiplied_means",
    [SHORTCUT_PAIRED_PRODUCTS] = "paired_products",
    [SHORTCUT_ROWS_IN_PHASE] = "rows_in_phase",
};

void extend_plan(Plan *plan) {
  Stages stages = plan->program->all_stages;
  while (plan->placements.count < stages.count) {
    const Stage *stage = stages.items[plan->placements.count];
    Placement *placement = NEW(plan->c, Placement);
    placement->is_inlined = is_inlined_by_default(stage);
    placement->loops = NEW_ARRAY(plan->c, LoopPlan *, stage->definitions.count);
    for (int d = 0; d < stage->dimensions; d++) placement->storage_order[d] = d;
    PUSH(plan->c, plan->placements, placement);
  }
}

Plan *new_plan(Compiler *c, Program *program) {
  Plan *plan = NEW(c, Plan);
  *plan = (Plan){.c = c, .program = program};
  extend_plan(plan);
  assert(plan->placements.items);
  return plan;
}

Plan *reference_plan(Compiler *c, Program *program) {
  Plan *plan = new_plan(c, program);
  plan->is_reference = true;
  for (int i = 0; i < program->stages.count; i++) {
    const Stage *stage = program->stages.items[i];
    placement_of(plan, stage)->is_inlined = stage->is_boundary;
    placement_of(plan, stage)->omitted = ~0U;
  }
  return plan;
}

LoopPlan *loops_of(const Plan *plan, const Stage *stage, int definition) {
  LoopPlan **loops = &placement_of(plan, stage)->loops[definition];
  if (!*loops) *loops = default_loops(plan->c, stage, stage->definitions.items[definition]);
  return *loops;
}

Target target_of(Plan *plan, Stage *stage, int definition) {
  Target t = {plan->c, plan, .stage = stage};
  if (is_input(stage)) return t;
  t.definition = stage->definitions.items[definition];
  t.plan = loops_of(plan, stage, definition);
  return t;
}

// A schedule need not know of the stages that copy into outputs.
static void shape_copy(Plan *plan, Stage *stage) {
  enum { LANES = 16, ROWS = 32 };
  if (placement_of(plan, stage)->has_loop_actions || stage->dimensions == 0) return;
  Target t = target_of(plan, stage, 0);
  assert(t.plan);
  if (stage->dimensions > 1) {
    split_loop(&t, 1, loop_at(t.plan, 1)->name, NULL, ROWS);
    set_loop_kind(&t, loop_at(t.plan, 2), LOOP_PARALLEL);
  }
  set_loop_kind(&t, split_loop(&t, 0, loop_at(t.plan, 0)->name, NULL, LANES), LOOP_VECTOR);
}

void finish_plan(Plan *plan) {
  Stages stages = plan->program->stages;
  for (int i = 0; i < stages.count; i++) {
    if (stages.items[i]->is_copy) shape_copy(plan, stages.items[i]);
  }
  check_placements(plan);
}

static const char *argument_text(Compiler *c, const Argument *argument) {
  if (argument->name) return argument->name;
  if (argument->stage) return stage_name(argument->stage);
  if (argument->condition) return ir_text(c, argument->condition);
  return format(c, "%lld", (long long)argument->number);
}

const char *plan_text(const Plan *plan) {
  Compiler *c = plan->c;
  Text text = {0};
  for (int i = 0; i < plan->chains.count; i++) {
    const Chain *chain = plan->chains.items[i];
    append(c, &text, "%s", stage_name(chain->stage));
    for (int k = 0; k < chain->actions.count; k++) {
      const Action *action = &chain->actions.items[k];
      append(c, &text, ".%s(", directives[action->kind].name);
      for (int a = 0; a < action->count; a++)
        append(c, &text, "%s%s", a ? ", " : "", argument_text(c, &action->arguments[a]));
      append(c, &text, ")");
    }
    append(c, &text, "\n");
  }
  return plan->is_reference ? "reference" : text_of(&text);
}
