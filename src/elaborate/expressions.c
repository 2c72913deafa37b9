// Evaluates the tree's expressions to values.
#include "elaborate/elaborate.h"
#include "ir/rewrite.h"
#include "support/host.h"

int64_t constant_integer(Elaborator *e, Value value, const char *role) {
  if (!is_constant_value(value) || !is_integer(value.expr->type))
    fail(e->c, "type", value.span,
         "%s must be a whole number that is known at compile time\nuse literals and consts", role);
  return value.expr->bits;
}

// The guard knows no schedule, so it can neither bound such a reduction nor count its work.
static void check_short_for_schedule(Elaborator *e, Expr *expr, Span span) {
  Exprs nodes = nodes_of(e->c, &expr, 1);
  double steps = 1;
  for (int i = 0; i < nodes.count; i++) {
    const Expr *node = nodes.items[i];
    if (node->op == OP_FOLD) steps *= MAX(1, node->args[1]->range.hi - node->args[0]->range.lo);
  }
  if (steps > MAX_SCHEDULE_STEPS)
    fail(e->c, "limit", span,
         "this reduction is too long for a schedule\nwork it out beforehand, and pass it as a "
         "param");
}

Expr *uniform_or_advise(Elaborator *e, Value value, Type type, const char *role, const char *mend) {
  Expr *expr = to_type(e, value, type, role);
  spend(e->c, expr->free->count);
  if (!ir_is_uniform(expr))
    fail(e->c, "type", value.span, "%s cannot depend on coordinates or pixels\n%s", role, mend);
  if (e->on_directive && expr->has_fold) check_short_for_schedule(e, expr, value.span);
  return expr;
}

Expr *uniform_value(Elaborator *e, Value value, Type type, const char *role) {
  return uniform_or_advise(e, value, type, role, "use only consts, params and extents");
}

static Value *evaluate_items(Elaborator *e, Scope *scope, const Node *node) {
  Value *values = NEW_ARRAY(e->c, Value, node->items.count);
  for (int i = 0; i < node->items.count; i++) values[i] = evaluate(e, scope, node->items.items[i]);
  return values;
}

Value read_stage(Elaborator *e, Stage *stage, const Value *indices, int count, Span span) {
  if (count != stage->dimensions) {
    const char *mend =
        format(e->c, "give it %s", amount_of(e->c, stage->dimensions, "index", "indices"));
    if (span.source && span.source->is_standard)
      mend = count == 3 && stage->dimensions == 2 ? "pass from_plane(f)"
                                                  : "pass a stage with that many";
    fail(e->c, "type", span, "this has %s, but is read with %d\n%s",
         amount_of(e->c, stage->dimensions, "dimension", "dimensions"), count, mend);
  }
  Expr *site[MAX_STAGE_DIMENSIONS];
  for (int d = 0; d < count; d++) {
    bool is_number = indices[d].kind == VALUE_LITERAL || indices[d].kind == VALUE_TYPED;
    bool is_plain = is_number && is_signed(indices[d].expr->type);
    const char *name = origin_of(e, stage)->name;
    const char *role = name && !is_plain ? format(e->c, "an index of '%s'", name) : "an index";
    site[d] = to_type(e, indices[d], TYPE_I32, role);
  }
  Value entry = {.span = span};
  if (is_table(stage) && find_entry(e, stage, indices, &entry)) return entry;
  origin_of(e, stage)->is_read |= stage != e->being_defined;

  Expr *reads[MAX_TUPLE_SIZE];
  for (int k = 0; k < stage->table.component_count; k++) {
    reads[k] = ir_read(e->c, &stage->table, k, site, count);
    Span *place = NEW(e->c, Span);
    *place = span;
    map_put(e->c, &e->program->read_spans, reads[k], place);
  }
  return tuple_value(e, reads, stage->table.component_count, span);
}

// Stages that a def makes and returns wait to take the names they are bound to.
static void mark_results(Elaborator *e, Value result, int first_serial) {
  Expansion *expansion = e->expansion;
  if (result.kind == VALUE_TUPLE) {
    step_inside(e, result.span);
    spend(e->c, result.count);
    for (int i = 0; i < result.count; i++) mark_results(e, result.items[i], first_serial);
    e->depth--;
  }
  if (result.kind != VALUE_STAGE || result.stage->serial < first_serial) return;
  if (!expansion->result) expansion->result = result.stage;
  origin_of(e, result.stage)->name = NULL;
  origin_of(e, result.stage)->home = expansion;
}

Value expand_def(Elaborator *e, Value def, const Value *arguments, int count, Span span) {
  const Node *node = def.def;
  bool fits = count <= node->items.count;
  for (int i = count; i < node->items.count; i++) fits &= node->items.items[i]->left != NULL;
  if (!fits)
    fail(e->c, "type", span, "'%s' takes %s, but is given %d", node->name,
         amount_of(e->c, node->items.count, "argument", "arguments"), count);

  Expansion *outer = e->expansion;
  int first_serial = e->program->all_stages.count;
  e->expansion = NEW(e->c, Expansion);
  e->expansion->def = node;
  e->expansion->def_name = node->name;
  const Span *outer_site = e->c->call_site;
  if (span.source && !span.source->is_standard) e->c->call_site = &span;
  Scope *scope = new_scope(e, def.scope);
  for (int i = 0; i < node->items.count; i++) {
    const Node *argument = node->items.items[i];
    bind_here(e, scope, argument->name, argument->span,
              i < count ? arguments[i] : evaluate(e, scope, argument->left));
  }
  Value result = evaluate(e, scope, node->right);
  e->c->call_site = outer_site;
  mark_results(e, result, first_serial);
  e->expansion = outer;
  return result;
}

static Value evaluate_call(Elaborator *e, Scope *scope, const Node *node) {
  Value callee = evaluate(e, scope, node->left);
  Value *arguments = evaluate_items(e, scope, node);
  int count = node->items.count;
  if (callee.kind == VALUE_STAGE) return read_stage(e, callee.stage, arguments, count, node->span);
  if (callee.kind == VALUE_DEF) return expand_def(e, callee, arguments, count, node->span);
  if (callee.kind != VALUE_BUILTIN)
    fail(e->c, "type", callee.span,
         "this is a value, not a stage or a function\nto multiply, write '*' before the '('");
  return call_builtin(e, callee.builtin, arguments, count, node->span);
}

static Value evaluate_name(Elaborator *e, Scope *scope, const Node *node) {
  const Value *bound = find_name(e, scope, node->name);
  Value builtin;
  if (bound) return *bound;
  if (!find_builtin(e, scope, node->name, &builtin))
    fail_undefined(e, scope, node->name, node->span);
  return builtin;
}

// `level[2].rows`: a stage inside the call that returned another.
static Value evaluate_member(Elaborator *e, Scope *scope, const Node *node) {
  if (node->kind == NODE_MEMBER && node->left->kind != NODE_CALL) {
    Value outer = evaluate(e, scope, node->left);
    if (outer.kind == VALUE_TUPLE)
      fail(e->c, "type", node->span, "a tuple's values have no names\npick one with [0]");
    Stages stages = e->program->all_stages;
    spend(e->c, stages.count);
    for (int i = 0; i < stages.count && outer.kind == VALUE_STAGE; i++) {
      const StageOrigin *origin = origin_of(e, stages.items[i]);
      bool is_inside = origin && origin->home && origin->home->result == outer.stage;
      if (is_inside && !origin->home->is_sealed && origin->name &&
          same_name(e->c, origin->name, node->name))
        return (Value){VALUE_STAGE, node->span, .stage = stages.items[i]};
    }
  }
  fail(e->c, "syntax", node->span,
       "'.' belongs in a schedule\nput a directive inside 'schedule { }'; extents take their names "
       "where a buffer is declared");
}

static Value evaluate_index(Elaborator *e, Scope *scope, const Node *node) {
  // A stage may share its name with a family, but has no member whose index is unknown.
  const Value *bound = node->left->kind == NODE_NAME ? find_name(e, scope, node->left->name) : NULL;
  bool is_misread =
      bound && bound->kind == VALUE_STAGE && !is_constant_value(evaluate(e, scope, node->right));
  const char *name = is_misread ? NULL : name_of(e, scope, node);
  const Value *member = name ? find_name(e, scope, name) : NULL;
  if (member) return *member;
  if (name && node->left->kind == NODE_NAME && !find_name(e, scope, node->left->name))
    fail_undefined(e, scope, name, node->span);
  Value whole = evaluate(e, scope, node->left);
  if (whole.kind != VALUE_TUPLE)
    fail(e->c, "type", node->span, "only a tuple takes [ ]\na stage or a table is read with ( )");
  int64_t position = constant_integer(e, evaluate(e, scope, node->right), "an index in [ ]");
  if (position < 0 || position >= whole.count)
    fail(e->c, "type", node->right->span, "this tuple has %d values\nuse 0 to %d", whole.count,
         whole.count - 1);
  return whole.items[position];
}

static Value evaluate_block(Elaborator *e, Scope *outer, const Node *node) {
  int count = node->items.count;
  bool has_value = count && is_expression(node->items.items[count - 1]);
  if (!has_value && node->left)
    fail(e->c, "syntax", node->left->span,
         "a line that starts with '-' carries on the line above, so this block has no value\nput "
         "the value in ( ), or end the line above with ';'");
  if (!has_value)
    fail(e->c, "syntax", count ? node->items.items[count - 1]->span : node->span,
         "a block must end with its value\nput an expression on its last line");
  Scope *scope = new_scope(e, outer);
  run_statements(e, scope, node, count - 1);
  return evaluate(e, scope, node->items.items[count - 1]);
}

static bool is_literal_bool(Value value, bool truth) {
  return value.kind == VALUE_LITERAL && value.expr->type == TYPE_BOOL && value.expr->bits == truth;
}

static bool decides(const char *symbol, Value left) {
  return (same_text(symbol, "||") && is_literal_bool(left, true)) ||
         (same_text(symbol, "&&") && is_literal_bool(left, false));
}

// A long sum leans left, so this walks down that side without recursion.
static Value evaluate_binary(Elaborator *e, Scope *scope, const Node *node) {
  ARRAY(const Node *) spine = {0};
  for (; node->kind == NODE_BINARY; node = node->left) PUSH(e->c, spine, node);
  Value result = evaluate(e, scope, node);
  for (int i = spine.count - 1; i >= 0; i--) {
    node = spine.items[i];
    if (decides(node->name, result) && leads_back(e, scope, node->right)) continue;
    result = apply_binary(e, node->name, result, evaluate(e, scope, node->right), node->span);
  }
  return result;
}

// An arm that is not taken still gives the result its type and counts as read, unless it recurs.
static Value evaluate_choice(Elaborator *e, Scope *scope, const Node *node) {
  Value condition = evaluate(e, scope, node->condition);
  if (is_literal_bool(condition, true) && leads_back(e, scope, node->right))
    return evaluate(e, scope, node->left);
  if (is_literal_bool(condition, false) && leads_back(e, scope, node->left))
    return evaluate(e, scope, node->right);
  Value then = evaluate(e, scope, node->left);
  return apply_choice(e, condition, then, evaluate(e, scope, node->right), node->span);
}

static Expr *fraction_of(Elaborator *e, const Node *node) {
  Expr *number = map_get(&e->fractions, node);
  if (number) return number;
  number = ir_float(e->c, TYPE_F64, read_number(node->name));
  spend_on_digits(e->c, ir_number_of(number));
  map_put(e->c, &e->fractions, node, number);
  return number;
}

static Value evaluate_kind(Elaborator *e, Scope *scope, const Node *node) {
  Compiler *c = e->c;
  Span span = node->span;
  switch (node->kind) {
  case NODE_INTEGER: return literal_value(ir_i64(c, node->integer), span);
  case NODE_FRACTION: return literal_value(fraction_of(e, node), span);
  case NODE_BOOL: return literal_value(ir_bool(c, node->integer), span);
  case NODE_NAME: return evaluate_name(e, scope, node);
  case NODE_TUPLE:
    if (node->items.count > MAX_TUPLE_SIZE)
      fail(c, "limit", span, "a tuple holds at most %d values", MAX_TUPLE_SIZE);
    return (Value){VALUE_TUPLE, span, node->items.count, .items = evaluate_items(e, scope, node)};
  case NODE_TABLE: return evaluate_table(e, scope, node);
  case NODE_BLOCK: return evaluate_block(e, scope, node);
  case NODE_UNARY: return apply_unary(e, node->name, evaluate(e, scope, node->left), span);
  case NODE_BINARY: return evaluate_binary(e, scope, node);
  case NODE_CHOICE: return evaluate_choice(e, scope, node);
  case NODE_INDEX: return evaluate_index(e, scope, node);
  case NODE_CALL: return evaluate_call(e, scope, node);
  case NODE_REDUCTION: return evaluate_reduction(e, scope, node);
  default: return evaluate_member(e, scope, node);
  }
}

void step_inside(Elaborator *e, Span span) {
  if (++e->steps > MAX_EXPANSION_STEPS)
    fail(e->c, "limit", span,
         "expanding 'def' and 'for' takes too long\nuse a stage or a reduction instead");
  if (++e->depth > MAX_EXPANSION_DEPTH)
    fail(e->c, "limit", span, "this expands too deeply\na 'def' cannot call itself for ever");
}

Value evaluate(Elaborator *e, Scope *scope, const Node *node) {
  step_inside(e, node->span);
  Value value = evaluate_kind(e, scope, node);
  e->depth--;
  value.span = node->span;
  return value;
}
