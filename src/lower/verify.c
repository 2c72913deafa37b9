// Checks what each pass counts on the others for. Only builds with assertions call it.
#include "lower/lowering.h"

typedef struct {
  const Lowering *l;
  Map in_scope;
  Exprs defined; // those variables, in order
  Map checked;
  bool is_partitioned; // no block or row lies around here
  bool is_sound;
} Verifier;

static void define(Verifier *v, Expr *variable) {
  if (set_add(v->l->c, &v->in_scope, variable)) PUSH(v->l->c, v->defined, variable);
}

static bool has_right_types(const Expr *e) {
  if (e->op == OP_READ) {
    bool is_right = !e->table->stage && e->count == buffer_read_by(e)->dimensions;
    for (int d = 0; d < e->count; d++) is_right &= e->args[d]->type == TYPE_I32;
    return is_right;
  }
  if (e->op == OP_SELECT)
    return e->args[0]->type == TYPE_BOOL && e->args[1]->type == e->type &&
           e->args[2]->type == e->type;
  return e->count != 2 || e->op == OP_PREFIX || e->args[0]->type == e->args[1]->type;
}

static bool has_lanes(const Expr *e) {
  for (int i = 0; i < e->free->count; i++) {
    if (e->free->items[i]->variable->is_lane) return true;
  }
  return false;
}

static void check_nodes(Verifier *v, Expr *e) {
  if (map_get_tagged(&v->checked, e, v->is_partitioned)) return;
  map_put_tagged(v->l->c, &v->checked, e, v->is_partitioned, e);
  v->is_sound &= has_right_types(e);
  v->is_sound &= !(v->is_partitioned && is_narrowing(e) && has_lanes(e->args[0]));
  for (int i = 0; i < e->count; i++) check_nodes(v, e->args[i]);
}

static void check_expr(Verifier *v, Expr *e) {
  if (!e) return;
  for (int i = 0; i < e->free->count; i++) {
    const Expr *variable = e->free->items[i];
    v->is_sound &=
        map_get(&v->in_scope, variable) || map_get(&v->l->module->frame_offsets, variable);
  }
  check_nodes(v, e);
}

static void check_scope(Verifier *v, Stmts stmts, const Stmt *owner);

static void check_stmts(Verifier *v, Stmts stmts) {
  for (int i = 0; i < stmts.count; i++) {
    const Stmt *stmt = stmts.items[i];
    bool is_loop = stmt->kind == STMT_LOOP || stmt->kind == STMT_WALK;
    if (stmt->kind != STMT_WALK) check_expr(v, stmt->value);
    check_expr(v, stmt->count);
    check_expr(v, stmt->address);
    if (stmt->kind == STMT_LET) v->is_sound &= stmt->variable->type == stmt->value->type;
    if (stmt->kind == STMT_IF) v->is_sound &= stmt->value->type == TYPE_BOOL;
    if (stmt->variable && !is_loop) define(v, stmt->variable);
    if (stmt->kind == STMT_GROUP) {
      check_stmts(v, stmt->body);
    } else {
      check_scope(v, stmt->body, stmt);
      check_scope(v, stmt->otherwise, stmt);
    }
  }
}

static void check_scope(Verifier *v, Stmts stmts, const Stmt *owner) {
  int outer_count = v->defined.count;
  bool was_partitioned = v->is_partitioned;
  v->is_partitioned &= owner->kind != STMT_BLOCK && owner->kind != STMT_ROW;
  if (owner->variable) define(v, owner->variable);
  if (owner->line) {
    define(v, owner->line->start);
    define(v, owner->line->rest_first);
    define(v, owner->line->rest_count);
  }
  for (int i = 0; i < owner->lanes.count; i++) define(v, owner->lanes.items[i]);
  check_stmts(v, stmts);
  if (owner->kind == STMT_WALK && stmts.count) check_expr(v, owner->value);
  Exprs stored = stored_expressions(v->l->c, owner);
  for (int i = 0; i < stored.count; i++) check_expr(v, stored.items[i]);
  while (v->defined.count > outer_count)
    map_put(v->l->c, &v->in_scope, v->defined.items[--v->defined.count], NULL);
  v->is_partitioned = was_partitioned;
}

bool is_well_formed(const Lowering *l) {
  Verifier v = {l, .is_partitioned = true, .is_sound = true};
  int work = l->c->work;
  define(&v, l->frame);
  define(&v, l->local);
  check_stmts(&v, l->body);
  for (int i = 0; i < l->module->exports.count; i++) {
    const Export *function = &l->module->exports.items[i];
    for (int k = 0; k < function->parameters.count; k++) define(&v, function->parameters.items[k]);
    check_stmts(&v, function->body);
  }
  l->c->work = work; // so that a program meets its limits alike in every build
  return v.is_sound;
}
