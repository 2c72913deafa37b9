// Lazy choices. A condition that is the same in all lanes is an `if`. Otherwise each costly arm is
// computed only if some lane takes it.
#include "wasm/select.h"

const Binding *held_value(const Selector *s, const Expr *e) {
  const Binding *binding = map_get(&s->held, e);
  return binding && binding->block->is_open ? binding : NULL;
}

static Binding *hold(Selector *s, const Expr *e) {
  Binding *binding = NEW(s->c, Binding);
  binding->block = s->code->current;
  map_put(s->c, &s->held, e, binding);
  return binding;
}

static void compute_ahead(Selector *s, Expr *e) {
  LaneSet shape = shape_of(e);
  if (!shape) scalar(s, e);
  if (!shape || held_value(s, e) || is_lane_constant(e)) return;
  Vec v = vector(s, e, shape, whole_bits(s, e, shape));
  Binding *binding = hold(s, e);
  *binding = (Binding){.vector = v, .block = s->code->root};
  for (int part = 0; part < v.count; part++)
    binding->block = deeper(binding->block, v.parts[part]->home);
}

static Cells *cells_for(Selector *s, Exprs members) {
  Cells *cells = NEW_ARRAY(s->c, Cells, members.count);
  for (int i = 0; i < members.count; i++)
    cells[i] = new_cells(s, members.items[i], shape_of(members.items[i]));
  return cells;
}

// Gives the closed block.
static WasmBlock *compute_arm(Selector *s, Exprs members, int arm, const Cells *cells) {
  Expr **values = NEW_ARRAY(s->c, Expr *, members.count);
  for (int i = 0; i < members.count; i++) values[i] = members.items[i]->args[arm];
  Exprs outer_folds = s->folds;
  Instr assignment = {.kind = INSTR_ASSIGN};
  open_block(s->code, true)->is_lazy = true;
  find_folds(s, values, members.count);
  for (int i = 0; i < members.count; i++) add_assignment(s, &assignment, &cells[i], values[i]);
  *add_instr(s->code, INSTR_ASSIGN, NULL) = assignment;
  s->folds = outer_folds;
  return close_block(s->code);
}

static void branch_on_scalar(Selector *s, Exprs members, Value *test) {
  const Cells *cells = cells_for(s, members);
  WasmBlock *then = compute_arm(s, members, 1, cells);
  add_branch(s->code, test, then, compute_arm(s, members, 2, cells));
  for (int i = 0; i < members.count; i++) read_cells(s, &cells[i], hold(s, members.items[i]));
}

Value *any_lane(Selector *s, Vec mask, bool truth) {
  Code *code = s->code;
  Value *all = NULL;
  for (int part = 0; part < mask.count; part++) {
    Value *own = truth ? mask.parts[part] : vector_op1(code, V128_NOT, mask.parts[part]);
    int used = mask.lanes * mask.bits / 8 - part * VECTOR_BYTES;
    if (used < VECTOR_BYTES) {
      uint8_t bytes[VECTOR_BYTES] = {0};
      memset(bytes, UINT8_MAX, (size_t)used);
      own = vector_op2(code, V128_AND, own, vector_constant(code, bytes));
    }
    all = all ? vector_op2(code, V128_OR, all, own) : own;
  }
  return op1(code, V128_ANY_TRUE, WASM_I32, all);
}

// Where the arm is skipped, its values are zero.
static Binding *arm_if_taken(Selector *s, Exprs members, int arm, Vec mask) {
  const Cells *cells = cells_for(s, members);
  Value *is_taken = any_lane(s, mask, arm == 1);
  WasmBlock *taken = compute_arm(s, members, arm, cells);
  Instr zeros = {.kind = INSTR_ASSIGN};
  open_block(s->code, true);
  for (int i = 0; i < members.count; i++)
    add_assignment(s, &zeros, &cells[i], ir_number(s->c, members.items[i]->type, 0));
  *add_instr(s->code, INSTR_ASSIGN, NULL) = zeros;
  add_branch(s->code, is_taken, taken, close_block(s->code));
  Binding *values = NEW_ARRAY(s->c, Binding, members.count);
  for (int i = 0; i < members.count; i++) read_cells(s, &cells[i], &values[i]);
  return values;
}

static void branch_on_lanes(Selector *s, const Branch *branch, Vec mask) {
  Exprs members = branch->members;
  const Binding *skipped[2];
  for (int side = 0; side < 2; side++)
    skipped[side] = branch->is_light[side] ? NULL : arm_if_taken(s, members, 1 + side, mask);
  for (int i = 0; i < members.count; i++) {
    Expr *e = members.items[i];
    LaneSet shape = shape_of(e);
    int bits = whole_bits(s, e, shape);
    Vec arms[2];
    for (int side = 0; side < 2; side++)
      arms[side] =
          skipped[side] ? skipped[side][i].vector : vector(s, e->args[1 + side], shape, bits);
    Vec chosen = blend(s, vector(s, e->args[0], shape, bits), arms[0], arms[1]);
    hold(s, e)->vector = chosen;
  }
}

const Binding *branch_result(Selector *s, Expr *when) {
  if (held_value(s, when)) return held_value(s, when);
  Branch branch = plan_branch(s->c, &s->choices, when);
  Expr *condition = when->args[0];
  LaneSet shape = shape_of(condition);
  assert(!shape || !is_narrowing(when));
  compute_ahead(s, condition);
  for (int i = 0; i < branch.shared.count; i++) compute_ahead(s, branch.shared.items[i]);

  WasmBlock *user = s->code->current;
  s->code->current = home_for(s, branch.members);
  if (shape) {
    branch_on_lanes(s, &branch, vector(s, condition, shape, whole_bits(s, condition, shape)));
  } else {
    branch_on_scalar(s, branch.members, scalar(s, condition));
  }
  s->code->current = user;
  return held_value(s, when);
}
