// A pass that gathers whole pixels, so that the rest of the statement finds their channels in
// order.
#include "lower/gathers/passes.h"

enum { WORD_BYTES = 4, PIXEL_LANES = 4, MIN_GATHERS = 2, MAX_PIXELS = 16 };

typedef struct {
  Passes *passes;
  Stmt *pass;
  Map views, saved;
} Fetcher;

// The dimension that picks the channel, if this gathers one that is known from interleaved pixels.
static int gathered_channel(const Passes *passes, const Expr *e) {
  if (e->op != OP_READ) return NO_LOOP;
  if (!ir_depends_on(e, passes->row) && !ir_depends_on(e, passes->slot)) return NO_LOOP;
  const Buffer *buffer = buffer_read_by(e);
  int bytes = type_bytes(buffer->element);
  for (int i = 0; i < e->free->count; i++) {
    if (e->free->items[i]->variable->begin) return NO_LOOP;
  }
  if (!buffer->pixel_bytes || e->has_fold || is_const(gather_offset(passes->l->c, e)))
    return NO_LOOP;
  for (int d = 0; d < e->count; d++) {
    bool is_inside = range_within(e->args[d]->range, 0, (double)buffer->pixel_bytes / bytes - 1);
    if (is_int_const(buffer->strides[d], bytes) && is_inside && is_lane_constant(e->args[d]))
      return d;
  }
  return NO_LOOP;
}

static Expr *with_channel(Compiler *c, const Expr *read, Table *table, int d, Expr *channel) {
  Expr *site[MAX_STAGE_DIMENSIONS];
  for (int i = 0; i < read->count; i++) site[i] = i == d ? channel : read->args[i];
  return ir_read(c, table, 0, site, read->count);
}

// An image's pixels come from far away. A loop that does nothing else has many on their way at
// once.
static Expr *fetch_word(Rewriter *rewriter, Expr *e) {
  Compiler *c = rewriter->c;
  Fetcher *f = rewriter->context;
  if (!e->has_read || has_own_control(e)) return e;
  int d = gathered_channel(f->passes, e);
  if (e->op != OP_READ) return NULL;
  Buffer *buffer = buffer_read_by(e);
  if (d == NO_LOOP || buffer->pixel_bytes > WORD_BYTES || f->pass->stores.count == MAX_PIXELS)
    return e;
  if (!map_get(&f->views, buffer)) map_put(c, &f->views, buffer, view_of(c, buffer, TYPE_I32));
  Expr *word = with_channel(c, e, map_get(&f->views, buffer), d, ir_i32(c, 0));
  if (!map_get(&f->saved, word)) {
    Expr *saved = save_value(f->passes, f->pass, word, false);
    Buffer *channels = view_of(c, buffer_read_by(saved), buffer->element);
    channels->table = buffer->table;
    channels->table.serial = 0;
    channels->pixel_bytes = WORD_BYTES;
    channels->strides[channels->dimensions++] = buffer->strides[d];
    map_put(c, &f->saved, word,
            ir_read(c, &channels->table, 0, (Expr *[]){saved->args[0], ir_i32(c, 0)}, 2));
  }
  const Expr *first = map_get(&f->saved, word);
  return with_channel(c, first, first->table, 1, e->args[d]);
}

typedef struct {
  const Passes *passes;
  Expr *channel;
} Turn;

static int float_channel(const Passes *passes, const Expr *e) {
  int d = gathered_channel(passes, e);
  if (d == NO_LOOP || !is_const(e->args[d])) return NO_LOOP;
  return buffer_read_by(e)->element == TYPE_F32 && buffer_read_by(e)->pixel_bytes >= 3 * WORD_BYTES
             ? d
             : NO_LOOP;
}

static Expr *turn_channel(Rewriter *rewriter, Expr *e) {
  const Turn *turn = rewriter->context;
  if (!e->has_read || has_own_control(e)) return e;
  if (e->op != OP_READ) return NULL;
  int d = float_channel(turn->passes, e);
  return d == NO_LOOP ? e : with_channel(rewriter->c, e, e->table, d, turn->channel);
}

typedef struct {
  Map present; // the statement's nodes
  Map gathers; // from each that has twins for the other channels, to a count of its gathers
  Map blocked; // those that gather and have no such twins
  Rewriter turns[PIXEL_LANES];
} Twins;

static void find_twins(const Passes *passes, Twins *t, Expr *e) {
  Compiler *c = passes->l->c;
  int d = float_channel(passes, e);
  int count = d != NO_LOOP;
  bool is_blocked = d != NO_LOOP && !is_int_const(e->args[d], 0);
  for (int i = 0; i < e->count && e->op != OP_READ; i++) {
    const int *inner = map_get(&t->gathers, e->args[i]);
    is_blocked |= map_get(&t->blocked, e->args[i]) != NULL;
    if (inner) count = MIN(count + *inner, MAX_PIXELS);
  }
  if (count && !is_blocked)
    is_blocked = e->type == TYPE_BOOL || e->has_fold || e->has_when ||
                 !map_get(&t->present, rewrite(&t->turns[1], e)) ||
                 !map_get(&t->present, rewrite(&t->turns[2], e));
  if (is_blocked) set_add(c, &t->blocked, e);
  if (is_blocked || !count) return;
  int *kept = NEW(c, int);
  *kept = count;
  map_put(c, &t->gathers, e, kept);
}

// The same arithmetic on each channel of gathered floats is done on whole pixels, one to a vector.
// A pixel of three channels gets a fourth lane that is never read back.
static Stmt *roll_channels(Passes *passes, Stmt *stmt, Exprs nodes) {
  Compiler *c = passes->l->c;
  Twins t = {0};
  Turn turns[PIXEL_LANES];
  Expr *lane = ir_variable(c, "lane", TYPE_I32, range_between(0, PIXEL_LANES - 1));
  for (int k = 0; k < PIXEL_LANES; k++) {
    turns[k] = (Turn){passes, k ? ir_i32(c, k) : lane};
    t.turns[k] = (Rewriter){c, turn_channel, &turns[k], {0}};
  }
  for (int i = 0; i < nodes.count; i++) set_add(c, &t.present, nodes.items[i]);
  for (int i = 0; i < nodes.count; i++) find_twins(passes, &t, nodes.items[i]);

  Stmt *pass = new_pass(c, (Exprs){0});
  lane->variable->is_lane = true;
  PUSH(c, pass->lanes, lane);
  for (int i = 0; i < stmt->lanes.count; i++) PUSH(c, pass->lanes, stmt->lanes.items[i]);
  Rewriter replacer = {c, keep_unless_reading, NULL, {0}};
  Map covered = {0};
  for (int i = nodes.count - 1; i >= 0 && pass->stores.count < MAX_PIXELS; i--) {
    Expr *e = nodes.items[i];
    const int *gathers = map_get(&t.gathers, e);
    if (!gathers || *gathers < MIN_GATHERS || map_get(&covered, e)) continue;
    collect_nodes(c, &covered, &(Exprs){0}, e);
    Expr *saved = save_value(passes, pass, rewrite(&t.turns[0], e), true);
    buffer_read_by(saved)->pixel_bytes = PIXEL_LANES * type_bytes(buffer_read_by(saved)->element);
    for (int k = 0; k < PIXEL_LANES; k++)
      rewriter_bind(&replacer, k ? rewrite(&t.turns[k], e) : e,
                    substitute(c, saved, lane, ir_i32(c, k)));
  }
  rewrite_stores(&replacer, stmt);
  return pass;
}

// One load for each block brings a chunk's cache lines in together, sooner than the full pass can.
Stmt *touch_pixels(Passes *passes, const Stmt *pixels) {
  Compiler *c = passes->l->c;
  Expr *first = pixels->stores.items[0].value;
  Expr *last = pixels->stores.items[pixels->stores.count - 1].value;
  if (first->op != OP_READ || last->op != OP_READ) return NULL;
  Expr *both = ir_or(c, first, last);
  for (int i = 0; i < pixels->lanes.count; i++)
    both = substitute(c, both, pixels->lanes.items[i], ir_i32(c, 0));
  Stmt *pass = new_pass(c, (Exprs){0});
  save_value(passes, pass, both, false);
  return pass;
}

Stmt *take_out_pixels(Passes *passes, Stmt *stmt) {
  Compiler *c = passes->l->c;
  Exprs nodes = movable_nodes(c, stmt);
  int floats = 0;
  int words = 0;
  for (int i = 0; i < nodes.count; i++) {
    if (gathered_channel(passes, nodes.items[i]) == NO_LOOP) continue;
    floats += float_channel(passes, nodes.items[i]) != NO_LOOP;
    words += buffer_read_by(nodes.items[i])->pixel_bytes <= WORD_BYTES;
  }
  Fetcher f = {passes, .pass = new_pass(c, stmt->lanes)};
  if (floats >= MIN_GATHERS) {
    f.pass = roll_channels(passes, stmt, nodes);
  } else if (words >= MIN_GATHERS) {
    rewrite_stores(&(Rewriter){c, fetch_word, &f, {0}}, stmt);
  }
  return f.pass->stores.count ? f.pass : NULL;
}
