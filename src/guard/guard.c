// The guard: every check that comes before a run writes anything.
#include "analysis/narrowing.h"
#include "guard/guarding.h"
#include "lower/lowering.h"

void refuse_unless(Guard *g, Expr *condition, const Diagnostic *refusal, Exprs findings) {
  Compiler *c = g->c;
  if (is_int_const(condition, true)) return;
  Stmts *refuse = add_if(c, &g->body, ir_not(c, condition));
  for (int i = 0; i < findings.count; i++)
    add_poke(c, refuse, g->findings, FINDING_BYTES * i, ir_convert(c, TYPE_F64, findings.items[i]));
  PUSH(c, *g->refusals, refusal);
  add_return(c, refuse, ir_i32(c, g->refusals->count));
}

static void check_input_extents(Guard *g, const Port *port) {
  for (int d = 0; d < port->dimensions; d++) {
    // Its range claims what is yet to be checked, so a variable that claims nothing stands in.
    Stmt *let = add_stmt(g->c, &g->body, STMT_LET);
    let->value = ir_convert(g->c, TYPE_U32, port->given_extents[d]);
    let->variable = ir_variable(g->c, "extent", TYPE_U32, type_range(TYPE_U32));
    refuse_unless(g, ir_with_int(g->c, OP_LE, let->variable, MAX_COORDINATE),
                  diagnose(g->c, "limit", NO_SPAN, "an extent of '%s' is over %d", port->name,
                           MAX_COORDINATE),
                  (Exprs){0});
  }
}

static bool is_pointwise(const Stage *reader, const Expr *read) {
  for (int d = 0; d < read->count; d++) {
    if (d >= reader->dimensions || read->args[d] != reader->variables[d]) return false;
  }
  return true;
}

// The read that most likely leaves the input: the first that is not at the reader's own point.
static Span suspect_read_of(const Guard *g, const Stage *input) {
  if (input->readers.count != 1) return input->span;
  const Stage *reader = input->readers.items[0];
  const Expr *suspect = NULL;
  for (int k = 0; k < reader->definitions.count; k++) {
    const Definition *definition = reader->definitions.items[k];
    for (int i = 0; i < definition->reads.count; i++) {
      const Expr *read = definition->reads.items[i].expr;
      if (stage_read_by(read) == input && (!suspect || is_pointwise(reader, suspect)))
        suspect = read;
    }
  }
  const Span *span = suspect ? map_get(&g->program->read_spans, suspect) : NULL;
  return span ? *span : input->span;
}

// Refuses the run unless the box lies between `least` and each of `most`.
static void check_box(Guard *g, const Stage *stage, const Box *box, Expr *least, Expr *const *most,
                      Diagnostic *refusal) {
  Compiler *c = g->c;
  Expr *fits = ir_bool(c, true);
  Exprs findings = {0};
  Text needed = {0};
  Text supplied = {0};
  for (int d = 0; d < stage->dimensions; d++) {
    fits = ir_and(c, fits, ir_and(c, ir_le(c, least, box->lo[d]), ir_le(c, box->hi[d], most[d])));
    append(c, &needed, "%s{%d}..={%d}", d ? ", " : "", 3 * d, 3 * d + 1);
    append(c, &supplied, "%s0..={%d}", d ? ", " : "", 3 * d + 2);
    PUSH(c, findings, box->lo[d]);
    PUSH(c, findings, box->hi[d]);
    PUSH(c, findings, most[d]);
  }
  refusal->detail = format(c, "the region needed is [%s]", text_of(&needed));
  if (stage->extents)
    refusal->detail =
        format(c, "%s, but the region supplied is [%s]", refusal->detail, text_of(&supplied));
  refuse_unless(g, ir_or(c, ir_not(c, box->live), fits), refusal, findings);
}

static void check_extents(Guard *g, const Stage *stage, const Box *box) {
  Compiler *c = g->c;
  Expr *last[MAX_STAGE_DIMENSIONS];
  for (int d = 0; d < stage->dimensions; d++)
    last[d] = ir_plus(c, ir_widen(c, stage->extents[d]), -1);
  check_box(g, stage, box, ir_i64(c, 0), last,
            diagnose(c, "bounds", suspect_read_of(g, stage),
                     "'%s' is read outside its extents\nclamp the index, or read it through a "
                     "boundary condition such as repeat_edge(%s)",
                     stage_name(stage), stage_name(stage)));
}

static void check_coordinates(Guard *g, const Stage *stage, const Box *box) {
  Compiler *c = g->c;
  Expr *most[MAX_STAGE_DIMENSIONS];
  for (int d = 0; d < stage->dimensions; d++) most[d] = ir_i64(c, MAX_COORDINATE);
  // One message serves all stages, because finding a line takes time in a long program.
  check_box(g, stage, box, ir_i64(c, -MAX_COORDINATE), most,
            diagnose(c, "bounds", NO_SPAN,
                     "'%s' is needed at coordinates of 2^30 or more\nclamp its indices",
                     stage_name(stage)));
}

static void check_source(Guard *g, const Stage *boundary, const Box *box) {
  Compiler *c = g->c;
  refuse_unless(g, ir_or(c, ir_not(c, box->live), boundary->has_source),
                diagnose(c, "bounds", boundary->span,
                         "'%s' is read, but has an extent of 0 and so nothing to repeat\nonly "
                         "constant_exterior can be read over an empty image",
                         stage_name(boundary)),
                (Exprs){0});
}

// In the dimensions that it was given no extents for.
static void check_state(Guard *g, const Stage *stage, const Box *need) {
  Compiler *c = g->c;
  const Iteration *iteration = stage->iteration;
  for (int d = iteration->bounded; d < stage->dimensions; d++) {
    Interval read = {need->lo[d], need->hi[d], NULL};
    Expr *fits = lies_between(c, read, iteration->lo[d], iteration->hi[d]);
    refuse_unless(g, ir_or(c, ir_not(c, need->live), fits),
                  diagnose(c, "bounds", stage->span,
                           "each turn reads further along dimension %d of the state\ngive "
                           "'iterate' that extent too",
                           d),
                  (Exprs){0});
  }
}

static void check_bounded(Guard *g, Intervals *intervals, const Stage *stage, Expr *const *site,
                          const Path *path, Span span) {
  const Narrowed *narrowed = narrow_by(intervals, path);
  if (is_int_const(narrowed->live, false)) return;
  for (int d = 0; d < stage->dimensions && !stage->is_boundary; d++) {
    Interval index = interval_of(narrowed->intervals, site[d]);
    narrow_index(narrowed, site[d], &index);
    if (ir_is_uniform(site[d]) || !site[d]->has_read) continue;
    if (index.lo->range.hi <= INT32_MIN || index.hi->range.lo >= INT32_MAX)
      fail(g->c, "bounds", span,
           "index %d of '%s' could be any i32\nbound it with clamp, %% or &, or use a boundary "
           "condition",
           d, stage_name(stage));
  }
}

static void check_definition(Regions *regions, Intervals *intervals, const Stage *stage,
                             const Definition *definition, const Box *box) {
  Guard *g = regions->context;
  check_bounded(g, intervals, stage, definition->site, definition->path, definition->span);
  for (int i = 0; i < definition->reads.count; i++) {
    const Expr *read = definition->reads.items[i].expr;
    const Span *span = map_get(&g->program->read_spans, read);
    check_bounded(g, intervals, stage_read_by(read), read->args, definition->reads.items[i].path,
                  span ? *span : definition->span);
  }
  count_work(g, stage, definition, box);
}

// The caller has made each input's box empty, so one that is not needed stays so.
static void report_needs(Guard *g, const Regions *regions) {
  Compiler *c = g->c;
  for (int i = 0; i < g->program->inputs.count; i++) {
    const Stage *stage = g->program->inputs.items[i]->stage;
    const Box *need = need_of(regions, stage);
    if (!need) continue;
    Stmts *out = add_if(c, &g->body, need->live);
    for (int d = 0; d < stage->dimensions; d++) {
      int offset = box_offset(g->program, i, d);
      add_poke(c, out, g->arguments, offset, ir_narrow(c, need->lo[d]));
      add_poke(c, out, g->arguments, offset + BOX_LAST, ir_narrow(c, need->hi[d]));
    }
  }
}

static void check_regions(Guard *g) {
  Regions regions = {.c = g->c, .on_definition = check_definition, .context = g};
  need_outputs(&regions, g->program);
  for (int i = g->program->stages.count - 1; i >= 0; i--) {
    const Stage *stage = g->program->stages.items[i];
    Box *need = need_of(&regions, stage);
    if (!need) continue;
    name_ends(g->c, need, stage->dimensions, &g->body);
    if (stage->extents) {
      check_extents(g, stage, need);
      continue;
    }
    if (stage->has_source) check_source(g, stage, need);
    if (holds_state(stage)) check_state(g, stage, need);
    Box *boxes = definition_boxes(&regions, stage, need);
    if (!stage->is_boundary) check_coordinates(g, stage, &boxes[stage->definitions.count]);
    need_producers(&regions, stage, boxes);
    check_sums(g, stage, boxes);
  }
  if (g->program->has_regions) report_needs(g, &regions);
}

Module *lower_guard(Compiler *c, const Program *program, Refusals *refusals) {
  Expr *arguments = ir_variable(c, "arguments", TYPE_I32, type_range(TYPE_I32));
  Expr *findings = ir_variable(c, "findings", TYPE_I32, type_range(TYPE_I32));
  Guard g = {c, program, refusals, arguments, findings, .work = ir_float(c, TYPE_F64, 0)};
  Expr **descriptors = read_arguments(c, program, arguments, &g.body);
  for (int i = 0; i < program->inputs.count; i++) check_input_extents(&g, program->inputs.items[i]);
  for (int i = 0; i < program->requirements.count; i++) {
    Requirement requirement = program->requirements.items[i];
    check_uniform_sums(&g, requirement.condition);
    refuse_unless(&g, requirement.condition, requirement.refusal, requirement.findings);
  }
  for (int i = 0; i < program->outputs.count; i++) {
    const Port *port = program->outputs.items[i];
    Expr *shape = add_peek(c, &g.body, "shape", TYPE_I32, descriptors[program->inputs.count + i],
                           DESCRIPTOR_DIMENSIONS);
    for (int d = 0; d < port->dimensions; d++) {
      check_uniform_sums(&g, port->extents[d]);
      add_poke(c, &g.body, shape, d * DIMENSION_BYTES + DIMENSION_EXTENT, port->extents[d]);
    }
  }
  check_regions(&g);
  add_poke(c, &g.body, findings, 0, g.work);
  add_return(c, &g.body, ir_i32(c, 0));
  bound_own_work(&g);

  Module *module = NEW(c, Module);
  Export prepare = {"prepare", {0}, true, g.body};
  PUSH(c, prepare.parameters, arguments);
  PUSH(c, prepare.parameters, findings);
  PUSH(c, module->exports, prepare);
  return module;
}
