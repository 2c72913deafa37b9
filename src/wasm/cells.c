// What loops and branches share: the locals that carry their results, and where they go.
#include "wasm/select.h"

enum { NO_WIDTH = 128, MAX_MASK_DEPTH = 5 };

// The narrowest lanes in which any of a mask's tests is made.
static int narrowest_test(const Selector *s, const Expr *mask, LaneSet shape, int depth) {
  if (!shape_of(mask) || depth == 0 || mask->op == OP_PICK) return NO_WIDTH;
  if (is_comparison(mask->op) && mask->args[0]->type != TYPE_BOOL)
    return compared_bits(s, mask, shape, 64);
  int bits = NO_WIDTH;
  for (int i = 0; i < mask->count; i++) {
    if (mask->args[i]->type != TYPE_BOOL) continue;
    int own = narrowest_test(s, mask->args[i], shape, depth - 1);
    bits = MIN(bits, own);
  }
  return bits;
}

int whole_bits(const Selector *s, const Expr *e, LaneSet shape) {
  if (e->type != TYPE_BOOL) return working_bits(s, shape, e->type, e->range, 32);
  // Packed tighter, a mask would mostly have to be widened again for its blends.
  int bits = narrowest_test(s, e, shape, MAX_MASK_DEPTH);
  return bits == NO_WIDTH ? working_bits(s, shape, TYPE_I32, lane_range(e), 32) : bits;
}

Cells new_cells(Selector *s, const Expr *like, LaneSet shape) {
  Cells cells = {shape ? new_vec(s, shape, whole_bits(s, like, shape)) : (Vec){.count = 1}, NULL};
  cells.cells = NEW_ARRAY(s->c, Cell *, cells.layout.count);
  for (int part = 0; part < cells.layout.count; part++)
    cells.cells[part] = new_cell(s->code, shape ? WASM_V128 : wasm_type(like->type));
  return cells;
}

void add_assignment(Selector *s, Instr *assignment, const Cells *cells, Expr *value) {
  const Vec *layout = &cells->layout;
  Value *single = layout->shape ? NULL : scalar(s, value);
  Value **parts = single ? &single : vector(s, value, layout->shape, layout->bits).parts;
  for (int part = 0; part < layout->count; part++) {
    PUSH(s->c, assignment->values, parts[part]);
    PUSH(s->c, assignment->cells, cells->cells[part]);
  }
}

void read_cells(Selector *s, const Cells *cells, Binding *binding) {
  if (!cells->layout.shape) {
    binding->scalar = read_cell(s->code, cells->cells[0]);
    return;
  }
  binding->vector = new_vec(s, cells->layout.shape, cells->layout.bits);
  for (int part = 0; part < cells->layout.count; part++)
    binding->vector.parts[part] = read_cell(s->code, cells->cells[part]);
}

WasmBlock *home_for(Selector *s, Exprs roots) {
  WasmBlock *home = innermost_conditional(s->code);
  Exprs nodes = nodes_of(s->c, roots.items, roots.count);
  for (int i = 0; i < nodes.count; i++) {
    const Binding *held = held_value(s, nodes.items[i]);
    if (!held) held = map_get(&s->fold_results, nodes.items[i]);
    if (held && held->block->is_open) home = deeper(home, held->block);
    if (nodes.items[i]->op != OP_READ) continue;
    const Buffer *buffer = buffer_read_by(nodes.items[i]);
    home = deeper(home, earliest_load_block(s, buffer));
    for (int d = 0; d < buffer->dimensions; d++)
      home = deeper(home, scalar(s, buffer->strides[d])->home);
  }
  for (int i = 0; i < roots.count; i++) {
    const VarSet *used = roots.items[i]->free;
    for (int k = 0; k < used->count; k++) {
      if (used->items[k]->variable->is_lane) continue;
      const Binding *binding = find_variable(s, used->items[k]);
      home = deeper(home, binding->scalar ? binding->scalar->home : binding->block);
    }
  }
  return home;
}
