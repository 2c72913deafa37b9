// The outermost statements: the arguments, the tables, and each stage at root in turn.
#include "lower/lowering.h"

StageState *state_of(Lowering *l, const Stage *stage) {
  StageState *state = map_get(&l->states, stage);
  if (state) return state;
  state = NEW(l->c, StageState);
  map_put(l->c, &l->states, stage, state);
  return state;
}

static bool is_at_root(const Lowering *l, const Stage *stage) {
  return !is_input(stage) && !is_inlined(l->plan, stage) &&
         !placement_of(l->plan, stage)->compute.stage;
}

static void find_last_uses(Lowering *l) {
  for (int i = l->program->stages.count - 1; i >= 0; i--) {
    const Stage *stage = l->program->stages.items[i];
    StageState *state = state_of(l, stage);
    for (int r = 0; r < stage->readers.count; r++) {
      const Stage *reader = stage->readers.items[r];
      int use = is_at_root(l, reader) ? reader->index : state_of(l, reader)->last_use;
      state->last_use = MAX(state->last_use, use);
    }
    if (is_state(stage)) state->last_use = state_of(l, stage->iteration->next)->last_use;
    // What one turn reads from before the loop, the next will too.
    for (int k = 0; k < l->program->iterations.count; k++) {
      const Iteration *iteration = l->program->iterations.items[k];
      if (i <= iteration->state->index && iteration->state->index < state->last_use)
        state->last_use = MAX(state->last_use, iteration->changed->index);
    }
  }
}

void bind_ports(Lowering *l) {
  Stmts *out = &l->body;
  const Program *program = l->program;
  Expr *arguments = add_peek(l->c, out, "arguments", TYPE_I32, l->frame, FRAME_ARGUMENTS);
  Expr **descriptors = read_arguments(l->c, program, arguments, out);
  for (int i = 0; i < program->inputs.count; i++) {
    const Port *port = program->inputs.items[i];
    bind_port(l, port, descriptors[i], out);
    state_of(l, port->stage)->valid = supplied_box(l->c, program, i, arguments, out);
  }
  for (int i = 0; i < program->outputs.count; i++)
    bind_port(l, program->outputs.items[i], descriptors[program->inputs.count + i], out);
}

static void produce_tables(Lowering *l, Stmts *out) {
  for (int i = 0; i < l->tables.count; i++) {
    LookupTable *table = &l->tables.items[i];
    state_of(l, table->stage)->last_use = l->program->stages.count;
    allocate_stage(l, table->stage, &(Storage){table->box, NO_LOOP, .is_kept = false}, out);
    produce_stage(l, table->stage, &table->box, table->box.live, out);
    state_of(l, table->stage)->valid = &table->box;
  }
}

static void produce_root_stages(Lowering *l, Stmts *out) {
  Regions regions = {.c = l->c, .is_guarded = true};
  Stages stages = {0};
  for (int i = l->program->stages.count - 1; i >= 0; i--) {
    if (is_at_root(l, l->program->stages.items[i])) PUSH(l->c, stages, l->program->stages.items[i]);
  }
  assert(stages.items);
  need_outputs(&regions, l->program);
  regions.lowest_index = stages.items[stages.count - 1]->index;
  produce_stages(l, &regions, stages, l->program->stages.count, out);
}

void build_loops(Lowering *l) {
  find_last_uses(l);
  produce_tables(l, &l->body);
  produce_root_stages(l, &l->body);
  l->has_loops = true;
  if (l->options.loops) print_loops(l->c, l->options.loops, l->body);
}
