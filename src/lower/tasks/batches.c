// Turns the outermost statements into a coroutine that hands out their loops as batches of tasks.
//
// `advance` is a loop around one `if` for each state. What it defines lives in the frame.
#include "lower/lowering.h"

enum { MAX_INLINE_ITERATIONS = 256 };

// A task count is an i32, so a longer loop gives each task 2^LONG_LOOP_SHIFT iterations.
enum { LONG_LOOP_SHIFT = 20, MAX_TASKS = 1 << 30 };

typedef struct {
  Lowering *l;
  Compiler *c;
  Stmts states, batches;
  Stmts *current;
  int state_count;
  const char *subject;
  Expr *first, *end, *batch;
} Coroutine;

static bool contains(Stmts stmts, bool (*test)(const Stmt *)) {
  for (int i = 0; i < stmts.count; i++) {
    const Stmt *stmt = stmts.items[i];
    if (test(stmt) || contains(stmt->body, test) || contains(stmt->otherwise, test)) return true;
  }
  return false;
}

static bool is_loop(const Stmt *stmt) {
  return stmt->kind == STMT_LOOP;
}

static bool is_parallel_loop(const Stmt *stmt) {
  return stmt->is_parallel;
}

static void keep_in_frame(Coroutine *co, Expr *variable) {
  Module *module = co->l->module;
  int *offset = NEW(co->c, int);
  *offset = claim_bytes(co->l, 8, 8);
  map_put(co->c, &module->frame_offsets, variable, offset);
}

static void set_state(Coroutine *co, Stmts *out, int state) {
  add_poke(co->c, out, co->l->frame, FRAME_STATE, ir_i32(co->c, state));
}

static void begin_state(Coroutine *co, int state) {
  Compiler *c = co->c;
  Expr *now = add_peek(c, &co->states, "state", TYPE_I32, co->l->frame, FRAME_STATE);
  co->current = add_if(c, &co->states, ir_with_int(c, OP_EQ, now, state));
}

static void continue_in(Coroutine *co, int state) {
  set_state(co, co->current, state);
  begin_state(co, state);
}

static void add_task_loop(Coroutine *co, Stmt *loop, Expr *shift) {
  Compiler *c = co->c;
  Stmts *chosen = add_if(c, &co->batches, ir_with_int(c, OP_EQ, co->batch, co->state_count));
  Stmts *function = &add_function(c, chosen, co->subject)->body;
  Expr *first = ir_binary(c, OP_SHL, ir_widen(c, co->first), shift);
  Expr *end = ir_min(c, ir_binary(c, OP_SHL, ir_widen(c, co->end), shift), loop->count);
  Stmt *part = add_stmt(c, add_if(c, function, ir_lt(c, first, end)), STMT_LOOP);
  *part = *loop;
  part->value = ir_add(c, loop->value, ir_with_int(c, OP_MUL, first, loop->step));
  part->count = ir_sub(c, end, first);
  outline_functions(c, function, co->subject);
  add_return(c, chosen, NULL);
}

static void hand_out(Coroutine *co, Stmt *loop) {
  Compiler *c = co->c;
  Expr *is_long = ir_lt(c, ir_i64(c, MAX_TASKS), loop->count);
  Expr *shift = ir_select(c, is_long, ir_i64(c, LONG_LOOP_SHIFT), ir_i64(c, 0));
  Expr *tasks = ir_plus(c, ir_binary(c, OP_SHR, ir_plus(c, loop->count, -1), shift), 1);
  int next = ++co->state_count;
  add_task_loop(co, loop, shift);
  add_poke(c, co->current, co->l->frame, FRAME_IS_PARALLEL, ir_i32(c, loop->is_parallel));
  set_state(co, co->current, next);
  add_return(c, co->current, ir_narrow(c, tasks));
  begin_state(co, next);
}

static void add_steps(Coroutine *co, Stmts stmts);

static void add_branch(Coroutine *co, const Stmt *branch) {
  Compiler *c = co->c;
  int then = ++co->state_count;
  int otherwise = ++co->state_count;
  int after = ++co->state_count;
  add_poke(c, co->current, co->l->frame, FRAME_STATE,
           ir_select(c, branch->value, ir_i32(c, then), ir_i32(c, otherwise)));
  begin_state(co, then);
  add_steps(co, branch->body);
  set_state(co, co->current, after);
  begin_state(co, otherwise);
  add_steps(co, branch->otherwise);
  continue_in(co, after);
}

static void add_loop(Coroutine *co, const Stmt *loop) {
  Compiler *c = co->c;
  Expr *frame = co->l->frame;
  keep_in_frame(co, loop->variable);
  int offset = *(int *)map_get(&co->l->module->frame_offsets, loop->variable);
  int top = ++co->state_count;
  bool is_walk = loop->kind == STMT_WALK;
  add_poke(c, co->current, frame, offset, is_walk ? ir_i64(c, 0) : loop->value);
  continue_in(co, top);
  add_steps(co, loop->body);
  continue_in(co, ++co->state_count);
  Expr *next = loop->value;
  Expr *stop = loop->count;
  if (!is_walk) {
    next = ir_plus(c, add_peek(c, co->current, "i", TYPE_I64, frame, offset), loop->step);
    stop = ir_add(c, loop->value, ir_with_int(c, OP_MUL, loop->count, loop->step));
  }
  Stmts *again = add_if(c, co->current, ir_binary(c, OP_NE, next, stop));
  add_poke(c, again, frame, offset, next);
  set_state(co, again, top);
  add_stmt(c, again, STMT_AGAIN);
  continue_in(co, ++co->state_count);
}

static void add_loop_step(Coroutine *co, Stmt *loop) {
  bool is_short = loop->max_count <= FEW_ITERATIONS;
  bool has_parallel = contains(loop->body, is_parallel_loop);
  bool has_loops = contains(loop->body, is_loop);
  bool is_small = !loop->is_parallel && !has_loops && loop->max_count <= MAX_INLINE_ITERATIONS;
  if (is_small || loop->address) {
    Stmt *function = add_function(co->c, co->current, co->subject);
    PUSH(co->c, function->body, loop);
  } else if (!loop->is_parallel && (has_parallel || (is_short && has_loops))) {
    add_loop(co, loop);
  } else {
    hand_out(co, loop);
  }
}

static void add_step(Coroutine *co, Stmt *stmt) {
  Compiler *c = co->c;
  if (stmt->kind == STMT_LOOP) {
    add_loop_step(co, stmt);
  } else if (stmt->kind == STMT_WALK) {
    add_loop(co, stmt);
  } else if (stmt->kind == STMT_IF &&
             (contains(stmt->body, is_loop) || contains(stmt->otherwise, is_loop))) {
    add_branch(co, stmt);
  } else if (stmt->kind == STMT_GROUP || stmt->kind == STMT_FUNCTION) {
    if (stmt->subject) co->subject = stmt->subject;
    add_steps(co, stmt->body);
  } else if (stmt->kind == STMT_STORE) {
    Stmt *function = add_function(c, co->current, co->subject);
    PUSH(c, function->body, stmt);
  } else {
    if (stmt->variable) keep_in_frame(co, stmt->variable);
    PUSH(c, *co->current, stmt);
  }
  if (stmt->ends_step)
    add_poke(c, co->current, co->l->frame, FRAME_STEPS_DONE, ir_i32(c, ++co->l->module->steps));
}

static void add_steps(Coroutine *co, Stmts stmts) {
  for (int i = 0; i < stmts.count; i++) add_step(co, stmts.items[i]);
}

static Export new_export(Lowering *l, const char *name, bool has_result) {
  Export function = {name, {0}, has_result, {0}};
  PUSH(l->c, function.parameters, l->frame);
  PUSH(l->c, function.parameters, l->local);
  return function;
}

void make_coroutine(Lowering *l) {
  Compiler *c = l->c;
  Range tasks = range_between(0, INT32_MAX);
  Coroutine co = {l, c, .first = ir_variable(c, "first", TYPE_I32, tasks),
                  .end = ir_variable(c, "end", TYPE_I32, tasks)};
  // While a batch runs, the state is the one that follows it.
  co.batch = add_peek(c, &co.batches, "state", TYPE_I32, l->frame, FRAME_STATE);
  begin_state(&co, 0);
  add_steps(&co, l->body);
  l->body = (Stmts){0};
  set_state(&co, co.current, -1);

  Export advance = new_export(l, "advance", true);
  add_stmt(c, &advance.body, STMT_REPEAT)->body = co.states;
  add_return(c, &advance.body, ir_i32(c, 0));
  PUSH(c, l->module->exports, advance);
  Export run_tasks = new_export(l, "tasks", false);
  PUSH(c, run_tasks.parameters, co.first);
  PUSH(c, run_tasks.parameters, co.end);
  run_tasks.body = co.batches;
  PUSH(c, l->module->exports, run_tasks);
}
