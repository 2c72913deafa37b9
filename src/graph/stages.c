// Making stages, and finding what they read.
#include <math.h>

#include "analysis/narrowing.h"
#include "ir/rewrite.h"

Stage *new_stage(Compiler *c, Program *program, int dimensions, const char *const *variable_names,
                 bool is_boundary) {
  static const char *const usual_names[] = {"x", "y", "c", "d3", "d4", "d5", "d6", "d7"};
  if (program->all_stages.count >= MAX_STAGES)
    fail(c, "limit", NO_SPAN, "the program has over %d stages", MAX_STAGES);
  Stage *stage = NEW(c, Stage);
  stage->serial = program->all_stages.count;
  stage->table = (Table){.stage = stage, .is_as_written = true, .serial = 1 + stage->serial};
  stage->index = -1;
  stage->dimensions = dimensions;
  stage->declared = TYPE_NONE;
  stage->is_boundary = is_boundary;
  stage->variable_reach = -1;
  // The guard refuses a run that would take any other stage further than this.
  Range reach = is_boundary ? type_range(TYPE_I32) : range_between(-MAX_COORDINATE, MAX_COORDINATE);
  for (int d = 0; d < dimensions; d++) {
    const char *name = variable_names ? variable_names[d] : usual_names[d];
    stage->variables[d] = ir_variable(c, name, TYPE_I32, reach);
  }
  PUSH(c, program->all_stages, stage);
  return stage;
}

Definition *add_definition(Compiler *c, Stage *stage, Expr **site, Expr **values) {
  Definition *definition = NEW(c, Definition);
  *definition = (Definition){site, values, ir_bool(c, true), .span = stage->span,
                             .index = stage->definitions.count};
  PUSH(c, stage->definitions, definition);
  return definition;
}

static double count_range_paths(Compiler *c, Map *seen, Expr *e) {
  if (!e->count || !set_add(c, seen, e)) return 0;
  if (e->op == OP_READ)
    return stage_read_by(e)->variable_reach < 0 ? 0 : fmax(1, stage_read_by(e)->range_paths);
  double paths = 0;
  for (int i = 0; i < e->count; i++) paths += count_range_paths(c, seen, e->args[i]);
  return paths;
}

void define_stage(Compiler *c, Stage *stage, Expr **values, int count) {
  stage->table.component_count = count;
  stage->table.types = NEW_ARRAY(c, Type, count);
  stage->table.ranges = NEW_ARRAY(c, Range, count);
  for (int k = 0; k < count; k++) {
    stage->table.types[k] = values[k]->type;
    stage->table.ranges[k] = values[k]->range;
    stage->variable_reach = fmax(stage->variable_reach, variable_reach(c, values[k]));
    stage->range_paths = fmax(stage->range_paths, count_range_paths(c, &(Map){0}, values[k]));
  }
  add_definition(c, stage, stage->variables, values);
}

const char *unused_stage_name(Compiler *c, const Program *program, const Stage *owner,
                              const char *role) {
  const char *name = format(c, "%s.%s", stage_name(owner), role);
  for (int i = 0; i < program->all_stages.count; i++) {
    if (same_text(stage_name(program->all_stages.items[i]), name))
      return unused_stage_name(c, program, owner, format(c, "%s_", role));
  }
  return name;
}

Stage *new_copy_of(Compiler *c, Program *program, Stage *source) {
  const char *names[MAX_STAGE_DIMENSIONS];
  for (int d = 0; d < source->dimensions; d++) names[d] = source->variables[d]->variable->name;
  Stage *copy = new_stage(c, program, source->dimensions, names, source->is_boundary);
  int count = source->table.component_count;
  Expr **values = NEW_ARRAY(c, Expr *, count);
  for (int k = 0; k < count; k++)
    values[k] = ir_read(c, &source->table, k, copy->variables, copy->dimensions);
  copy->span = source->span;
  define_stage(c, copy, values, count);
  return copy;
}

static double reach_of(Compiler *c, Map *seen, Expr *e) {
  if (e->op == OP_VAR) return MAX(-e->range.lo, e->range.hi);
  if (e->op == OP_READ) return stage_read_by(e)->variable_reach;
  double reach = -1;
  if (!e->count || !set_add(c, seen, e)) return reach;
  for (int i = 0; i < e->count; i++) reach = fmax(reach, reach_of(c, seen, e->args[i]));
  return reach;
}

double variable_reach(Compiler *c, Expr *e) {
  return reach_of(c, &(Map){0}, e);
}

Exprs expressions_of(Compiler *c, const Stage *stage, const Definition *definition) {
  Exprs all = {0};
  for (int d = 0; d < stage->dimensions; d++) PUSH(c, all, definition->site[d]);
  for (int k = 0; k < stage->table.component_count; k++) PUSH(c, all, definition->values[k]);
  PUSH(c, all, definition->filter);
  return all;
}

Rewriter instance_at(Compiler *c, const Stage *stage, Expr *const *indices) {
  Rewriter instance = {.c = c};
  for (int d = 0; d < stage->dimensions; d++)
    rewriter_bind(&instance, stage->variables[d], indices[d]);
  return instance;
}

Expr *has_points(Compiler *c, const Definition *definition) {
  Expr *any = ir_bool(c, true);
  for (int i = 0; i < definition->ranges.count; i++) {
    const Variable *range = definition->ranges.items[i]->variable;
    any = ir_and(c, any, ir_lt(c, range->begin, range->end));
  }
  return any;
}

// A read that is made on two paths needs what each of them does, which may be less than their hull.
static void add_read(Compiler *c, Definition *definition, Map *seen, Expr *read, Path *path) {
  if (map_get_tagged(seen, read, path->serial)) return;
  map_put_tagged(c, seen, read, path->serial, read);
  for (int i = 0; i < 2 && path->merged[0]; i++)
    add_read(c, definition, seen, read, path->merged[i]);
  if (!path->merged[0]) PUSH(c, definition->reads, (Use){read, path});
}

void find_reads(Compiler *c, const Stage *stage, Definition *definition) {
  Exprs roots = expressions_of(c, stage, definition);
  Expr *filter = narrowing_filter(c, stage, definition);
  for (int i = 0; i < roots.count - 1 && !is_int_const(filter, true); i++)
    roots.items[i] =
        ir_when(c, WHEN_NARROWS, filter, roots.items[i], ir_number(c, roots.items[i]->type, 0));
  Paths paths = find_paths(c, roots, false);
  Map seen = {0};
  definition->path = paths.root;
  definition->reads.count = 0;
  definition->folds.count = 0;
  for (int i = 0; i < paths.nodes.count; i++) {
    Expr *e = paths.nodes.items[i];
    Path *path = path_of(&paths, e);
    if (path && e->op == OP_READ) add_read(c, definition, &seen, e, path);
    if (path && e->op == OP_FOLD) PUSH(c, definition->folds, (Use){e, path});
  }
}

Table *computed_table(Stage *stage) {
  stage->computed = stage->table;
  stage->computed.is_as_written = false;
  return &stage->computed;
}

Type storage_type(const Stage *stage, int component) {
  if (stage->port) return stage->port->type;
  return narrowest_type(stage->table.types[component], stage->table.ranges[component]);
}
