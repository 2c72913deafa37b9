// The passes of the WebGPU back end in order, and what it reports.
#include "ir/rewrite.h"
#include "wgsl/gpu.h"

static void refuse_if_wide(Compiler *c, Type type, Span span, const char *name) {
  if (is_wide(type))
    fail(c, "unsupported", span,
         "'%s' uses %s, and WebGPU has no 64-bit types\nuse 32 bits, or the 'wasm' target", name,
         type_name(type));
}

static void check_ports(Compiler *c, Port *const *ports, int count) {
  for (int i = 0; i < count; i++)
    refuse_if_wide(c, ports[i]->type, ports[i]->declaration->span, ports[i]->name);
}

// What is made from params and extents alone may have any type, since the planner works it out.
static void check_definition(Compiler *c, const Stage *stage, const Definition *definition) {
  Exprs roots = expressions_of(c, stage, definition);
  Exprs nodes = nodes_of(c, roots.items, roots.count);
  for (int k = 0; k < stage->table.component_count; k++)
    refuse_if_wide(c, stage->table.types[k], definition->span, stage_name(stage));
  for (int i = 0; i < nodes.count; i++) {
    const Expr *e = nodes.items[i];
    if (!ir_is_uniform(e) || e->has_fold)
      refuse_if_wide(c, e->type, definition->span, stage_name(stage));
  }
}

void check_gpu_types(Compiler *c, const Program *program) {
  check_ports(c, program->inputs.items, program->inputs.count);
  check_ports(c, program->outputs.items, program->outputs.count);
  for (int i = 0; i < program->params.count; i++)
    refuse_if_wide(c, program->params.items[i]->type, NO_SPAN, program->params.items[i]->name);
  for (int i = 0; i < program->stages.count; i++) {
    const Stage *stage = program->stages.items[i];
    for (int k = 0; k < stage->definitions.count; k++)
      check_definition(c, stage, stage->definitions.items[k]);
  }
}

static void make_homes(Gpu *gpu) {
  for (int i = 0; i < gpu->program->stages.count; i++) {
    Stage *stage = gpu->program->stages.items[i];
    Home *home = NEW(gpu->c, Home);
    home->stage = stage;
    map_put(gpu->c, &gpu->homes, stage, home);
  }
}

// The wrapper repeats the dispatches between those that write the state and `changed`.
static void plan_turns(Gpu *gpu, const Iteration *iteration) {
  Compiler *c = gpu->c;
  Home *state = home_of_stage(gpu, iteration->state);
  Home *next = home_of_stage(gpu, iteration->next);
  Home *changed = home_of_stage(gpu, iteration->changed);
  if (!next->origin || !next->boxes) return;
  bind_buffer(gpu, state);
  bind_buffer(gpu, changed);
  Expr *turns = ir_select(c, next->stored.live, iteration->turns, ir_i64(c, 0));
  turns = ir_cast(c, TYPE_I32, turns);
  append(c, &gpu->iterations, "%s{\"state\":%d,\"next\":%d,\"changed\":%d,\"turnsSlot\":%d}",
         gpu->iterations.count ? "," : "", state->index, next->index, changed->index,
         plan_values(gpu, &turns, 1));
}

// Last first, so that a stage whose reads have all been simplified away gets no dispatch.
static void make_dispatches(Gpu *gpu) {
  const Program *program = gpu->program;
  for (int i = 0; i < program->outputs.count; i++)
    bind_buffer(gpu, home_of_stage(gpu, program->outputs.items[i]->stage));
  for (int i = program->stages.count - 1; i >= 0; i--) {
    const Stage *stage = program->stages.items[i];
    Home *home = home_of_stage(gpu, stage);
    gpu->c->subject = format(gpu->c, "'%s'", stage_name(stage));
    if (stage->iteration && stage->iteration->changed == stage) plan_turns(gpu, stage->iteration);
    for (int k = stage->definitions.count - 1; k >= 0 && home->origin && home->boxes; k--) {
      Dispatch *dispatch =
          k > 0 ? dispatch_update(gpu, home, k) : dispatch_first_definition(gpu, home);
      PUSH(gpu->c, gpu->dispatches, dispatch);
    }
  }
}

static void append_buffer(Compiler *c, Text *json, const Home *home) {
  const Stage *stage = home->stage;
  append(c, json, "{\"name\":\"%s\",\"isPort\":%s,\"dimensions\":%d,\"elementBytes\":%d,",
         stage->port ? stage->port->name : stage_name(stage), stage->port ? "true" : "false",
         stage->dimensions, type_bytes(home->element) * stage->table.component_count);
  append(c, json, "\"rowDimension\":%d,\"channelDimension\":%d,\"channels\":%d,",
         home->row_dimension, home->channel_dimension, home->channels);
  append(c, json, "\"boxSlot\":%d,\"placeSlot\":%d}", home->box_slot, home->place_slot);
}

static void append_dispatch(Compiler *c, Text *json, const Dispatch *dispatch) {
  append(c, json, "{\"name\":\"%s\",\"gridSlot\":%d,\"buffers\":[", dispatch->name,
         dispatch->grid_slot);
  for (int i = 0; i < dispatch->buffers.count; i++)
    append(c, json, "%s%d", i ? "," : "", dispatch->buffers.items[i]->index);
  append(c, json, "],\"slots\":[");
  for (int i = 0; i < dispatch->slots.count; i++)
    append(c, json, "%s%d", i ? "," : "", dispatch->slots.items[i]);
  append(c, json, "],\"summary\":");
  append_json_string(c, json, dispatch->summary);
  append(c, json, ",\"wgsl\":");
  append_json_string(c, json, dispatch->wgsl);
  append(c, json, "}");
}

static Text report_members(const Gpu *gpu) {
  Compiler *c = gpu->c;
  Text json = {0};
  append(c, &json, "\"slotCount\":%d,\"buffers\":[", gpu->slot_count);
  for (int i = 0; i < gpu->buffers.count; i++) {
    if (i) append(c, &json, ",");
    append_buffer(c, &json, gpu->buffers.items[i]);
  }
  append(c, &json, "],\"dispatches\":[");
  for (int i = gpu->dispatches.count - 1; i >= 0; i--) {
    append_dispatch(c, &json, gpu->dispatches.items[i]);
    if (i) append(c, &json, ",");
  }
  append(c, &json, "],\"iterations\":[%s]", text_of(&gpu->iterations));
  return json;
}

GpuProgram lower_for_gpu(Compiler *c, Program *program) {
  Gpu gpu = {.c = c, .program = program};
  Chains rewrites = add_gpu_stages(c, program);
  gpu.stage_plan = new_plan(c, program);
  gpu.stage_plan->chains = rewrites;
  gpu.stage_plan->keeps_branches = true;
  make_homes(&gpu);
  plan_boxes(&gpu);
  choose_atomic_updates(&gpu);
  choose_homes(&gpu);
  gpu.codes = inline_stages(gpu.stage_plan);
  make_dispatches(&gpu);
  return (GpuProgram){gpu.stage_plan, finish_planner(&gpu), report_members(&gpu)};
}
