// Counted loops, which look at the run's status often enough for an abort to be seen in any of
// them.
//
// A loop that may run long is cut into bursts by a second loop around it, so that the inner one has
// no more in it than it would have without.
#include "wasm/select.h"

// The instructions between two looks: about 0.1 ms, or tens of ms if all their loads miss the
// cache.
enum { MOST_UNWATCHED = 1 << 19 };
// A loop that can stop mostly runs far less than it may, so past this it counts its own steps.
enum { MOST_GUESSED = 1 << 10 };

double unwatched_in(const WasmBlock *block) {
  if (!block) return 0;
  double total = block->values.count;
  for (int i = 0; i < block->instrs.count; i++) {
    const Instr *instr = block->instrs.items[i];
    total += instr->unwatched;
    if (instr->kind == INSTR_IF)
      total += unwatched_in(instr->body) + unwatched_in(instr->otherwise);
  }
  return total;
}

static void repeat_until(Code *code, const CountedLoop *loop, Value *stop) {
  Value *repeats = compare(code, I32_NE, read_cell(code, loop->counter), stop);
  if (loop->goes_on) repeats = arithmetic(code, I32_AND, repeats, read_cell(code, loop->goes_on));
  add_instr(code, INSTR_AGAIN, repeats)->body = code->current;
}

static void add_loop(Code *code, WasmBlock *body, double unwatched) {
  Instr *loop = add_instr(code, INSTR_LOOP, NULL);
  loop->body = body;
  loop->unwatched = unwatched;
}

static void spend_fuel(Code *code, Value *steps, double each) {
  Value *price = constant(code, WASM_I32, (int64_t)MIN(each, INT32_MAX));
  add_instr(code, INSTR_SPEND, arithmetic(code, I32_MUL, steps, price))->may_pause = true;
  code->may_pause = true;
}

static Value *steps_since(Code *code, const CountedLoop *loop, Cell *start) {
  Value *span = arithmetic(code, I32_SUB, read_cell(code, loop->counter), read_cell(code, start));
  if (start->type == WASM_I64) span = op1(code, I32_WRAP_I64, WASM_I32, span);
  return loop->step == 1 ? span
                         : arithmetic(code, I32_DIV_S, span, constant(code, WASM_I32, loop->step));
}

static void end_in_bursts(Selector *s, const CountedLoop *loop, double each) {
  Code *code = s->code;
  int64_t burst = (int64_t)(MOST_UNWATCHED / each);
  WasmType type = loop->counter->type;
  Cell *burst_stop = new_cell(code, type);
  repeat_until(code, loop, read_cell(code, burst_stop));
  WasmBlock *body = close_block(code);

  open_block(code, false);
  Value *now = read_cell(code, loop->counter);
  Value *span = constant(code, type, burst * loop->step);
  // One is taken off because a loop over every i32 has 2^32 steps left, which reads as 0.
  Value *left = arithmetic(code, I32_SUB, loop->stop, now);
  left = arithmetic(code, I32_SUB, left, constant(code, type, 1));
  Value *is_last = compare(code, I32_LT_U, left, span);
  assign(code, burst_stop,
         op3(code, W_SELECT, loop->stop, arithmetic(code, I32_ADD, now, span), is_last));
  Cell *burst_start = s->backend->pauses ? new_cell(code, type) : NULL;
  if (burst_start) assign(code, burst_start, now);
  add_loop(code, body, 0);
  if (burst_start) spend_fuel(code, steps_since(code, loop, burst_start), each);
  if (!s->backend->pauses) return_if_stopped(s);
  repeat_until(code, loop, loop->stop);
  add_loop(code, close_block(code), 0);
}

Value *begin_counted_loop(Selector *s, CountedLoop *loop, Value *first) {
  loop->counter = new_cell(s->code, first->operation.type);
  assign(s->code, loop->counter, first);
  open_block(s->code, false);
  return read_cell(s->code, loop->counter);
}

void go_on_if(Selector *s, CountedLoop *loop, Value *test) {
  loop->goes_on = new_cell(s->code, WASM_I32);
  assign(s->code, loop->goes_on, test);
}

void end_counted_loop(Selector *s, const CountedLoop *loop) {
  Code *code = s->code;
  Value *step = constant(code, loop->counter->type, loop->step);
  assign(code, loop->counter, arithmetic(code, I32_ADD, read_cell(code, loop->counter), step));
  double each = unwatched_in(code->current);
  int most = loop->goes_on ? MOST_GUESSED : MOST_UNWATCHED;
  bool is_long = s->backend->module->frame && each * loop->max_count > most;
  if (is_long && 2 * each <= MOST_UNWATCHED) {
    end_in_bursts(s, loop, each);
    return;
  }
  if (is_long && s->backend->pauses) spend_fuel(code, constant(code, WASM_I32, 1), each);
  if (is_long && !s->backend->pauses) return_if_stopped(s);
  repeat_until(code, loop, loop->stop);
  add_loop(code, close_block(code), is_long ? 0 : each * loop->max_count);
}

void end_walk(Selector *s, const CountedLoop *loop, Value *next) {
  Code *code = s->code;
  double each = unwatched_in(code->current);
  assign(code, loop->counter, next);
  repeat_until(code, loop, loop->stop);
  add_loop(code, close_block(code), each);
}
