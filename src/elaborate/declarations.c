// Inputs, outputs and params.
#include <math.h>

#include "elaborate/elaborate.h"

void add_requirement(Elaborator *e, Expr *condition, Diagnostic *refusal, Expr *first,
                     Expr *second) {
  Requirement requirement = {condition, refusal, {0}};
  if (first) PUSH(e->c, requirement.findings, first);
  if (second) PUSH(e->c, requirement.findings, second);
  PUSH(e->c, e->program->requirements, requirement);
}

Port *find_output(const Elaborator *e, const char *name) {
  for (int i = 0; i < e->program->outputs.count; i++) {
    if (same_name(e->c, e->program->outputs.items[i]->name, name))
      return e->program->outputs.items[i];
  }
  return NULL;
}

static Port *new_port(Elaborator *e, const Node *node) {
  if (node->items.count > AMBRO_MAX_DIMENSIONS)
    fail(e->c, "limit", node->span, "a buffer has at most %d dimensions", AMBRO_MAX_DIMENSIONS);
  Port *port = NEW(e->c, Port);
  port->declaration = node;
  port->name = node->name;
  port->type = declared_type(e, node->type, false);
  port->dimensions = node->items.count;
  for (int d = 0; d < port->dimensions; d++) port->strides[d] = AMBRO_VARIES;
  return port;
}

static void apply_layout(Elaborator *e, Port *port, int position) {
  for (int d = 0; e->layouts && d < port->dimensions; d++) {
    int32_t extent = e->layouts[position].extent[d];
    port->strides[d] = e->layouts[position].stride[d];
    if (extent != AMBRO_VARIES) port->extents[d] = ir_i32(e->c, extent);
  }
}

static void limit_extent(Elaborator *e, const Port *port, int d, Expr *extent) {
  if (e->layouts) return;
  Diagnostic *refusal = diagnose(e->c, "limit", port->declaration->items.items[d]->span,
                                 "an extent of '%s' is too large", port->name);
  refusal->detail = format(e->c, "it is {0}, and the most is %d", MAX_COORDINATE);
  add_requirement(e, ir_with_int(e->c, OP_LE, extent, MAX_COORDINATE), refusal, extent, NULL);
}

static void declare_input_extent(Elaborator *e, Scope *scope, Port *port, int d) {
  Compiler *c = e->c;
  const Node *node = port->declaration->items.items[d];
  const Value *existing = node->kind == NODE_NAME ? find_name(e, scope, node->name) : NULL;
  bool is_imported = existing && existing->kind == VALUE_DEF && !find_here(e, e->top, node->name);
  bool is_new = node->kind == NODE_NAME && (!existing || is_imported);
  const char *name = is_new ? node->name : format(c, "%s.extent%d", port->name, d);
  Expr *given = ir_variable(c, name, TYPE_I32, range_between(0, MAX_COORDINATE));
  given->variable->is_uniform = true;
  given->variable->is_extent = true;
  port->given_extents[d] = given;
  if (is_new) {
    if (!port->extents[d]) port->extents[d] = given;
    bind_here(e, e->top, node->name, node->span, typed_value(port->extents[d], node->span));
    return;
  }
  Expr *wanted = uniform_value(e, evaluate(e, scope, node), TYPE_I32, "an extent");
  Diagnostic *refusal = diagnose(c, "argument", node->span, "extent %d of '%s' must equal %s", d,
                                 port->name, span_text(c, node->span));
  refusal->detail = "that is {0}, but the buffer has {1}";
  add_requirement(e, ir_binary(c, OP_EQ, wanted, given), refusal, wanted, given);
  if (!port->extents[d])
    port->extents[d] = range_within(wanted->range, 0, MAX_COORDINATE) ? wanted : given;
}

static void declare_input(Elaborator *e, Scope *scope, const Node *node) {
  Compiler *c = e->c;
  Port *port = new_port(e, node);
  if (port->dimensions == 0)
    fail(c, "type", node->span, "an input needs at least one dimension\nuse a 'param' instead");
  apply_layout(e, port, e->program->inputs.count);
  for (int d = 0; d < port->dimensions; d++) declare_input_extent(e, scope, port, d);

  Stage *stage = port->stage = begin_stage(e, port->dimensions, NULL, false, node->span);
  stage->port = port;
  stage->extents = port->extents;
  origin_of(e, stage)->name = port->name;
  stage->table.component_count = 1;
  stage->table.types = NEW(c, Type);
  stage->table.ranges = NEW(c, Range);
  stage->table.types[0] = value_type(port->type);
  stage->table.ranges[0] = type_range(port->type);
  bind_here(e, e->top, node->name, node->span, (Value){VALUE_STAGE, node->span, .stage = stage});
  PUSH(c, e->program->inputs, port);
}

static void declare_output(Elaborator *e, Scope *scope, const Node *node) {
  Compiler *c = e->c;
  Port *port = new_port(e, node);
  for (int d = 0; d < port->dimensions; d++) {
    Expr *extent =
        uniform_value(e, evaluate(e, scope, node->items.items[d]), TYPE_I32, "an extent");
    if (extent->range.hi > MAX_COORDINATE) limit_extent(e, port, d, extent);
    port->extents[d] = ir_with_int(c, OP_MIN, ir_with_int(c, OP_MAX, extent, 0), MAX_COORDINATE);
  }
  PUSH(c, e->program->outputs, port);
}

static Expr *param_constant(Elaborator *e, Scope *scope, const Node *node, Type type) {
  Expr *value = to_type(e, evaluate(e, scope, node), value_type(type), "this");
  if (!is_const(value) || value->range.nan)
    fail(e->c, "type", node->span,
         "a param's default and range must be known numbers\nuse 'require' for other checks");
  return value;
}

static Range declare_param_range(Elaborator *e, Scope *scope, Param *param, const Node *node) {
  Range range = type_range(param->type);
  if (param->type == TYPE_BOOL) fail(e->c, "type", node->span, "a bool has no range\nremove it");
  param->min = param_constant(e, scope, node->left, param->type);
  param->max = param_constant(e, scope, node->right, param->type);
  param->includes_max = node->integer;
  Op order = param->includes_max ? OP_LE : OP_LT;
  range.lo = MAX(range.lo, param->min->range.lo);
  range.hi = MIN(range.hi, param->max->range.hi - (order == OP_LT && !is_float(param->type)));
  if (!ir_binary(e->c, order, param->min, param->max)->bits || range.lo > range.hi)
    fail(e->c, "type", node->span, "this range holds no %s\nput the lower end first",
         type_name(param->type));
  range.nan = false;
  range.negative_zero &= range.lo <= 0 && range.hi >= 0;
  return range;
}

static void declare_param(Elaborator *e, Scope *scope, const Node *node) {
  Compiler *c = e->c;
  Param *param = NEW(c, Param);
  param->name = node->name;
  param->type = declared_type(e, node->type, true);
  Range range = type_range(param->type);
  if (node->right) range = declare_param_range(e, scope, param, node->right);
  if (node->left) {
    param->fallback = param_constant(e, scope, node->left, param->type);
    bool is_left_out = !param->includes_max && param->fallback == param->max;
    if (is_left_out || !range_within(param->fallback->range, range.lo, range.hi))
      fail(c, "type", node->left->span, "the default of '%s' is outside its range", param->name);
  }
  param->variable = ir_variable(c, node->name, value_type(param->type), range);
  param->variable->variable->is_uniform = true;
  bind_here(e, e->top, node->name, node->span, typed_value(param->variable, node->span));
  PUSH(c, e->program->params, param);
}

void declare(Elaborator *e, Scope *scope, const Node *node) {
  if (home_of(scope) != e->top)
    fail(e->c, "syntax", node->span,
         "'%s' must be declared at top level\nmove it out of this block", node->name);
  const Value *existing = find_here(e, e->top, node->name);
  bool is_defined_above = existing && existing->kind == VALUE_STAGE && !existing->stage->port;
  if (find_output(e, node->name) || (existing && !is_defined_above))
    fail(e->c, "name", node->span, "'%s' is already defined\nchoose another name", node->name);
  if (node->kind == NODE_INPUT) declare_input(e, scope, node);
  if (node->kind == NODE_OUTPUT) declare_output(e, scope, node);
  if (node->kind == NODE_PARAM) declare_param(e, scope, node);
}

// Whether all that the stage computes lies inside the output's extents.
static bool can_fill_directly(const Elaborator *e, const Stage *stage, const Port *port) {
  if (origin_of(e, stage)->is_read || stage->stays_at_root || !origin_of(e, stage)->takes_updates)
    return false;
  if (has_updates(stage) && stage->declared != port->type) return false;
  for (int i = 1; i < stage->definitions.count; i++) {
    for (int d = 0; d < stage->dimensions; d++) {
      if (!is_pure_dimension(stage, stage->definitions.items[i], d)) return false;
    }
  }
  return true;
}

static void connect_output(Elaborator *e, Port *port) {
  Span span = port->declaration->span;
  const Value *value = find_here(e, e->top, port->name);
  if (!value || value->kind != VALUE_STAGE)
    fail(e->c, "name", span, "no stage defines the output '%s'\nadd a line '%s(...) = ...'",
         port->name, port->name);
  Stage *stage = value->stage;
  if (stage->dimensions != port->dimensions || stage->table.component_count != 1)
    fail(e->c, "type", stage->span, "the output '%s' holds one number at each point in %s",
         port->name, amount_of(e->c, port->dimensions, "dimension", "dimensions"));
  bool is_direct = can_fill_directly(e, stage, port);
  stage->stays_at_root = origin_of(e, stage)->takes_updates;
  if (!is_direct) {
    stage = new_copy_of(e->c, e->program, stage);
    stage->table.name = format(e->c, "%s.buffer", port->name);
    stage->stays_at_root = true;
    stage->is_copy = true;
    stage->is_boundary = false;
  }
  Expr **stored = &stage->definitions.items[0]->values[0];
  *stored = to_stored(e, typed_value(*stored, stage->span), port->type);
  if (!has_updates(stage)) {
    stage->table.types[0] = (*stored)->type;
    stage->table.ranges[0] = (*stored)->range;
  }
  stage->port = port;
  port->stage = stage;
}

static Expr *region_end(Compiler *c, const Port *port, int d, const char *name, int least) {
  Range range = range_between(least, MAX(0, port->extents[d]->range.hi - 1));
  Expr *end = ir_variable(c, format(c, "%s.%s%d", port->name, name, d), TYPE_I32, range);
  end->variable->is_uniform = true;
  return end;
}

void add_regions(Compiler *c, Program *program, const AmbroLayout *layouts) {
  program->has_regions = true;
  for (int i = 0; i < program->outputs.count; i++) {
    Port *port = program->outputs.items[i];
    for (int d = 0; d < port->dimensions; d++) {
      if (layouts && layouts[program->inputs.count + i].extent[d] != AMBRO_VARIES) continue;
      port->first[d] = region_end(c, port, d, "first", 0);
      port->last[d] = region_end(c, port, d, "last", -1);
    }
  }
}

void connect_outputs(Elaborator *e) {
  Program *program = e->program;
  if (program->outputs.count == 0)
    fail(e->c, "name", NO_SPAN, "the program has no output\ndeclare one: 'output out: u8[w, h]'");
  // A stage that fills two outputs is read by the second.
  for (int i = 0; i < program->outputs.count; i++) {
    const Value *value = find_here(e, e->top, program->outputs.items[i]->name);
    for (int k = 0; value && value->kind == VALUE_STAGE && k < i; k++) {
      const Value *other = find_here(e, e->top, program->outputs.items[k]->name);
      if (other && other->kind == VALUE_STAGE && other->stage == value->stage)
        origin_of(e, value->stage)->is_read = true;
    }
  }
  for (int i = 0; i < program->outputs.count; i++) {
    apply_layout(e, program->outputs.items[i], program->inputs.count + i);
    connect_output(e, program->outputs.items[i]);
  }
}
