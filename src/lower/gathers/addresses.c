// A pass that works out the addresses of a statement's gathers.
#include "lower/gathers/passes.h"

enum { MAX_SAVED = 24, MIN_DEPTH_TO_SAVE = 2 };

typedef struct {
  Passes *passes;
  Stmt *early;    // the statement of the pass before
  Map in_offsets; // the nodes that offsets are made from
  Map late;       // those that need a gather of this pass
  Map touching;   // those that are, or are made from, a costly part of an offset
  Map aliases;
  Exprs offsets;
  LaneSet shape; // of all the offsets
} Splitter;

static bool is_worth_saving(Compiler *c, const Expr *read, const Expr *offset) {
  const Buffer *buffer = buffer_read_by(read);
  bool is_swizzled =
      type_bytes(buffer->element) == 1 && offset->range.hi - offset->range.lo < MAX_SWIZZLED_BYTES;
  return !is_const(offset) && !is_swizzled && !is_scaled_load(c, offset) &&
         read->count < MAX_STAGE_DIMENSIONS && !offset->has_fold;
}

static bool find_gathers(Splitter *s, Map *seen, Expr *e) {
  Compiler *c = s->passes->l->c;
  if (!e->has_read || has_own_control(e)) return false;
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

static bool touches_offsets(Splitter *s, Expr *e) {
  if (!shape_of(e) || !ir_depends_on(e, s->passes->row)) return false;
  const Expr *known = map_get(&s->touching, e);
  if (known) return known == e;
  bool is_cheap = e->op == OP_READ
                      ? is_const(gather_offset(s->passes->l->c, e))
                      : !e->has_read && is_integer(e->type) && e->depth <= MIN_DEPTH_TO_SAVE;
  bool touches = map_get(&s->in_offsets, e) && !is_cheap;
  for (int i = 0; i < e->count && !touches && !has_own_control(e); i++)
    touches = touches_offsets(s, e->args[i]);
  map_put(s->passes->l->c, &s->touching, e, touches ? e : s->passes->row);
  return touches;
}

// The same memory, with one more dimension that steps by bytes.
static Buffer *alias_of(Splitter *s, Buffer *buffer) {
  Compiler *c = s->passes->l->c;
  Buffer *alias = map_get(&s->aliases, buffer);
  if (alias) return alias;
  alias = NEW(c, Buffer);
  *alias = *buffer;
  alias->table.serial = 0;
  alias->strides[alias->dimensions++] = ir_i32(c, 1);
  map_put(c, &s->aliases, buffer, alias);
  return alias;
}

static Expr *use_saved(Rewriter *rewriter, Expr *e) {
  Compiler *c = rewriter->c;
  Splitter *s = rewriter->context;
  if (has_own_control(e)) return e;
  if (!map_get(&s->late, e)) {
    if (!touches_offsets(s, e)) return e;
    return e->type == TYPE_BOOL || (shape_of(e) & ~s->shape)
               ? NULL
               : save_value(s->passes, s->early, e, false);
  }
  Expr *offset = e->op == OP_READ ? gather_offset(c, e) : NULL;
  if (!offset || !map_get(&s->in_offsets, offset)) return NULL;
  Expr *site[MAX_STAGE_DIMENSIONS];
  for (int d = 0; d < e->count; d++) {
    IndexParts parts = split_index(c, e->args[d]);
    site[d] = ir_add(c, affine_build(c, TYPE_I32, &parts.uniform), parts.by_lane);
  }
  if (!map_get_tagged(&s->aliases, offset, 1))
    map_put_tagged(c, &s->aliases, offset, 1, save_value(s->passes, s->early, offset, true));
  site[e->count] = map_get_tagged(&s->aliases, offset, 1);
  return ir_read(c, &alias_of(s, buffer_read_by(e))->table, 0, site, e->count + 1);
}

Stmt *take_out_addresses(Passes *passes, Stmt *stmt) {
  Compiler *c = passes->l->c;
  Splitter s = {passes, .early = new_pass(c, stmt->lanes)};
  Map seen = {0};
  for (int i = 0; i < stmt->stores.count; i++) find_gathers(&s, &seen, stmt->stores.items[i].value);
  if (s.offsets.count == 0 || s.offsets.count > MAX_SAVED) return NULL;
  rewrite_stores(&(Rewriter){c, use_saved, &s, {0}}, stmt);
  return s.early;
}
