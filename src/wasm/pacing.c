// Two uses for a store that nothing reads.
//
// V8's older optimizer moves all the loads between two stores ahead of the arithmetic on them, and
// then spills most of them. It cannot move a load across a store, so a partial result is stored now
// and then. It also moves what only a branch needs into that branch, even from outside a loop, so
// such a part of an address is stored where it is to be computed.
#include "wasm/select.h"

enum { LOADS_THAT_FIT = 14, LOADS_PER_STORE = 8 };

static void store_unread(Selector *s, int opcode, Value *value) {
  Value *sink = scalar(s, s->backend->module->local);
  add_effect(s->code, (Operation){opcode, WASM_VOID, .args = {sink, value}});
}

typedef struct {
  Selector *s;
  Map *seen;
  int total;
  Values marks;
} Pacer;

// Gives how many loads lie under the value and under no mark, and the length of its longest chain.
static int visit(Pacer *p, Value *value, int *chain) {
  *chain = 0;
  if (value->home != p->s->code->current || !set_add(p->s->c, p->seen, value)) return 0;
  int under = is_vector_load(value->operation.opcode);
  p->total += under;
  for (int i = 0; i < 3 && value->operation.args[i]; i++) {
    int length = 0;
    under += visit(p, value->operation.args[i], &length);
    *chain = MAX(*chain, length + 1);
  }
  if (under >= LOADS_PER_STORE && value->operation.type == WASM_V128) {
    PUSH(p->s->c, p->marks, value);
    return 0;
  }
  return under;
}

void pace_loads(Selector *s, Map *seen, Value *stored) {
  Pacer p = {s, seen, .total = 0};
  int chain = 0;
  visit(&p, stored, &chain);
  // Along a chain that is as long as its loads are many, the optimizer paces them itself.
  if (p.total <= LOADS_THAT_FIT || chain > p.total) return;
  for (int i = 0; i < p.marks.count && p.marks.items[i] != stored; i++)
    store_unread(s, V128_STORE, p.marks.items[i]);
}

// Each lane's index is a load, and sixteen do not fit the integer registers.
void pace_gather(Selector *s, Value *partial, int lanes) {
  if (lanes == LOADS_PER_STORE && !s->code->current->is_lazy) store_unread(s, V128_STORE, partial);
}

static bool lies_in_loop_below(const WasmBlock *block, const WasmBlock *outer) {
  while (block != outer && block->is_conditional) block = block->parent;
  return block != outer;
}

void anchor_address(Selector *s, const Value *address) {
  WasmBlock *user = s->code->current;
  for (int i = 0; i < 2 && user->is_lazy && address->operation.opcode == I32_ADD; i++) {
    Value *part = address->operation.args[i];
    if (part->is_anchored || !part->operation.args[1] || !lies_in_loop_below(user, part->home))
      continue;
    part->is_anchored = true;
    s->code->current = part->home;
    store_unread(s, I32_STORE, part);
    s->code->current = user;
  }
}
