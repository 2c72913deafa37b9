// Loads. Each v128 of a vector is fetched in the way that suits where its lanes lie.
#include "wasm/select.h"

enum { MAX_WINDOWS = 4, CENTRE = 1 << 14 };

// The lanes of one v128.
typedef struct {
  Selector *s;
  const Buffer *buffer;
  const Address *addresses;
  int count;
  int element_bytes, lane_bytes;
} Part;

static bool is_written_here(const Selector *s, const Buffer *buffer) {
  for (int i = 0; s->stmt && s->stmt->reads_own && i < MIN(s->stmt->stores.count, MAX_TUPLE_SIZE);
       i++) {
    if (s->stmt->stores.items[i].buffer == buffer) return true;
  }
  return false;
}

WasmBlock *earliest_load_block(Selector *s, const Buffer *buffer) {
  WasmBlock *block =
      is_written_here(s, buffer) ? s->stmt_block : find_variable(s, buffer->origin)->block;
  return deeper(block, innermost_conditional(s->code));
}

static Value *load(Selector *s, const Buffer *buffer, Operation operation, Address address) {
  operation.args[0] = address.base;
  operation.immediate = address.offset;
  operation.tag = buffer;
  operation.version = is_written_here(s, buffer) ? s->stmt_version : 0;
  return make_value(s->code, operation, earliest_load_block(s, buffer));
}

Value *scalar_load(Selector *s, Expr *read) {
  const Buffer *buffer = buffer_read_by(read);
  Type element = buffer->element;
  WasmType type = wasm_type(element);
  int opcode = for_type(I32_LOAD, type);
  if (type_bytes(element) < 4)
    opcode = with_sign(type_bytes(element) == 1 ? I32_LOAD8_S : I32_LOAD16_S, !is_signed(element));
  Address address = address_without_varying(s, buffer, read->args, 0);
  Value *value = load(s, buffer, (Operation){opcode, type, .bytes = {0}}, address);
  return convert_scalar(s->code, read->type, value_type(element), value);
}

static Value *load_vector(const Part *p, int opcode, Address address) {
  anchor_address(p->s, address.base);
  return load(p->s, p->buffer, (Operation){opcode, WASM_V128, .bytes = {0}}, address);
}

static bool lies_at(const Part *p, int lane, int first, int distance) {
  return p->addresses[lane].base == p->addresses[first].base &&
         p->addresses[lane].offset == p->addresses[first].offset + distance;
}

// Whether each run of `length` lanes lies `step` bytes apart in memory.
static bool has_runs(const Part *p, int length, int step) {
  for (int lane = 0; lane < p->count; lane++) {
    if (!lies_at(p, lane, lane - lane % length, lane % length * step)) return false;
  }
  return true;
}

static Value *load_prefix(const Part *p, Address address, int bytes) {
  if (bytes > 8) return load_vector(p, V128_LOAD, address);
  return load_vector(p, bytes > 4 ? V128_LOAD64_ZERO : V128_LOAD32_ZERO, address);
}

// Where a pixel or a row of vectors would start, if offsets are counted from the base's own.
static int align_down(int offset, int size) {
  int aligned = CENTRE + (int)floor_div(offset - CENTRE, size) * size;
  return aligned < 0 ? offset : aligned;
}

// Reads of neighbouring channels and pixels share a window if it starts at an aligned place.
static Address window_for(const Part *p, int first, int *bytes) {
  Address start = p->addresses[first];
  int end = start.offset;
  bool is_only_base = true;
  for (int lane = 0; lane < p->count; lane++) {
    Address other = p->addresses[lane];
    is_only_base &= other.base == start.base;
    if (other.base == start.base && other.offset + p->element_bytes <= start.offset + VECTOR_BYTES)
      end = MAX(end, other.offset + p->element_bytes);
  }
  int pixel = MAX(p->buffer->pixel_bytes, p->element_bytes);
  bool is_fixed = is_only_base && start.base->operation.opcode != I32X4_EXTRACT_LANE;
  if (is_fixed && end <= align_down(start.offset, VECTOR_BYTES) + VECTOR_BYTES) {
    start.offset = align_down(start.offset, VECTOR_BYTES);
    *bytes = VECTOR_BYTES;
    return start;
  }
  if (end <= align_down(start.offset, pixel) + VECTOR_BYTES)
    start.offset = align_down(start.offset, pixel);
  *bytes = MAX(end - start.offset, MIN(pixel, VECTOR_BYTES));
  *bytes = *bytes > 8 ? VECTOR_BYTES : MAX(4, (*bytes + 3) / 4 * 4);
  return start;
}

static void clear_picks(const Part *p, BytePick *picks) {
  for (int i = 0; i < VECTOR_BYTES; i++)
    picks[i] = (BytePick){NULL, i < p->count * p->lane_bytes ? ZERO_BYTE : ANY_BYTE};
}

static void pick_element(const Part *p, BytePick *picks, int lane, Value *source, int at) {
  for (int i = 0; i < p->element_bytes; i++)
    picks[lane * p->lane_bytes + i] = (BytePick){source, at + i};
}

// A few wide loads, and a shuffle.
static Value *load_windows(const Part *p, int most) {
  BytePick picks[VECTOR_BYTES];
  clear_picks(p, picks);
  for (int windows = 0;; windows++) {
    int first = -1;
    for (int lane = 0; lane < p->count; lane++) {
      if (picks[lane * p->lane_bytes].source) continue;
      if (first < 0 || (p->addresses[lane].base == p->addresses[first].base &&
                        p->addresses[lane].offset < p->addresses[first].offset))
        first = lane;
    }
    if (first < 0) return shuffle_bytes(p->s->code, picks);
    if (windows == most) return NULL;
    int bytes = 0;
    Address start = window_for(p, first, &bytes);
    Value *window = load_prefix(p, start, bytes);
    for (int lane = 0; lane < p->count; lane++) {
      int at = p->addresses[lane].offset - start.offset;
      bool is_inside =
          p->addresses[lane].base == start.base && at >= 0 && at + p->element_bytes <= bytes;
      if (is_inside && !picks[lane * p->lane_bytes].source)
        pick_element(p, picks, lane, window, at);
    }
  }
}

// Loads `bytes` from each address into lanes that lie `step` bytes apart. The rest are zero.
static Value *load_lanes(const Part *p, const Address *addresses, int count, int bytes, int step) {
  Value *all =
      bytes >= 4 ? load_prefix(p, addresses[0], bytes) : repeated_constant(p->s->code, 8, 0);
  for (int i = bytes >= 4; i < count; i++) {
    Operation operation = {for_element(V128_LOAD8_LANE, 8 * bytes), WASM_V128, i * step / bytes,
                           .args = {NULL, all}, .bytes = {0}};
    pace_gather(p->s, all, i);
    all = load(p->s, p->buffer, operation, addresses[i]);
  }
  return all;
}

// Whole pixels go into 32-bit lanes, so that reads of their other channels need no more loads.
static Value *load_from_pixels(const Part *p) {
  BytePick picks[VECTOR_BYTES];
  Address pixels[VECTOR_BYTES];
  int pixel_of[VECTOR_BYTES];
  int count = 0;
  clear_picks(p, picks);
  for (int lane = 0; lane < p->count; lane++) {
    Address pixel = {p->addresses[lane].base,
                     align_down(p->addresses[lane].offset, p->buffer->pixel_bytes)};
    bool is_new =
        !count || pixel.base != pixels[count - 1].base || pixel.offset != pixels[count - 1].offset;
    if (is_new) pixels[count++] = pixel;
    pixel_of[lane] = count - 1;
  }
  for (int lane = 0; lane < p->count; lane++) {
    int first = pixel_of[lane] / 4 * 4;
    Value *words = load_lanes(p, &pixels[first], MIN(4, count - first), 4, 4);
    int within = p->addresses[lane].offset - pixels[pixel_of[lane]].offset;
    pick_element(p, picks, lane, words, pixel_of[lane] % 4 * 4 + within);
  }
  return shuffle_bytes(p->s->code, picks);
}

static Value *gather(const Part *p) {
  int pixel = p->buffer->pixel_bytes;
  int run = 1;
  while (p->lane_bytes == p->element_bytes && 2 * run * p->element_bytes <= 8 &&
         has_runs(p, 2 * run, p->element_bytes))
    run *= 2;
  if (pixel && pixel <= 4 && run * p->element_bytes < pixel) return load_from_pixels(p);
  Address starts[VECTOR_BYTES];
  int count = (p->count + run - 1) / run;
  for (int i = 0; i < count; i++) starts[i] = p->addresses[i * run];
  return load_lanes(p, starts, count, run * p->element_bytes, run * p->lane_bytes);
}

static Value *load_part(const Part *p, bool is_signed_element) {
  int bits = 8 * p->element_bytes;
  bool is_dense = has_runs(p, p->count, p->element_bytes);
  if (p->lane_bytes == p->element_bytes && p->count > 1 && has_runs(p, p->count, 0))
    return load_vector(p, for_element(V128_LOAD8_SPLAT, bits), p->addresses[0]);
  if (is_dense && p->lane_bytes == p->element_bytes)
    return load_prefix(p, p->addresses[0], p->count * p->element_bytes);
  if (is_dense && p->lane_bytes == 2 * p->element_bytes)
    return load_vector(p, widening_load(bits, !is_signed_element), p->addresses[0]);
  if (is_signed_element && p->lane_bytes > p->element_bytes) return NULL;
  // Pixels of floats are transposed, since their other channels are most likely wanted too.
  bool is_transposed = p->buffer->pixel_bytes > 4 && p->buffer->pixel_bytes <= VECTOR_BYTES;
  Value *value =
      load_windows(p, is_transposed ? MAX_WINDOWS : MIN(MAX_WINDOWS, MAX(1, p->count / 2)));
  return value ? value : gather(p);
}

static bool load_parts(Selector *s, const Buffer *buffer, const Address *addresses, int lanes,
                       int bits, Vec *v) {
  int per_part = VECTOR_BITS / bits;
  for (int part = 0; part < v->count; part++) {
    Part p = {s,
              buffer,
              &addresses[part * per_part],
              MIN(per_part, lanes - part * per_part),
              MIN(type_bytes(buffer->element), bits / 8),
              bits / 8};
    v->parts[part] = load_part(&p, is_signed(buffer->element) && buffer->table.ranges[0].lo < 0);
    if (!v->parts[part]) return false;
  }
  return true;
}

// A table of a few bytes is looked up in registers.
static bool swizzle_table(Selector *s, Expr *read, LaneSet shape, Vec *result) {
  const Buffer *buffer = buffer_read_by(read);
  if (type_bytes(buffer->element) != 1 || lane_count(s, shape) < 8) return false;
  Expr *offset = varying_offset(s, buffer, read->args);
  if (!offset || shape_of(offset) != shape ||
      offset->range.hi - offset->range.lo >= MAX_SWIZZLED_BYTES)
    return false;
  // The offset's range may be wider than the buffer, but one of its values lies inside.
  if (!range_within(offset->range, -CENTRE, CENTRE)) return false;
  Part p = {.s = s, .buffer = buffer};
  for (int first = (int)offset->range.lo; first <= (int)offset->range.hi; first += VECTOR_BYTES) {
    Value *table =
        load_vector(&p, V128_LOAD, address_without_varying(s, buffer, read->args, first));
    Vec indices = vector(s, ir_plus(s->c, offset, -first), shape, 8);
    Vec found = new_vec(s, shape, 8);
    for (int part = 0; part < found.count; part++)
      found.parts[part] = vector_op2(s->code, I8X16_SWIZZLE, table, indices.parts[part]);
    *result = first == (int)offset->range.lo ? found : map2(s, V128_OR, *result, found);
  }
  return true;
}

Vec vector_load(Selector *s, Expr *read, LaneSet shape, int bits) {
  const Buffer *buffer = buffer_read_by(read);
  int own_bits = type_bits(buffer->element);
  if (!shape_of(read) && (bits != own_bits || read->type == TYPE_BOOL))
    return splat(s, read, shape, bits);
  Vec v = new_vec(s, shape, bits);
  if (!swizzle_table(s, read, shape, &v)) {
    const Address *addresses = lane_addresses(s, buffer, read->args, shape);
    if (!load_parts(s, buffer, addresses, v.lanes, bits, &v)) {
      v = new_vec(s, shape, own_bits);
      load_parts(s, buffer, addresses, v.lanes, own_bits, &v);
    }
  }
  v = resize(s, v, bits, read->range);
  return read->type == TYPE_BOOL ? map1(s, for_lanes(LANES_NEG, bits), v) : v;
}

bool load_zipped(Selector *s, Expr *first, Expr *second, LaneSet shape, int bits, Vec *result) {
  if (first->op != OP_READ || second->op != OP_READ || first->table != second->table) return false;
  const Buffer *buffer = buffer_read_by(first);
  const Address *halves[] = {lane_addresses(s, buffer, first->args, shape),
                             lane_addresses(s, buffer, second->args, shape)};
  *result = new_vec(s, shape, 2 * bits);
  Address *both = NEW_ARRAY(s->c, Address, 2 * result->lanes);
  for (int i = 0; i < 2 * result->lanes; i++) both[i] = halves[i % 2][i / 2];
  // It pays only if the two lie between each other's lanes, or in one window.
  for (int i = 1; i < 2 * result->lanes; i++) {
    int gap = both[i].offset - both[i - 1].offset;
    int end = both[i].offset - both[0].offset + bits / 8;
    bool is_in_window = end > 0 && end <= VECTOR_BYTES && result->count == 1;
    if (both[i].base != both[0].base || (!is_in_window && (gap > 4 || gap <= 0))) return false;
  }
  return load_parts(s, buffer, both, 2 * result->lanes, bits, result);
}
