#include "lower/gathers/passes.h"

enum { MAX_SPLITS = 3 };

Expr *gather_offset(Compiler *c, const Expr *read) {
  const Buffer *buffer = buffer_read_by(read);
  Expr *offset = ir_i32(c, 0);
  for (int d = 0; d < read->count && shape_of(read); d++)
    offset =
        ir_add(c, offset, ir_mul(c, split_index(c, read->args[d]).varying, buffer->strides[d]));
  return offset;
}

bool is_scaled_load(Compiler *c, const Expr *offset) {
  if (offset->op == OP_MUL && !shape_of(offset->args[1])) offset = offset->args[0];
  return offset->op == OP_READ && is_const(gather_offset(c, offset));
}

Stmt *new_pass(Compiler *c, Exprs lanes) {
  Stmt *pass = NEW(c, Stmt);
  pass->kind = STMT_STORE;
  pass->lanes = lanes;
  return pass;
}

Buffer *view_of(Compiler *c, const Buffer *buffer, Type element) {
  Buffer *view = NEW(c, Buffer);
  *view = *buffer;
  view->table = (Table){buffer->table.name, 1, NEW(c, Type), .ranges = NEW(c, Range)};
  view->table.types[0] = value_type(element);
  view->table.ranges[0] = type_range(element);
  view->element = element;
  return view;
}

Expr *save_value(Passes *passes, Stmt *pass, Expr *value, bool narrows) {
  Lowering *l = passes->l;
  Compiler *c = l->c;
  Expr **site = NEW(c, Expr *);
  int lanes = 1;
  site[0] = ir_i32(c, 0);
  for (int i = 0; i < pass->lanes.count; i++) {
    Expr *lane = pass->lanes.items[i];
    if (!ir_depends_on(value, lane)) continue;
    site[0] = ir_add(c, site[0], ir_with_int(c, OP_MUL, lane, lanes));
    lanes *= (int)lane->range.hi + 1;
  }
  site[0] = ir_add(c, site[0], ir_with_int(c, OP_MUL, passes->slot, lanes));

  Type element = narrows ? narrowest_type(value->type, value->range) : value->type;
  int bytes = passes->chunk * lanes * type_bytes(element);
  Expr *address = ir_plus(c, claimed_base(l), claim_bytes(l, bytes, VECTOR_BYTES));
  Buffer *buffer = view_of(c, &(Buffer){.table.name = "saved", .dimensions = 1}, element);
  buffer->table.types[0] = value->type;
  buffer->table.ranges[0] = value->range;
  buffer->strides[0] = ir_i32(c, type_bytes(element));
  buffer->origin = add_let(c, &passes->setup, "saved", address, address->range);
  PUSH(c, pass->stores, (Store){buffer, site, value});
  return ir_read(c, &buffer->table, 0, site, 1);
}

static void collect_movable(Compiler *c, Map *seen, Exprs *nodes, Expr *e) {
  if (is_const(e) || !set_add(c, seen, e)) return;
  for (int i = 0; i < e->count && !has_own_control(e); i++)
    collect_movable(c, seen, nodes, e->args[i]);
  PUSH(c, *nodes, e);
}

Exprs movable_nodes(Compiler *c, const Stmt *stmt) {
  Exprs nodes = {0};
  Map seen = {0};
  for (int i = 0; i < stmt->stores.count; i++)
    collect_movable(c, &seen, &nodes, stmt->stores.items[i].value);
  return nodes;
}

void split_into_passes(Passes *passes, Stmt *stmt) {
  Compiler *c = passes->l->c;
  // An update's own stage may change between one pass and the next.
  if (!stmt->reads_own && has_technique(stmt->omitted, TECHNIQUE_GATHER_PASSES) &&
      passes->splits++ < MAX_SPLITS) {
    number_lanes(stmt->lanes);
    Stmt *addresses = take_out_addresses(passes, stmt);
    Stmt *pixels = take_out_pixels(passes, stmt);
    if (addresses) split_into_passes(passes, addresses);
    Stmt *touch = pixels && addresses ? touch_pixels(passes, pixels) : NULL;
    if (touch) PUSH(c, passes->stmts, touch);
    if (pixels) PUSH(c, passes->stmts, pixels);
  }
  PUSH(c, passes->stmts, stmt);
}
