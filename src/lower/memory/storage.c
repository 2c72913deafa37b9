// Lays stages out in memory, and finds that memory.
#include "ir/affine.h"
#include "lower/lowering.h"

enum {
  MAX_PADDED_EXTENT = 1100, // an extent up to here is padded to its bound, for constant strides
  MAX_PADDED_BYTES = 1 << 20,
  MAX_FIXED_BYTES = 8 << 10, // storage up to here is part of the frame
  LINE_BYTES = 64,
  SLACK_BYTES = 64, // vector loads may pass the end
};

static const double max_allocation = 0x1p32 - 0x1p20;

Expr *claimed_base(const Lowering *l) {
  return l->is_in_parallel ? l->local : l->frame;
}

int claim_bytes(Lowering *l, int bytes, int alignment) {
  int *used = l->is_in_parallel ? &l->module->local_bytes : &l->module->frame_bytes;
  int offset = (*used + alignment - 1) / alignment * alignment;
  *used = offset + bytes;
  return offset;
}

static Buffer *new_buffers(Lowering *l, const Stage *stage) {
  Buffer *buffers = NEW_ARRAY(l->c, Buffer, stage->table.component_count);
  for (int k = 0; k < stage->table.component_count; k++) {
    buffers[k].table =
        (Table){stage_name(stage), 1, &stage->table.types[k], .ranges = &stage->table.ranges[k]};
    buffers[k].element = storage_type(stage, k);
    buffers[k].dimensions = stage->dimensions;
    buffers[k].ring_dimension = NO_LOOP;
  }
  return state_of(l, stage)->buffers = buffers;
}

static void find_pixel_bytes(Buffer *buffer, int d, double extent) {
  int bytes = type_bytes(buffer->element);
  if (is_int_const(buffer->strides[d], bytes) && extent > 1 && extent <= MAX_CHANNELS)
    buffer->pixel_bytes = (int)extent * bytes;
}

void bind_port(Lowering *l, const Port *port, Expr *descriptor, Stmts *out) {
  Compiler *c = l->c;
  Buffer *buffer = new_buffers(l, port->stage);
  Expr *shape = add_peek(c, out, "shape", TYPE_I32, descriptor, DESCRIPTOR_DIMENSIONS);
  buffer->origin = add_peek(c, out, port->name, TYPE_I32, descriptor, DESCRIPTOR_HOST);
  for (int d = 0; d < port->dimensions; d++) {
    Expr *stride =
        port->strides[d] != AMBRO_VARIES
            ? ir_i32(c, port->strides[d])
            : add_peek(c, out, "stride", TYPE_I32, shape, d * DIMENSION_BYTES + DIMENSION_STRIDE);
    buffer->strides[d] = ir_with_int(c, OP_MUL, stride, type_bytes(port->type));
    find_pixel_bytes(buffer, d, port->extents[d]->range.hi);
  }
}

// Rows start on cache lines, and an odd number of lines apart so that they do not evict each other.
static Expr *padded_row(Compiler *c, Expr *elements, int element_bytes) {
  int per_line = LINE_BYTES / element_bytes;
  if (is_const(elements) && elements->bits <= 4 * per_line) return elements;
  Expr *lines = ir_divide_up(c, elements, per_line);
  return ir_with_int(c, OP_MUL, ir_with_int(c, OP_OR, lines, 1), per_line);
}

typedef struct {
  Expr *strides[MAX_STAGE_DIMENSIONS]; // i64, in elements
  Expr *elements;                      // i64; it may have wrapped unless `fits`
  Expr *fits;
} Layout;

static Layout lay_out(Lowering *l, const Stage *stage, const Storage *storage, int widest_bytes) {
  Compiler *c = l->c;
  Layout layout = {.elements = ir_i64(c, 1), .fits = ir_bool(c, true)};
  bool has_row = false;
  for (int place = 0; place < stage->dimensions; place++) {
    int d = placement_of(l->plan, stage)->storage_order[place];
    Expr *extent = extent_of(c, &storage->box, d);
    double bound = tight_upper_bound(extent);
    bool is_small = bound <= MAX_PADDED_EXTENT && is_const(layout.elements) &&
                    bound * layout.elements->range.hi * widest_bytes <= MAX_PADDED_BYTES;
    // All the places that share kept storage must lay it out alike.
    if (is_small && !storage->is_kept) extent = ir_i64(c, (int64_t)MAX(bound, 1));
    layout.strides[d] = layout.elements;
    layout.elements = ir_mul(c, layout.elements, extent);
    bool is_channels = is_const(extent) && extent->bits <= MAX_CHANNELS;
    if (!has_row && !is_channels && place + 1 < stage->dimensions)
      layout.elements = padded_row(c, layout.elements, widest_bytes);
    has_row |= !is_channels;
    // Checked at each step, so that the next product cannot wrap unseen.
    layout.fits = ir_and(
        c, layout.fits,
        ir_le(c, ir_convert(c, TYPE_U64, layout.elements), ir_number(c, TYPE_U64, max_allocation)));
  }
  return layout;
}

// Stages at root take turns with their slots, so that a long chain needs the memory of two links.
static int slot_for(Lowering *l, const Stage *stage, const Storage *storage) {
  if (storage->is_kept) return storage->slot;
  if (placement_of(l->plan, stage)->compute.stage) return claim_bytes(l, SLOT_BYTES, SLOT_BYTES);
  int i = 0;
  while (i < l->root_slots.count && l->root_slots.items[i].last_use >= stage->index) i++;
  if (i == l->root_slots.count) {
    int offset = claim_bytes(l, SLOT_BYTES, SLOT_BYTES);
    PUSH(l->c, l->root_slots, (RootSlot){offset, 0});
  }
  l->root_slots.items[i].last_use = state_of(l, stage)->last_use;
  return l->root_slots.items[i].offset;
}

// The name is cut to fit the frame's header, whose other bytes are still zero.
static void give_up(Lowering *l, const Stage *stage, const Box *box, Stmts *out) {
  Compiler *c = l->c;
  int point_bytes = 0;
  for (int k = 0; k < stage->table.component_count; k++)
    point_bytes += type_bytes(storage_type(stage, k));
  Expr *bytes = ir_float(c, TYPE_F64, point_bytes);
  for (int d = 0; d < stage->dimensions; d++)
    bytes = ir_mul(c, bytes, ir_convert(c, TYPE_F64, extent_of(c, box, d)));
  add_poke(c, out, l->frame, FRAME_LACKING_BYTES, bytes);
  int64_t words[(FRAME_HEADER_BYTES - FRAME_LACKING_NAME) / 8] = {0};
  memcpy(words, stage_name(stage), MIN(strlen(stage_name(stage)), sizeof words));
  for (int i = 0; i < COUNT(words) && words[i]; i++)
    add_poke(c, out, l->frame, FRAME_LACKING_NAME + 8 * i, ir_i64(c, words[i]));
  add_poke(c, out, l->frame, FRAME_STATUS, ir_i32(c, STATUS_OUT_OF_MEMORY));
  add_return(c, out, NULL);
}

// A slot holds a block's address and its size. The block is replaced only when it is too small.
static Expr *reserve(Lowering *l, const Stage *stage, const Storage *storage, Expr *bytes,
                     Expr *fits, Stmts *out) {
  enum { ADDRESS = 0, CAPACITY = 8 };
  Compiler *c = l->c;
  int slot = slot_for(l, stage, storage);
  Expr *live = storage->box.live;
  Expr *base = claimed_base(l);
  fits = ir_and(c, fits, ir_le(c, bytes, ir_number(c, TYPE_I64, max_allocation)));
  Expr *capacity = add_peek(c, out, "capacity", TYPE_I64, base, slot + CAPACITY);
  Stmts *grow =
      add_if(c, out, ir_and(c, live, ir_or(c, ir_not(c, fits), ir_lt(c, capacity, bytes))));
  Expr *old = add_peek(c, grow, "old", TYPE_I32, base, slot + ADDRESS);
  Stmt *call = add_stmt(c, grow, STMT_RESERVE);
  call->variable = ir_variable(c, "block", TYPE_I32, type_range(TYPE_I32));
  call->address = old;
  call->value = ir_select(c, fits, ir_narrow(c, bytes), ir_i32(c, -1)); // sure to fail
  add_poke(c, grow, base, slot + ADDRESS, call->variable);
  add_poke(c, grow, base, slot + CAPACITY, bytes);
  give_up(l, stage, &storage->box, add_if(c, grow, ir_with_int(c, OP_EQ, call->variable, 0)));
  return add_peek(c, out, "block", TYPE_I32, base, slot + ADDRESS);
}

static Expr *bytes_of(Compiler *c, const Layout *layout, Type element) {
  Expr *bytes = ir_with_int(c, OP_MUL, layout->elements, type_bytes(element));
  Expr *lines = ir_divide_up(c, bytes, LINE_BYTES);
  return ir_with_int(c, OP_MUL, lines, LINE_BYTES);
}

static const char *describe(Lowering *l, const Stage *stage, const Storage *storage) {
  Compiler *c = l->c;
  Text text = {0};
  append(c, &text, "store %s: ", stage_name(stage));
  for (int k = 0; k < stage->table.component_count; k++)
    append(c, &text, "%s%s", k ? ", " : "", type_name(storage_type(stage, k)));
  append(c, &text, "[");
  for (int d = 0; d < stage->dimensions; d++) {
    if (d) append(c, &text, ", ");
    if (storage->is_kept && d == storage->sliding_dimension) {
      append(c, &text, "%s", d == storage->ring_dimension ? "sliding ring" : "sliding window");
    } else {
      ir_print(c, &text, extent_of(c, &storage->box, d));
    }
  }
  append(c, &text, "]");
  return text_of(&text);
}

void allocate_stage(Lowering *l, Stage *stage, const Storage *storage, Stmts *out) {
  Compiler *c = l->c;
  Buffer *buffers = new_buffers(l, stage);
  int count = stage->table.component_count;
  int widest_bytes = 1;
  for (int k = 0; k < count; k++) widest_bytes = MAX(widest_bytes, type_bytes(buffers[k].element));
  Layout layout = lay_out(l, stage, storage, widest_bytes);
  Expr *bytes = ir_i64(c, SLACK_BYTES);
  for (int k = 0; k < count; k++)
    bytes = ir_add(c, bytes, bytes_of(c, &layout, buffers[k].element));
  if (is_state(stage)) {
    state_of(l, stage)->copy_bytes =
        add_let(c, out, "copy", ir_narrow(c, bytes), type_range(TYPE_I32));
    bytes = ir_with_int(c, OP_MUL, bytes, 2);
  }

  Expr *block = NULL;
  if (is_int_const(layout.fits, true) && bytes->range.hi <= MAX_FIXED_BYTES && !storage->is_kept) {
    block = ir_plus(c, claimed_base(l), claim_bytes(l, (int)bytes->range.hi, LINE_BYTES));
  } else {
    block = reserve(l, stage, storage, bytes, layout.fits, out);
  }
  if (l->options.loops) add_stmt(c, out, STMT_GROUP)->label = describe(l, stage, storage);

  Range any = type_range(TYPE_I32);
  for (int k = 0; k < count; k++) {
    Expr *origin = block;
    for (int d = 0; d < stage->dimensions; d++) {
      Expr *stride =
          ir_narrow(c, ir_with_int(c, OP_MUL, layout.strides[d], type_bytes(buffers[k].element)));
      buffers[k].strides[d] = is_const(stride) ? stride : add_let(c, out, "stride", stride, any);
      find_pixel_bytes(&buffers[k], d, extent_of(c, &storage->box, d)->range.hi);
      origin =
          ir_sub(c, origin, ir_mul(c, ir_narrow(c, storage->box.lo[d]), buffers[k].strides[d]));
    }
    buffers[k].origin = add_let(c, out, stage_name(stage), origin, any);
    block = ir_add(c, block, ir_narrow(c, bytes_of(c, &layout, buffers[k].element)));
    buffers[k].ring_dimension = storage->ring_dimension;
    if (storage->ring_dimension != NO_LOOP)
      buffers[k].ring_mask = ir_narrow(c, storage->box.hi[storage->ring_dimension]);
  }
}

Expr **site_in_memory(Lowering *l, const Stage *stage, Expr **site) {
  const Buffer *buffer = state_of(l, stage)->buffers;
  int d = buffer->ring_dimension;
  if (d != NO_LOOP) site[d] = ir_and(l->c, site[d], buffer->ring_mask);
  return site;
}

Expr *read_from_memory(Lowering *l, const Expr *read, Expr **site) {
  const Stage *stage = stage_read_by(read);
  Buffer *buffers = state_of(l, stage)->buffers;
  // A stage that nothing here needs is read only in arms and reductions that never run.
  if (!buffers) return ir_number(l->c, read->type, read->range.lo);
  return ir_read(l->c, &buffers[read->bits].table, 0, site_in_memory(l, stage, site), read->count);
}
