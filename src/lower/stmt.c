#include "lower/stmt.h"

Stmt *add_stmt(Compiler *c, Stmts *out, StmtKind kind) {
  Stmt *stmt = NEW(c, Stmt);
  stmt->kind = kind;
  PUSH(c, *out, stmt);
  return stmt;
}

void visit_stmts(Stmts stmts, void (*visit)(Compiler *c, Stmt *stmt), Compiler *c) {
  for (int i = 0; i < stmts.count; i++) {
    visit_stmts(stmts.items[i]->body, visit, c);
    visit_stmts(stmts.items[i]->otherwise, visit, c);
    visit(c, stmts.items[i]);
  }
}

void add_assignment_to(Compiler *c, Stmts *out, Expr *variable, Expr *value) {
  Stmt *let = add_stmt(c, out, STMT_LET);
  let->variable = variable;
  let->value = ir_convert(c, variable->type, value);
}

bool is_short_product(const Expr *e) {
  return e->op == OP_MUL && !(is_const(e->args[1]) && is_power_of_two(e->args[1]->bits)) &&
         range_fits(range_union(e->args[0]->range, e->args[1]->range), TYPE_I16);
}

int loop_depth_of(const Expr *e) {
  int depth = 0;
  for (int i = 0; i < e->free->count; i++)
    depth = MAX(depth, e->free->items[i]->variable->loop_depth);
  return depth;
}

Expr *add_let(Compiler *c, Stmts *out, const char *name, Expr *value, Range range) {
  Range both = range_between(MAX(range.lo, value->range.lo), MIN(range.hi, value->range.hi));
  Stmt *let = add_stmt(c, out, STMT_LET);
  let->variable = ir_variable(c, name, value->type, both.lo <= both.hi ? both : value->range);
  let->variable->variable->loop_depth = loop_depth_of(value);
  let->value = value;
  return let->variable;
}

Expr *add_let_if_deep(Compiler *c, Stmts *out, const char *name, Expr *value, Range range) {
  return value->depth <= SHALLOW_DEPTH ? value : add_let(c, out, name, value, range);
}

static Expr *name_end(Compiler *c, Stmts *out, const char *name, Expr *end) {
  Expr *named = add_let_if_deep(c, out, name, end, type_range(TYPE_I32));
  if (named != end) named->variable->is_uniform = ir_is_uniform(end);
  return named;
}

void name_ends(Compiler *c, Box *box, int dimensions, Stmts *out) {
  for (int d = 0; d < dimensions; d++) {
    box->lo[d] = name_end(c, out, "first", box->lo[d]);
    box->hi[d] = name_end(c, out, "last", box->hi[d]);
  }
  box->live = name_end(c, out, "is_needed", box->live);
}

void add_peek_into(Compiler *c, Stmts *out, Expr *variable, Expr *address, int offset) {
  Stmt *peek = add_stmt(c, out, STMT_PEEK);
  peek->variable = variable;
  peek->address = address;
  peek->offset = offset;
}

Expr *add_peek(Compiler *c, Stmts *out, const char *name, Type type, Expr *address, int offset) {
  Expr *variable = ir_variable(c, name, type, type_range(type));
  add_peek_into(c, out, variable, address, offset);
  return variable;
}

void add_poke(Compiler *c, Stmts *out, Expr *address, int offset, Expr *value) {
  Stmt *poke = add_stmt(c, out, STMT_POKE);
  poke->address = address;
  poke->offset = offset;
  poke->value = value;
}

Stmts *add_if(Compiler *c, Stmts *out, Expr *condition) {
  if (is_const(condition)) return condition->bits ? out : NEW(c, Stmts);
  Stmt *branch = add_stmt(c, out, STMT_IF);
  branch->value = condition;
  return &branch->body;
}

Stmt *add_range(Compiler *c, Stmts *out, Expr *variable, Expr *begin, Expr *end) {
  Stmt *loop = add_stmt(c, add_if(c, out, ir_lt(c, begin, end)), STMT_LOOP);
  loop->variable = ir_variable(c, "i", TYPE_I64, type_range(TYPE_I32));
  loop->value = begin;
  loop->count = ir_sub(c, end, begin);
  loop->max_count = MAX(1, loop->count->range.hi);
  loop->step = 1;
  loop->is_one_row = true;
  add_assignment_to(c, &loop->body, variable, loop->variable);
  return loop;
}

void add_return(Compiler *c, Stmts *out, Expr *value) {
  add_stmt(c, out, STMT_RETURN)->value = value;
}

Exprs stored_expressions(Compiler *c, const Stmt *stmt) {
  Exprs all = {0};
  for (int i = 0; i < stmt->stores.count; i++) PUSH(c, all, stmt->stores.items[i].value);
  for (int i = 0; i < stmt->stores.count; i++) {
    const Store *store = &stmt->stores.items[i];
    for (int d = 0; d < store->buffer->dimensions; d++) PUSH(c, all, store->site[d]);
  }
  return all;
}

// Copies of a statement share their arrays, so it gets new ones.
void replace_stored_expressions(Compiler *c, Stmt *stmt, Expr *const *expressions) {
  const Store *old = stmt->stores.items;
  Expr *const *site = &expressions[stmt->stores.count];
  stmt->stores.items = NEW_ARRAY(c, Store, stmt->stores.count);
  stmt->stores.capacity = stmt->stores.count;
  for (int i = 0; i < stmt->stores.count; i++) {
    stmt->stores.items[i] = (Store){old[i].buffer, site, expressions[i]};
    site += old[i].buffer->dimensions;
  }
}

void rewrite_stores(Rewriter *rewriter, Stmt *stmt) {
  Exprs all = stored_expressions(rewriter->c, stmt);
  replace_stored_expressions(rewriter->c, stmt, rewrite_all(rewriter, all.items, all.count));
}

bool has_branches(Compiler *c, const Stmt *stmt) {
  Exprs all = stored_expressions(c, stmt);
  for (int i = 0; i < all.count; i++) {
    if (all.items[i]->has_when) return true;
  }
  return false;
}
