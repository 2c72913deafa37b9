// Stages' first definitions and their updates.
#include "analysis/narrowing.h"
#include "elaborate/elaborate.h"
#include "ir/rewrite.h"

Stage *begin_stage(Elaborator *e, int dimensions, const char *const *names, bool is_boundary,
                   Span span) {
  if (e->on_directive)
    fail(e->c, "syntax", span, "this cannot stand in a schedule\nmove it above the block");
  StageOrigin *origin = NEW(e->c, StageOrigin);
  origin->home = e->expansion;
  Stage *stage = new_stage(e->c, e->program, dimensions, names, is_boundary);
  map_put(e->c, &e->origins, stage, origin);
  stage->span = span;
  return stage;
}

Stage *begin_unnamed_stage(Elaborator *e, const char *maker, int dimensions, bool is_boundary,
                           Span span) {
  Stage *stage = begin_stage(e, dimensions, NULL, is_boundary, span);
  origin_of(e, stage)->home = NEW(e->c, Expansion);
  origin_of(e, stage)->home->def_name = maker;
  return stage;
}

static bool owns_variable(const Stage *stage, const Definition *definition, const Expr *variable) {
  bool owns = variable->variable->is_uniform;
  for (int d = 0; d < stage->dimensions; d++) owns |= stage->variables[d] == variable;
  for (int i = 0; i < definition->ranges.count; i++)
    owns |= definition->ranges.items[i] == variable;
  return owns;
}

static void check_captures(Elaborator *e, const Stage *stage, const Definition *definition) {
  Exprs roots = expressions_of(e->c, stage, definition);
  for (int i = 0; i < roots.count; i++) {
    const VarSet *used = roots.items[i]->free;
    for (int k = 0; k < used->count; k++) {
      if (!owns_variable(stage, definition, used->items[k]))
        fail(e->c, "name", definition->span,
             "a stage cannot capture '%s', a variable of another stage or range\npass it as one "
             "more index",
             used->items[k]->variable->name);
    }
  }
}

static Value evaluate_inside(Elaborator *e, Stage *stage, Scope *scope, const Node *node) {
  Stage *outer = e->being_defined;
  e->being_defined = stage;
  Value value = evaluate(e, scope, node);
  e->being_defined = outer;
  return value;
}

static void bind_variable(Elaborator *e, Scope *scope, const Stage *stage, int d, Span span) {
  Expr *variable = stage->variables[d];
  bind_here(e, scope, variable->variable->name, span, typed_value(variable, span));
}

static Type type_of_stores(Elaborator *e, Scope *home, const char *name, const Node *node) {
  Type declared = node->type ? declared_type(e, node->type, false) : TYPE_NONE;
  const Port *output = home == e->top ? find_output(e, name) : NULL;
  if (output && node->type && declared != output->type)
    fail(e->c, "type", node->type->span, "the output '%s' is declared as %s\nremove this type",
         name, type_name(output->type));
  return output ? output->type : declared;
}

static void define_first(Elaborator *e, Scope *scope, const char *name, const Node *node) {
  Compiler *c = e->c;
  const Node *call = node->left;
  const char *names[MAX_STAGE_DIMENSIONS];
  if (call->items.count > MAX_STAGE_DIMENSIONS)
    fail(c, "limit", call->span, "a stage has at most %d dimensions", MAX_STAGE_DIMENSIONS);
  bool is_plain = same_text(node->name, "=") && !node->domain;
  for (int d = 0; d < call->items.count; d++) {
    is_plain &= call->items.items[d]->kind == NODE_NAME;
    names[d] = call->items.items[d]->name;
  }
  if (!is_plain)
    fail(c, "name", call->span,
         "this updates '%s', which has no first definition here\nbegin with one, as in '%s(x) = 0'",
         name, name);

  Stage *stage = begin_stage(e, call->items.count, names, false, call->span);
  origin_of(e, stage)->name = name;
  origin_of(e, stage)->takes_updates = true;
  stage->declared = type_of_stores(e, home_of(scope), name, node);
  Scope *inner = new_scope(e, scope);
  for (int d = 0; d < stage->dimensions; d++)
    bind_variable(e, inner, stage, d, call->items.items[d]->span);

  Value body = evaluate_inside(e, stage, inner, node->right);
  int count = 0;
  const Value *parts = items_of(&body, &count);
  Expr **values = NEW_ARRAY(c, Expr *, count);
  for (int k = 0; k < count; k++) {
    values[k] = stage->declared == TYPE_NONE ? to_typed(e, parts[k])
                                             : to_stored(e, parts[k], stage->declared);
  }
  define_stage(c, stage, values, count);
  check_captures(e, stage, stage->definitions.items[0]);
  bind_here(e, home_of(scope), name, call->left->span, (Value){VALUE_STAGE, .stage = stage});
}

static void check_own_reads(Elaborator *e, const Stage *stage, const Definition *update) {
  Exprs roots = expressions_of(e->c, stage, update);
  Exprs nodes = nodes_of(e->c, roots.items, roots.count);
  for (int i = 0; i < nodes.count; i++) {
    const Expr *read = nodes.items[i];
    if (read->op != OP_READ || stage_read_by(read) != stage) continue;
    for (int d = 0; d < stage->dimensions; d++) {
      if (!is_pure_dimension(stage, update, d) || read->args[d] == stage->variables[d]) continue;
      const char *name = stage->variables[d]->variable->name;
      fail(e->c, "type", *(const Span *)map_get(&e->program->read_spans, read),
           "this update runs over every '%s', so it can read its own stage only at that '%s'\nto "
           "scan, use a range: 'f(i) = f(i - 1) for i in 1..n'",
           name, name);
    }
  }
}

static Expr *to_first_type(Elaborator *e, Value value, Type type) {
  return to_type_or_advise(e, value, type, "by the first definition, an update",
                           "start from a float, as in 0.0 or f32(v), or use 'div' or a cast");
}

static Expr **updated_values(Elaborator *e, Stage *stage, Scope *scope, const Node *node,
                             const Value *site) {
  Value body = evaluate(e, scope, node->right);
  Value old = read_stage(e, stage, site, node->left->items.count, node->left->span);
  if (!same_text(node->name, "="))
    body = apply_binary(e, copy_text(e->c, node->name, 1), old, body, body.span);
  int count = 0;
  const Value *parts = items_of(&body, &count);
  if (count != stage->table.component_count)
    fail(e->c, "type", body.span, "this gives %s, but the first definition fixed %d",
         amount_of(e->c, count, "value", "values"), stage->table.component_count);
  Expr **values = NEW_ARRAY(e->c, Expr *, count);
  for (int k = 0; k < count; k++) {
    values[k] = stage->declared == TYPE_NONE ? to_first_type(e, parts[k], stage->table.types[k])
                                             : to_stored(e, parts[k], stage->declared);
  }
  return values;
}

// The `while` becomes the filter, and what was the filter chooses among the values.
static void make_stopping(Compiler *c, Stage *stage, Definition *update, Expr *goes_on) {
  for (int k = 0; k < stage->table.component_count && !is_int_const(update->filter, true); k++) {
    Expr *old = ir_read(c, &stage->table, k, update->site, stage->dimensions);
    update->values[k] = choose_narrowly(c, update->filter, update->values[k], old);
  }
  update->filter = goes_on;
  update->stops = true;
}

static void check_unread(Elaborator *e, const Stage *stage, const Node *node, const char *mend) {
  const StageOrigin *origin = origin_of(e, stage);
  if (origin->is_read)
    fail(e->c, "name", node->left->span, "'%s' is updated after another stage has read it\n%s",
         origin->name, mend);
}

static void define_update(Elaborator *e, Scope *scope, Stage *stage, const char *name,
                          const Node *node) {
  Compiler *c = e->c;
  const Node *call = node->left;
  check_unread(e, stage, node, "move this above its first reader");
  if (stage->definitions.count > MAX_UPDATES)
    fail(c, "limit", call->span, "'%s' has over %d updates\ngive one update a range instead", name,
         MAX_UPDATES);
  if (node->type && declared_type(e, node->type, false) != stage->declared)
    fail(c, "type", node->type->span, "an update cannot change the type\nput it on the first line");
  stage->variable_reach = -1;
  for (int k = 0; k < stage->table.component_count; k++) {
    Type held = stage->declared == TYPE_NONE ? stage->table.types[k] : stage->declared;
    stage->table.ranges[k] = type_range(held);
  }

  Stage *outer = e->being_defined;
  e->being_defined = stage;
  Scope *variables = new_scope(e, scope);
  for (int d = 0; d < MIN(stage->dimensions, call->items.count); d++) {
    const Node *index = call->items.items[d];
    if (index->kind == NODE_NAME && same_text(index->name, stage->variables[d]->variable->name))
      bind_variable(e, variables, stage, d, index->span);
  }
  Scope *inner = new_scope(e, variables);
  Exprs ranges = node->domain ? bind_ranges(e, variables, inner, node->domain) : (Exprs){0};
  Value *site = NEW_ARRAY(c, Value, call->items.count);
  for (int d = 0; d < call->items.count; d++) site[d] = evaluate(e, inner, call->items.items[d]);

  Expr **values = updated_values(e, stage, inner, node, site);
  Definition *update = add_definition(c, stage, NEW_ARRAY(c, Expr *, stage->dimensions), values);
  for (int d = 0; d < stage->dimensions; d++)
    update->site[d] = to_type(e, site[d], TYPE_I32, "an index");
  update->ranges = ranges;
  update->span = call->span;
  if (node->domain) update->filter = evaluate_test(e, inner, node->domain->condition);
  if (node->domain && node->domain->right)
    make_stopping(c, stage, update, evaluate_test(e, inner, node->domain->right));
  e->being_defined = outer;
  check_unread(e, stage, node, "read it directly here, and clamp the indices for an edge");
  check_captures(e, stage, update);
  check_own_reads(e, stage, update);
}

void define(Elaborator *e, Scope *scope, const Node *node) {
  const Node *target = node->left->left;
  const char *name = name_of(e, scope, target);
  if (!name) fail(e->c, "syntax", target->span, "expected the name of a stage here");
  const Value *existing = find_here(e, home_of(scope), name);
  const char *outer_subject = e->c->subject;
  e->c->subject = format(e->c, "'%s'", name);
  if (!existing) {
    define_first(e, scope, name, node);
  } else if (existing->kind == VALUE_STAGE && origin_of(e, existing->stage)->takes_updates) {
    define_update(e, scope, existing->stage, name, node);
  } else {
    fail(e->c, "name", target->span, "'%s' is already defined here\nchoose another name", name);
  }
  e->c->subject = outer_subject;
}
