// Stores. All that a statement writes is sorted by address, so that neighbours go out as one
// vector.
#include "analysis/cost.h"
#include "support/sort.h"
#include "wasm/select.h"

typedef struct {
  Address address;
  BytePick first; // the element's other bytes follow it
  int bytes;
} Element;

static int compare_addresses(const void *left, const void *right) {
  const Address *a = &((const Element *)left)->address;
  const Address *b = &((const Element *)right)->address;
  return a->base != b->base ? a->base->id - b->base->id : a->offset - b->offset;
}

typedef ARRAY(Operation) Operations;

static Operation store_at(int opcode, Address address, Value *value, int lane) {
  Operation operation = {opcode, WASM_VOID, lane, .args = {address.base, value}, .bytes = {0}};
  operation.immediate = address.offset;
  return operation;
}

static Operation scalar_store(Selector *s, const Store *store) {
  Type element = store->buffer->element;
  Value *value =
      convert_scalar(s->code, value_type(element), store->value->type, scalar(s, store->value));
  int opcode = for_type(I32_STORE, wasm_type(element));
  if (type_bytes(element) < 4) opcode = type_bytes(element) == 1 ? I32_STORE8 : I32_STORE16;
  return store_at(opcode, address_without_varying(s, store->buffer, store->site, 0), value, 0);
}

// Gathers up to 16 bytes of a run of elements, starting at this one.
static void pick_run(const Element *elements, int bytes, BytePick *picks) {
  int size = elements->bytes;
  for (int i = 0; i < VECTOR_BYTES; i++) {
    picks[i] = i < bytes ? elements[i / size].first : (BytePick){NULL, ANY_BYTE};
    if (i < bytes) picks[i].index += i % size;
  }
}

static bool is_whole_lane(const BytePick *picks, int bytes) {
  for (int i = 0; i < bytes; i++) {
    if (picks[i].source != picks[0].source || picks[i].index != picks[0].index + i) return false;
  }
  return picks[0].index % bytes == 0;
}

static void store_run(Selector *s, const Element *elements, int count, Operations *stores) {
  int size = elements->bytes;
  BytePick picks[VECTOR_BYTES];
  for (; count * size >= VECTOR_BYTES;
       count -= VECTOR_BYTES / size, elements += VECTOR_BYTES / size) {
    pick_run(elements, VECTOR_BYTES, picks);
    Operation store = store_at(V128_STORE, elements->address, shuffle_bytes(s->code, picks), 0);
    PUSH(s->c, *stores, store);
  }
  if (count == 0) return;
  pick_run(elements, count * size, picks);
  for (int done = 0, bytes = 8; done < count * size; bytes /= 2) {
    if (done + bytes > count * size) continue;
    BytePick from = is_whole_lane(&picks[done], bytes)
                        ? picks[done]
                        : (BytePick){shuffle_bytes(s->code, picks), done};
    int opcode = for_element(V128_STORE8_LANE, 8 * bytes);
    PUSH(s->c, *stores,
         store_at(opcode, elements[done / size].address, from.source, from.index / bytes));
    done += bytes;
  }
}

// Channels that each fill only part of a vector of bytes are narrowed together.
static bool narrow_together(Selector *s, const Store *stores, int count, LaneSet shape,
                            Vec *values) {
  int lanes = lane_count(s, shape);
  if (count < 2 || lanes % 4 != 0 || lanes >= VECTOR_BYTES) return false;
  Vec all = {shape, count * lanes, 32, count * lanes / 4,
             NEW_ARRAY(s->c, Value *, count * lanes / 4)};
  for (int i = 0; i < count; i++) {
    Vec wide;
    if (stores[i].buffer->element != TYPE_U8 || stores[i].value->type != TYPE_I32) return false;
    if (!match_unsaturated(s, stores[i].value, shape, TYPE_U8, &wide)) return false;
    // Four lanes of every store, then the next four: the order that interleaving wants.
    for (int part = 0; part < wide.count; part++) all.parts[part * count + i] = wide.parts[part];
  }
  *values = narrow_saturating(s, narrow_saturating(s, all, false), true);
  return true;
}

static bool starts_wide(const Stmt *stmt) {
  Expr *value = stmt->stores.items[0].value;
  while (value->op == OP_MIN || value->op == OP_MAX) value = value->args[0];
  return value->op == OP_CONVERT ||
         (!range_fits(value->range, TYPE_I16) && !range_fits(value->range, TYPE_U16));
}

static LaneSet shape_of_store(const Store *store) {
  LaneSet shape = shape_of(store->value);
  for (int d = 0; d < store->buffer->dimensions; d++) shape |= shape_of(store->site[d]);
  return shape;
}

static LaneSet shape_of_stores(const Stmt *stmt) {
  LaneSet shape = 0;
  for (int i = 0; i < stmt->stores.count; i++) shape |= shape_of_store(&stmt->stores.items[i]);
  return shape;
}

static void vector_stores(Selector *s, const Stmt *stmt, Operations *stores) {
  LaneSet all = shape_of_stores(stmt);
  Element *elements = NEW_ARRAY(s->c, Element, stmt->stores.count * lane_count(s, all));
  int count = 0;
  Vec joint;
  bool is_joint =
      starts_wide(stmt) && narrow_together(s, stmt->stores.items, stmt->stores.count, all, &joint);
  for (int i = 0; i < stmt->stores.count; i++) {
    const Store *store = &stmt->stores.items[i];
    LaneSet shape = is_joint ? all : shape_of_store(store);
    Type element = store->buffer->element;
    Expr *value =
        store->value->type == TYPE_BOOL ? ir_convert(s->c, TYPE_I32, store->value) : store->value;
    Vec v = is_joint ? joint : vector(s, value, shape, type_bits(element));
    const Address *addresses = lane_addresses(s, store->buffer, store->site, shape);
    for (int lane = 0; lane < lane_count(s, shape); lane++) {
      int place = is_joint ? (lane / 4 * stmt->stores.count + i) * 4 + lane % 4 : lane;
      elements[count++] = (Element){addresses[lane], byte_of(v, place, 0), type_bytes(element)};
    }
  }
  sort_items(s->c, elements, count, sizeof(Element), compare_addresses);
  for (int first = 0, end = 1; first < count; first = end++) {
    while (end < count && elements[end].bytes == elements[first].bytes &&
           compare_addresses(&elements[end], &elements[end - 1]) == elements[first].bytes &&
           elements[end].address.base == elements[first].address.base)
      end++;
    store_run(s, &elements[first], end - first, stores);
  }
}

static void begin_statement(Selector *s, const Stmt *stmt) {
  s->stmt = stmt;
  s->stmt_block = s->code->current;
  s->stmt_version = ++s->next_version;
  s->lanes = stmt->lanes;
  s->scalars = s->vectors = s->fold_results = s->held = (Map){0};
  s->folds = (Exprs){0};
  s->lane_exprs = (Map){0};
  number_lanes(stmt->lanes);
  s->choices = (Choices){.roots = stored_expressions(s->c, stmt)};
  find_folds(s, s->choices.roots.items, stmt->stores.count);
}

static bool should_interleave(Compiler *c, const Stmt *stmt) {
  return has_technique(stmt->omitted, TECHNIQUE_INTERLEAVING) &&
         is_long_chain(c, stmt->stores.items[0].value);
}

// If so, each element is loaded on the way to its own store, and no other store can change it.
static bool reads_only_where_it_stores(Compiler *c, const Stmt *stmt) {
  const Buffer *own = stmt->stores.items[0].buffer;
  for (int i = 0; i < stmt->stores.count; i++) {
    const Store *store = &stmt->stores.items[i];
    if (store->buffer != own) return false;
    Exprs nodes = nodes_of(c, &store->value, 1);
    for (int d = 0; d < own->dimensions; d++) collect_nodes(c, &(Map){0}, &nodes, store->site[d]);
    for (int k = 0; k < nodes.count; k++) {
      const Expr *e = nodes.items[k];
      if (e->op != OP_READ || buffer_read_by(e) != own) continue;
      if (memcmp(e->args, store->site, sizeof(Expr *) * (size_t)e->count) != 0) return false;
    }
  }
  return true;
}

// Has all that the statement reads of its own stage loaded before any of it is written.
static void pin_own_loads(Selector *s, int first_value) {
  const WasmBlock *block = s->code->current;
  for (int i = first_value, end = block->values.count; i < end; i++) {
    if (block->values.items[i]->operation.version == s->stmt_version)
      add_instr(s->code, INSTR_PIN, block->values.items[i]);
  }
}

void select_stores(Selector *s, const Stmt *stmt) {
  Operations stores = {0};
  int first_value = s->code->current->values.count;
  begin_statement(s, stmt);
  bool is_vector = shape_of_stores(stmt);
  if (is_vector) vector_stores(s, stmt, &stores);
  for (int i = 0; i < stmt->stores.count && !is_vector; i++) {
    Operation store = scalar_store(s, &stmt->stores.items[i]);
    PUSH(s->c, stores, store);
  }
  // With no store between them, V8 takes the chains in turns, and the processor overlaps them.
  bool stores_last = stores.count > 1 && should_interleave(s->c, stmt);
  if (stores.count > 1 && stmt->reads_own && !reads_only_where_it_stores(s->c, stmt))
    pin_own_loads(s, first_value);
  for (int i = 0; i < 2 * stores.count && stores_last; i++)
    add_instr(s->code, INSTR_PIN, stores.items[i / 2].args[i % 2]);
  Map seen = {0};
  for (int i = 0; i < stores.count; i++) {
    if (is_vector && !stores_last) pace_loads(s, &seen, stores.items[i].args[1]);
    add_effect(s->code, stores.items[i]);
  }
  s->stmt = NULL;
  s->choices = (Choices){0};
  s->folds = (Exprs){0};
}
