// Runs the tree's statements, and so builds the graph.
#include <errno.h>
#include <stdlib.h>

#include "elaborate/elaborate.h"
#include "support/host.h"

enum { STEPS_PER_ITERATION = 10 };

Type declared_type(Elaborator *e, const Node *name, bool allows_bool) {
  Type type = type_named(name->name);
  if (type == TYPE_NONE || (type == TYPE_BOOL && !allows_bool))
    fail(e->c, "type", name->span,
         "'%s' is not a type that can stand here\nuse u8, i8, u16, i16, u32, i32, u64, i64, f32 or "
         "f64",
         name->name);
  return type;
}

// The caller's number keeps the kind of the const that it replaces.
static Value parse_override(Elaborator *e, const AmbroConstant *constant, Value original) {
  Compiler *c = e->c;
  Type type = original.expr->type;
  bool is_bool = same_text(constant->value, "true") || same_text(constant->value, "false");
  if (is_bool != (type == TYPE_BOOL))
    fail(c, "argument", NO_SPAN, "the const '%s' must be %s, but is given %s", constant->name,
         is_bool ? "a number" : "a bool", constant->value);
  if (is_bool) return literal_value(ir_bool(c, constant->value[0] == 't'), original.span);
  char *end = NULL;
  errno = 0;
  int64_t whole = strtoll(constant->value, &end, 10);
  Expr *number = ir_i64(c, whole);
  if (*end || errno || is_float(type)) number = ir_float(c, TYPE_F64, read_number(constant->value));
  Value value = literal_value(number, original.span);
  if (original.kind == VALUE_LITERAL) return value;
  return typed_value(to_type(e, value, type, constant->name), original.span);
}

static Value const_value(Elaborator *e, Scope *home, const char *name, Value value) {
  bool holds_table = value.kind == VALUE_STAGE && is_table(value.stage);
  if (!holds_table && !is_constant_value(value))
    fail(e->c, "type", value.span,
         "a const must be a number or a bool that is known at compile time, or a table\nuse 'let' "
         "instead");
  for (uint32_t i = 0; home == e->top && i < e->request->constant_count; i++) {
    if (!same_name(e->c, e->request->constants[i].name, name)) continue;
    if (holds_table)
      fail(e->c, "argument", NO_SPAN, "the const '%s' is a table, which cannot be overridden",
           name);
    e->constant_is_used[i] = true;
    return parse_override(e, &e->request->constants[i], value);
  }
  return value;
}

static void bind_pattern(Elaborator *e, Scope *scope, const Node *pattern, Value value,
                         bool is_const_binding) {
  if (pattern->kind == NODE_TUPLE) {
    if (value.kind != VALUE_TUPLE || value.count != pattern->items.count)
      fail(e->c, "type", value.span, "this must be a tuple of %d values, to match the names",
           pattern->items.count);
    for (int i = 0; i < value.count; i++)
      bind_pattern(e, scope, pattern->items.items[i], value.items[i], is_const_binding);
    return;
  }
  const char *name = name_of(e, scope, pattern);
  if (!name)
    fail(e->c, "syntax", pattern->span, "expected a name here\na stage is defined without 'let'");
  if (is_const_binding) value = const_value(e, home_of(scope), name, value);
  bind_here(e, home_of(scope), name, pattern->span, value);
  if (value.kind == VALUE_STAGE && !origin_of(e, value.stage)->name) {
    origin_of(e, value.stage)->name = name;
    origin_of(e, value.stage)->home = e->expansion;
  }
}

static void run_for(Elaborator *e, Scope *scope, const Node *node) {
  const Node *range = node->left;
  int64_t first = constant_integer(e, evaluate(e, scope, range->left), "the start of a 'for'");
  int64_t end = constant_integer(e, evaluate(e, scope, range->right), "the end of a 'for'");
  if (((double)end - (double)first) * STEPS_PER_ITERATION > MAX_EXPANSION_STEPS - e->steps)
    fail(e->c, "limit", range->span, "this 'for' expands too many times\nuse a reduction instead");
  warn_if_backwards(e, range, ir_i64(e->c, first), ir_i64(e->c, end));
  for (int64_t value = first; value < end || (range->integer && value == end); value++) {
    Scope *inner = new_scope(e, scope);
    inner->is_loop = true;
    bind_here(e, inner, range->name, range->span, literal_value(ir_i64(e->c, value), range->span));
    run_statements(e, inner, node->right, node->right->items.count);
    e->steps += STEPS_PER_ITERATION;
    if (value == end) break;
  }
}

static void run_if(Elaborator *e, Scope *scope, const Node *node) {
  Expr *test = to_type(e, evaluate(e, scope, node->condition), TYPE_BOOL, "a condition");
  if (!is_const(test))
    fail(e->c, "type", node->condition->span,
         "an 'if' statement needs a const condition\nto choose at run time, write 'test ? a : b'");
  const Node *block = test->bits ? node->left : node->right;
  if (block) run_statements(e, scope, block, block->items.count);
}

static void run_require(Elaborator *e, Scope *scope, const Node *node) {
  Expr *test = uniform_value(e, evaluate(e, scope, node->condition), TYPE_BOOL, "a requirement");
  add_requirement(e, test, diagnose(e->c, "require", node->condition->span, "%s", node->name), NULL,
                  NULL);
}

static void keep_schedule(Elaborator *e, Scope *scope, const Node *node) {
  if (scope != e->top || e->schedule)
    fail(e->c, "syntax", node->span,
         "a program has one schedule block, at top level\nput 'for' and 'if' inside it");
  e->schedule = node->right;
}

static bool suits_schedule(const Node *node) {
  switch (node->kind) {
  case NODE_CONST:
  case NODE_LET:
  case NODE_DEF:
  case NODE_FOR:
  case NODE_IF: return true;
  default: return is_expression(node);
  }
}

static void run_statement(Elaborator *e, Scope *scope, const Node *node) {
  if (e->on_directive && node->kind == NODE_SCHEDULE)
    fail(e->c, "syntax", node->span,
         "this is already inside a schedule\ngive the directives alone");
  if (e->on_directive && !suits_schedule(node))
    fail(e->c, "syntax", node->span, "this cannot stand in a schedule\nmove it above the block");
  switch (node->kind) {
  case NODE_INPUT:
  case NODE_OUTPUT:
  case NODE_PARAM:
    if (++e->declarations > MAX_DECLARATIONS)
      fail(e->c, "limit", node->span, "a program has at most %d inputs, outputs and params",
           MAX_DECLARATIONS);
    declare(e, scope, node);
    break;
  case NODE_CONST:
  case NODE_LET:
    bind_pattern(e, scope, node->left, evaluate(e, scope, node->right), node->kind == NODE_CONST);
    break;
  case NODE_DEF:
    bind_here(e, home_of(scope), node->name, node->span,
              (Value){VALUE_DEF, node->span, .def = node, .scope = scope});
    break;
  case NODE_FOR: run_for(e, scope, node); break;
  case NODE_IF: run_if(e, scope, node); break;
  case NODE_REQUIRE: run_require(e, scope, node); break;
  case NODE_IMPORT: run_import(e, scope, node); break;
  case NODE_SCHEDULE: keep_schedule(e, scope, node); break;
  case NODE_DEFINE: define(e, scope, node); break;
  default:
    if (!e->on_directive)
      fail(e->c, "syntax", node->span,
           "this value is not used\nname it with 'let', or join it to the line above");
    e->on_directive(e, scope, node);
  }
}

void run_statements(Elaborator *e, Scope *scope, const Node *block, int count) {
  e->depth++;
  const Span *outer = e->c->subject_span;
  for (int i = 0; i < count; i++) {
    e->c->subject_span = &block->items.items[i]->span;
    run_statement(e, scope, block->items.items[i]);
  }
  e->c->subject_span = outer;
  e->depth--;
}

Elaborator *elaborate(Compiler *c, const Node *tree, const AmbroRequest *request,
                      const AmbroLayout *layouts) {
  Elaborator *e = NEW(c, Elaborator);
  *e = (Elaborator){c, NEW(c, Program), request, layouts, .steps = 0};
  e->top = new_scope(e, NULL);
  e->constant_is_used = NEW_ARRAY(c, bool, request->constant_count);

  run_statements(e, e->top, tree, tree->items.count);
  for (uint32_t i = 0; i < request->constant_count; i++) {
    if (!e->constant_is_used[i])
      fail(c, "argument", NO_SPAN, "the program has no top-level const '%s'",
           request->constants[i].name);
  }
  connect_outputs(e);
  name_stages(e);
  link_stages(c, e->program);
  close_iterations(c, e->program);
  return e;
}
