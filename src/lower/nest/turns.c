// The loop of an `iterate`. Its state has two copies in one block, and each turn swaps their roles.
#include "lower/lowering.h"

// A turn that changes nothing is followed only by others, so most turns need not be tested. A test
// costs up to two thirds of the cheapest turn.
enum { ALWAYS_TESTED = 8, TEST_PERIOD = 4 };

static void place_copy(Lowering *l, const Turns *turns, const Stage *stage, Expr *offset,
                       Stmts *out) {
  Buffer *buffers = NEW_ARRAY(l->c, Buffer, stage->table.component_count);
  for (int k = 0; k < stage->table.component_count; k++) {
    buffers[k] = turns->first[k];
    buffers[k].table.name = stage_name(stage);
    buffers[k].table.serial = 0;
    buffers[k].origin = add_let(l->c, out, stage_name(stage),
                                ir_add(l->c, buffers[k].origin, offset), type_range(TYPE_I32));
  }
  state_of(l, stage)->buffers = buffers;
}

Turns begin_turns(Lowering *l, const Iteration *iteration, Expr *live, Stmts *out) {
  Compiler *c = l->c;
  const StageState *state = state_of(l, iteration->state);
  Turns turns = {iteration, .flip = claim_bytes(l, 4, 4), state->buffers, l->epoch};
  add_poke(c, out, l->frame, turns.flip, state->copy_bytes);
  Stmt *loop = turns.loop = add_stmt(c, out, STMT_WALK);
  loop->variable = ir_variable(c, "turn", TYPE_I64, range_between(0, 0x1p62));
  loop->count = ir_select(c, live, iteration->turns, ir_i64(c, 1));
  if (l->options.loops)
    loop->label = format(c, "iterate %s, up to %s times", stage_name(iteration->result),
                         ir_text(c, iteration->turns));

  Stmts *body = &loop->body;
  Expr *written = add_peek(c, body, "flip", TYPE_I32, l->frame, turns.flip);
  Expr *read = ir_sub(c, state->copy_bytes, written);
  add_poke(c, body, l->frame, turns.flip, read);
  place_copy(l, &turns, iteration->state, read, body);
  place_copy(l, &turns, iteration->next, written, body);
  if (!l->epoch_offset) l->epoch_offset = claim_bytes(l, 8, 8);
  l->epoch = add_peek(c, body, "epoch", TYPE_I64, l->frame, l->epoch_offset);
  add_poke(c, body, l->frame, l->epoch_offset, ir_plus(c, l->epoch, 1));

  Expr *done = ir_plus(c, loop->variable, 1);
  Expr *is_due = ir_or(c, ir_with_int(c, OP_LE, done, ALWAYS_TESTED),
                       ir_with_int(c, OP_EQ, ir_with_int(c, OP_MOD, done, TEST_PERIOD), 0));
  turns.is_tested = ir_and(c, is_due, ir_lt(c, done, loop->count));
  return turns;
}

void end_turns(Lowering *l, const Turns *turns, Stmts *out) {
  Compiler *c = l->c;
  const Iteration *iteration = turns->iteration;
  Stmt *loop = turns->loop;
  // A batch with nothing in it lets the driver see an abort, however little a turn does.
  Stmt *batch = add_stmt(c, add_if(c, &loop->body, turns->is_tested), STMT_LOOP);
  *batch = (Stmt){STMT_LOOP,
                  .variable = ir_variable(c, "i", TYPE_I64, range_between(0, 0)),
                  .value = ir_i64(c, 0),
                  .count = ir_i64(c, 1),
                  .step = 1,
                  .max_count = INT32_MAX};
  Expr *answer = state_of(l, iteration->changed)->buffers->origin;
  Expr *changed = add_peek(c, &loop->body, "changed", TYPE_I32, answer, 0);
  Expr *is_settled = ir_and(c, turns->is_tested, ir_with_int(c, OP_EQ, changed, 0));
  loop->value = ir_select(c, is_settled, loop->count, ir_plus(c, loop->variable, 1));

  Expr *read = add_peek(c, out, "flip", TYPE_I32, l->frame, turns->flip);
  Expr *written = ir_sub(c, state_of(l, iteration->state)->copy_bytes, read);
  place_copy(l, turns, iteration->next, written, out);
  l->epoch = turns->outer_epoch;
}
