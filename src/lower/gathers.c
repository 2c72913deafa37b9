// Splits a row that gathers into passes: one works out a chunk's addresses, the next loads from
// them.
//
// In one loop, each gather would wait on a long chain and then on extracting its lanes. Apart, the
// addresses are ready in memory, and the processor overlaps many iterations.
#include "ir/rewrite.h"
#include "lower/lanes.h"
#include "lower/nest.h"

enum {
  MAX_SAVED = 24,
  MIN_DEPTH_TO_SAVE = 2,
  MAX_PASSES = 4,
  MAX_SWIZZLED_BYTES = 64,
  MIN_SLOT_BYTES = 16
};

typedef struct {
  Nest *n;
  Passes *passes;
  Stmt *early;    // the statement of the pass before
  Map in_offsets; // the nodes that offsets are made from
  Map late;       // those that need a gather of this pass
  Map touching;   // those that are, or are made from, a costly part of an offset
  Map aliases;
  Exprs offsets;
  LaneSet shape; // of all the offsets
} Splitter;

// In bytes.
static Expr *gather_offset(Compiler *c, const Expr *read) {
  const Buffer *buffer = buffer_read_by(read);
  Expr *offset = ir_i32(c, 0);
  for (int d = 0; d < read->count && shape_of(read); d++)
    offset =
        ir_add(c, offset, ir_mul(c, split_index(c, read->args[d]).varying, buffer->strides[d]));
  return offset;
}

const Expr *as_scaled_load(Compiler *c, const Expr *offset) {
  if (offset->op == OP_MUL && !shape_of(offset->args[1])) offset = offset->args[0];
  return offset->op == OP_READ && is_const(gather_offset(c, offset)) ? offset : NULL;
}

static bool is_worth_saving(Compiler *c, const Expr *read, const Expr *offset) {
  const Buffer *buffer = buffer_read_by(read);
  bool is_swizzled =
      type_bytes(buffer->element) == 1 && offset->range.hi - offset->range.lo < MAX_SWIZZLED_BYTES;
  return !is_const(offset) && !is_swizzled && !as_scaled_load(c, offset) &&
         read->count < MAX_STAGE_DIMENSIONS && !offset->has_fold;
}

static bool find_gathers(Splitter *s, Map *seen, Expr *e) {
  Compiler *c = s->n->l->c;
  if (!e->has_read || e->op == OP_FOLD) return false;
  if (!set_add(c, seen, e)) return map_get(&s->late, e);
  Expr *offset = e->op == OP_READ ? gather_offset(c, e) : NULL;
  bool is_late = offset && is_worth_saving(c, e, offset) && ir_depends_on(offset, s->passes->row);
  if (is_late) {
    s->shape |= shape_of(offset);
    if (!map_get(&s->in_offsets, offset)) PUSH(c, s->offsets, offset);
    collect_nodes(c, &s->in_offsets, &(Exprs){0}, offset);
  }
  bool descends = !is_late;
  for (int i = 0; i < e->count && descends; i++) is_late |= find_gathers(s, seen, e->args[i]);
  if (is_late) set_add(c, &s->late, e);
  return is_late;
}

static Buffer *new_buffer(Compiler *c, const Expr *value) {
  Buffer *buffer = NEW(c, Buffer);
  buffer->table = (Table){"saved", 1, NEW(c, Type), NEW(c, Range)};
  buffer->table.types[0] = buffer->element = value->type;
  buffer->table.ranges[0] = value->range;
  buffer->dimensions = 1;
  buffer->strides[0] = ir_i32(c, type_bytes(value->type));
  return buffer;
}

// Stores the value in the earlier pass, and gives a read of it.
static Expr *save(Splitter *s, Expr *value) {
  Lowering *l = s->n->l;
  Compiler *c = l->c;
  Expr **site = NEW(c, Expr *);
  int lanes = 1;
  site[0] = ir_i32(c, 0);
  for (int i = 0; i < s->early->lanes.count; i++) {
    Expr *lane = s->early->lanes.items[i];
    if (!ir_depends_on(value, lane)) continue;
    site[0] = ir_add(c, site[0], ir_with_int(c, OP_MUL, lane, lanes));
    lanes *= (int)lane->range.hi + 1;
  }
  site[0] = ir_add(c, site[0], ir_with_int(c, OP_MUL, s->passes->slot, lanes));
  Buffer *buffer = new_buffer(c, value);
  int bytes = s->passes->chunk * lanes * type_bytes(value->type) + MIN_SLOT_BYTES;
  Expr *address = ir_plus(c, claimed_base(l), claim_bytes(l, bytes, MIN_SLOT_BYTES));
  buffer->origin = add_let(c, &s->passes->setup, "saved", address, address->range);
  PUSH(c, s->early->stores, (Store){buffer, site, value});
  return ir_read(c, &buffer->table, 0, site, 1);
}

static bool touches_offsets(Splitter *s, Expr *e) {
  if (!shape_of(e) || !ir_depends_on(e, s->passes->row)) return false;
  const Expr *known = map_get(&s->touching, e);
  if (known) return known == e;
  bool is_cheap = e->op == OP_READ
                      ? is_const(gather_offset(s->n->l->c, e))
                      : !e->has_read && is_integer(e->type) && e->depth <= MIN_DEPTH_TO_SAVE;
  bool touches = map_get(&s->in_offsets, e) && !is_cheap;
  for (int i = 0; i < e->count && !touches && e->op != OP_FOLD; i++)
    touches = touches_offsets(s, e->args[i]);
  map_put(s->n->l->c, &s->touching, e, touches ? e : s->passes->row);
  return touches;
}

// The same memory, with one more dimension that steps by bytes.
static Buffer *alias_of(Splitter *s, Buffer *buffer) {
  Compiler *c = s->n->l->c;
  Buffer *alias = map_get(&s->aliases, buffer);
  if (alias) return alias;
  alias = NEW(c, Buffer);
  *alias = *buffer;
  alias->strides[alias->dimensions++] = ir_i32(c, 1);
  map_put(c, &s->aliases, buffer, alias);
  return alias;
}

static Expr *use_saved(Rewriter *rewriter, Expr *e) {
  Compiler *c = rewriter->c;
  Splitter *s = rewriter->context;
  if (e->op == OP_FOLD) return e;
  if (!map_get(&s->late, e)) {
    if (!touches_offsets(s, e)) return e;
    return e->type == TYPE_BOOL || (shape_of(e) & ~s->shape) ? NULL : save(s, e);
  }
  Expr *offset = e->op == OP_READ ? gather_offset(c, e) : NULL;
  if (!offset || !map_get(&s->in_offsets, offset)) return NULL;
  Expr *site[MAX_STAGE_DIMENSIONS];
  for (int d = 0; d < e->count; d++) {
    IndexParts parts = split_index(c, e->args[d]);
    site[d] = ir_add(c, affine_build(c, TYPE_I32, &parts.uniform), parts.by_lane);
  }
  if (!map_get_tagged(&s->aliases, offset, 1))
    map_put_tagged(c, &s->aliases, offset, 1, save(s, offset));
  site[e->count] = map_get_tagged(&s->aliases, offset, 1);
  return ir_read(c, &alias_of(s, buffer_read_by(e))->table, 0, site, e->count + 1);
}

void split_at_gathers(Nest *n, Passes *passes, Stmt *stmt) {
  Compiler *c = n->l->c;
  Splitter s = {n, passes, .early = NEW(c, Stmt)};
  number_lanes(stmt->lanes);
  Map seen = {0};
  for (int i = 0; i < stmt->stores.count && !stmt->reads_own; i++)
    find_gathers(&s, &seen, stmt->stores.items[i].value);
  if (s.offsets.count > 0 && s.offsets.count <= MAX_SAVED && ++passes->splits < MAX_PASSES) {
    s.early->kind = STMT_STORE;
    s.early->lanes = stmt->lanes;
    Rewriter rewriter = {c, use_saved, &s, {0}};
    for (int i = 0; i < stmt->stores.count; i++)
      stmt->stores.items[i].value = rewrite(&rewriter, stmt->stores.items[i].value);
    split_at_gathers(n, passes, s.early);
  }
  PUSH(c, passes->stmts, stmt);
}
