// The entry points: each runs the compiler's phases in order, and turns an error into a report.
#include "ambrotype.h"

#include <stdlib.h>

#include "elaborate/elaborate.h"
#include "report.h"
#include "rewrite/outputs.h"
#include "rewrite/scatters.h"
#include "rewrite/stops.h"
#include "syntax/lexer.h"
#include "wasm/wasm.h"
#include "wgsl/wgsl.h"

typedef struct {
  Text report, module;
} Answer;

typedef Answer (*Job)(Compiler *c, const AmbroRequest *request);

static bool asks_for(const AmbroRequest *request, const char *word) {
  return request->schedule && request->schedule_length == strlen(word) &&
         memcmp(request->schedule, word, strlen(word)) == 0;
}

static Elaborator *read_program(Compiler *c, const AmbroRequest *request,
                                const AmbroLayout *layouts) {
  const Node *tree = parse(c, new_source(c, NULL, request->source, request->source_length));
  Elaborator *e = elaborate(c, tree, request, layouts);
  if (request->flags & AMBRO_REGION) add_regions(c, e->program, layouts);
  return e;
}

typedef struct {
  const Node *block; // NULL if it is for the compiler to choose
  const char *text;
} WrittenSchedule;

static WrittenSchedule written_schedule(const Elaborator *e, const AmbroRequest *request) {
  if (asks_for(request, "auto") || asks_for(request, "reference")) return (WrittenSchedule){0};
  if (request->schedule) {
    const Source *source =
        new_source(e->c, "the schedule", request->schedule, request->schedule_length);
    return (WrittenSchedule){parse(e->c, source), source->text};
  }
  if (!e->schedule) return (WrittenSchedule){0};
  Span braced = e->schedule->span;
  return (WrittenSchedule){
      e->schedule, span_text(e->c, (Span){braced.source, braced.start + 1, braced.end - 1})};
}

// These come before any schedule, so checking one needs them too.
static void prepare_updates(Compiler *c, Program *program) {
  fold_stopping_updates(c, program);
  confine_scatters(c, program);
  update_outputs_in_place(c, program);
}

static Answer check(Compiler *c, const AmbroRequest *request) {
  Elaborator *e = read_program(c, request, NULL);
  Refusals refusals = {0};
  Text module = encode_module(c, lower_guard(c, e->program, &refusals), request->flags);
  const Node *schedule = written_schedule(e, request).block;
  if (schedule) {
    prepare_updates(c, e->program);
    plan_from_text(e, schedule);
  }
  return (Answer){report_check(c, e->program, refusals, schedule != NULL), module};
}

static CpuPlan make_plan(Elaborator *e, const AmbroRequest *request, const Node *schedule) {
  if (schedule) return (CpuPlan){.plan = plan_from_text(e, schedule)};
  if (asks_for(request, "reference")) return (CpuPlan){.plan = reference_plan(e->c, e->program)};
  return plan_for_cpu(e->c, e->program, request);
}

static const char *describe_graph(const void *subject) {
  const Elaborator *e = subject;
  Text names = {0};
  for (int i = 0; i < e->program->stages.count; i++)
    append(e->c, &names, "%s\n", stage_name(e->program->stages.items[i]));
  return text_of(&names);
}

static const char *describe_plan(const void *plan) {
  return plan_text(plan);
}

static Answer generate(Compiler *c, const AmbroRequest *request) {
  Text loops = {0};
  Explanation explanation = {.passes = request->flags & AMBRO_PASSES ? NEW(c, PassLog) : NULL};
  bool explains = request->flags & AMBRO_EXPLAIN;
  start_passes(explanation.passes);
  Elaborator *e = read_program(c, request, request->layouts);
  prepare_updates(c, e->program);
  end_pass(c, explanation.passes, "elaborate", describe_graph, e);
  WrittenSchedule written = written_schedule(e, request);
  CpuPlan planned = make_plan(e, request, written.block);
  end_pass(c, explanation.passes, "plan", describe_plan, planned.plan);
  LowerOptions options = {request->flags & AMBRO_TRACE, explains ? &loops : NULL,
                          request->flags & AMBRO_NO_POINTS, explanation.passes};
  const Module *kernel = lower_kernel(planned.plan, planned.codes, options);
  Text module = encode_module(c, kernel, request->flags);
  end_pass(c, explanation.passes, "wasm", NULL, NULL);
  if (explains) explanation.schedule = written.block ? written.text : plan_text(planned.plan);
  explanation.loops = text_of(&loops);
  return (Answer){report_kernel(c, &planned, kernel, explains ? &explanation : NULL), module};
}

static Answer generate_wgsl(Compiler *c, const AmbroRequest *request) {
  Program *program = read_program(c, request, request->layouts)->program;
  check_gpu_types(c, program);
  if (!request->layouts) return (Answer){report_gpu(c, NULL, ""), {0}};
  fold_stopping_updates(c, program);
  confine_scatters(c, program);
  GpuProgram lowered = lower_for_gpu(c, program);
  Text planner = encode_module(c, lowered.planner, request->flags);
  return (Answer){report_gpu(c, lowered.plan, text_of(&lowered.members)), planner};
}

static AmbroResult *copy_out(Answer answer) {
  size_t report_length = (size_t)answer.report.count;
  size_t module_length = (size_t)answer.module.count;
  AmbroResult *result = malloc(sizeof(AmbroResult) + report_length + 1 + module_length);
  if (!result) return NULL;
  char *report = memcpy(result + 1, text_of(&answer.report), report_length + 1);
  uint8_t *module = memcpy(report + report_length + 1, text_of(&answer.module), module_length);
  *result = (AmbroResult){report, (uint32_t)report_length, module, (uint32_t)module_length};
  return result;
}

// With a new arena, since the error may be that the first one is full.
static AmbroResult *explain_failure(Compiler *reporter, const Diagnostic *error) {
  if (setjmp(reporter->on_error)) return NULL;
  return copy_out((Answer){report_error(reporter, error), {0}});
}

static AmbroResult *attempt(Compiler *c, Job job, const AmbroRequest *request, const char *lost) {
  if (setjmp(c->on_error)) return NULL;
  if (lost)
    warn(c, "schedule", NO_SPAN,
         "the standard library has no stage '%s', so 'auto' replaces the schedule\n"
         "mend the name, or get the schedule anew from tune or explain",
         lost);
  return copy_out(job(c, request));
}

#ifdef __wasm__
Compiler only_compiler;
#endif

// People keep schedules, and the standard library's insides change between releases. No schedule
// changes a pixel, so the automatic one can stand in for one that names a `lost` stage.
static AmbroResult *run(Job job, const AmbroRequest *request, const char *lost) {
  Compiler own;
  Compiler *c = STATE(&own);
  *c = (Compiler){.error = NULL};
  AmbroResult *result = attempt(c, job, request, lost);
  Arena arena = c->arena;
  const Diagnostic *error = c->error;
  lost = c->lost_stage;
  *c = (Compiler){.error = NULL};
  if (lost) {
    AmbroRequest automatic = *request;
    automatic.schedule = "auto";
    automatic.schedule_length = (uint32_t)strlen(automatic.schedule);
    result = run(job, &automatic, lost);
  } else if (error) {
    result = explain_failure(c, error);
    free_arena(&c->arena);
  }
  free_arena(&arena);
  return result;
}

AmbroResult *ambro_check(const AmbroRequest *request) {
  return run(check, request, NULL);
}

AmbroResult *ambro_generate(const AmbroRequest *request) {
  return run(generate, request, NULL);
}

AmbroResult *ambro_generate_wgsl(const AmbroRequest *request) {
  return run(generate_wgsl, request, NULL);
}

void ambro_free_result(AmbroResult *result) {
  free(result);
}
