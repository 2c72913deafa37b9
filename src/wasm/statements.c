// Control flow, functions and variables.
#include "wasm/select.h"

static void select_stmts(Selector *s, Stmts stmts);

Binding *bind_variable(Selector *s, Expr *variable) {
  Binding *binding = NEW(s->c, Binding);
  binding->block = s->code->current;
  map_put(s->c, &s->variables, variable, binding);
  return binding;
}

static Value *peek(Selector *s, WasmType type, Value *address, int offset, WasmBlock *at_least) {
  Operation operation = {for_type(I32_LOAD, type), type, .version = ++s->next_version,
                         .args = {address}, .bytes = {0}};
  operation.immediate = offset;
  return make_value(s->code, operation, at_least);
}

static void poke(Selector *s, Value *address, int offset, Value *value) {
  Operation operation = {for_type(I32_STORE, value->operation.type), WASM_VOID,
                         .args = {address, value}, .bytes = {0}};
  operation.immediate = offset;
  add_effect(s->code, operation);
}

// One that this function has not made comes from the frame, or else becomes a parameter.
const Binding *find_variable(Selector *s, Expr *variable) {
  const Module *module = s->backend->module;
  Binding *binding = map_get(&s->variables, variable);
  if (binding && binding->block->is_open) return binding;
  const int *offset = map_get(&module->frame_offsets, variable);
  if (!offset && !s->caller)
    fail(s->c, "internal", NO_SPAN, "the variable '%s' has no value", variable->variable->name);
  if (s->arguments.count == MAX_PARAMETERS)
    fail(s->c, "limit", NO_SPAN, "%s reads too many stages at once", s->code->name);

  Value *value = NULL;
  if (offset) {
    // The coroutine changes the frame between its states; a call sees it stand still.
    WasmBlock *block = s->repeat ? innermost_conditional(s->code) : s->code->root;
    value = peek(s, wasm_type(variable->type), scalar(s, module->frame), *offset, block);
  } else {
    Value *argument = find_variable(s->caller, variable)->scalar;
    PUSH(s->c, s->arguments, argument);
    value = add_parameter(s->code, argument->operation.type);
  }
  binding = bind_variable(s, variable);
  binding->scalar = value;
  binding->block = value->home;
  return binding;
}

static void define_variable(Selector *s, Expr *variable, Value *value) {
  const Module *module = s->backend->module;
  const int *offset = map_get(&module->frame_offsets, variable);
  bind_variable(s, variable)->scalar = value;
  if (offset) poke(s, scalar(s, module->frame), *offset, value);
}

static void select_return(Selector *s, Expr *result) {
  Value *value = result ? scalar(s, result) : NULL;
  if (!value && s->code->result != WASM_VOID) value = constant(s->code, s->code->result, 0);
  add_instr(s->code, INSTR_RETURN, value);
}

void return_if_stopped(Selector *s) {
  Expr *frame = s->backend->module->frame;
  if (!frame) return;
  Value *status = peek(s, WASM_I32, scalar(s, frame), FRAME_STATUS, s->code->current);
  open_block(s->code, true);
  select_return(s, NULL);
  end_if(s->code, status);
}

static Selector *begin_function(Backend *backend, const char *name, WasmType result) {
  Selector *s = NEW(backend->c, Selector);
  s->c = backend->c;
  s->backend = backend;
  s->code = new_code(s->c, name, result);
  PUSH(s->c, backend->functions, s->code);
  return s;
}

static void count_values(Selector *s) {
  s->backend->value_count += s->code->value_count;
  if (s->backend->value_count > MAX_MODULE_VALUES)
    fail(s->c, "limit", NO_SPAN, "%s makes too much code\ninline, unroll or vectorize less",
         s->code->name);
}

static void select_function(Selector *s, const Stmt *stmt) {
  Backend *backend = s->backend;
  int index = backend->first_function_index + backend->functions.count;
  const char *outer_subject = s->c->subject;
  if (stmt->subject) s->c->subject = stmt->subject;
  Selector *callee = begin_function(backend, s->c->subject ? s->c->subject : "rows", WASM_VOID);
  callee->caller = s;
  select_stmts(callee, stmt->body);
  count_values(callee);
  s->c->subject = outer_subject;
  Instr *call = add_instr(s->code, INSTR_CALL, NULL);
  call->function = index;
  call->values = callee->arguments;
  call->may_pause = callee->code->may_pause;
  s->code->may_pause |= call->may_pause;
  if (backend->pauses) call->unwatched = unwatched_in(callee->code->root);
  return_if_stopped(s);
}

static void select_reserve(Selector *s, const Stmt *stmt) {
  Value *old = scalar(s, stmt->address);
  Value *bytes = scalar(s, stmt->value);
  Cell *block = new_cell(s->code, WASM_I32);
  Instr *call = add_instr(s->code, INSTR_CALL, old);
  call->function = RESERVE_FUNCTION;
  PUSH(s->c, call->values, bytes);
  PUSH(s->c, call->cells, block);
  define_variable(s, stmt->variable, read_cell(s->code, block));
}

static void select_if(Selector *s, const Stmt *stmt) {
  Code *code = s->code;
  Value *condition = scalar(s, stmt->value);
  open_block(code, true);
  select_stmts(s, stmt->body);
  WasmBlock *body = close_block(code);
  WasmBlock *otherwise = NULL;
  if (stmt->otherwise.count) {
    open_block(code, true);
    select_stmts(s, stmt->otherwise);
    otherwise = close_block(code);
  }
  add_branch(code, condition, body, otherwise);
}

static void select_loop(Selector *s, const Stmt *stmt) {
  Compiler *c = s->c;
  Value *stop = scalar(s, ir_add(c, stmt->value, ir_with_int(c, OP_MUL, stmt->count, stmt->step)));
  CountedLoop loop = {stop, stmt->step, .max_count = stmt->max_count};
  Value *now = begin_counted_loop(s, &loop, scalar(s, stmt->value));
  bind_variable(s, stmt->variable)->scalar = now;
  select_stmts(s, stmt->body);
  if (stmt->address)
    go_on_if(s, &loop, peek(s, WASM_I32, scalar(s, stmt->address), 0, s->code->current));
  end_counted_loop(s, &loop);
}

static void select_walk(Selector *s, const Stmt *stmt) {
  CountedLoop loop = {.stop = scalar(s, stmt->count)};
  Value *now = begin_counted_loop(s, &loop, constant(s->code, WASM_I64, 0));
  bind_variable(s, stmt->variable)->scalar = now;
  select_stmts(s, stmt->body);
  end_walk(s, &loop, scalar(s, stmt->value));
}

static void select_peek(Selector *s, const Stmt *stmt) {
  Value *value = peek(s, wasm_type(stmt->variable->type), scalar(s, stmt->address), stmt->offset,
                      s->code->current);
  add_instr(s->code, INSTR_PIN, value);
  define_variable(s, stmt->variable, value);
}

static void select_stmt(Selector *s, const Stmt *stmt) {
  switch (stmt->kind) {
  case STMT_LET: define_variable(s, stmt->variable, scalar(s, stmt->value)); break;
  case STMT_PEEK: select_peek(s, stmt); break;
  case STMT_POKE: poke(s, scalar(s, stmt->address), stmt->offset, scalar(s, stmt->value)); break;
  case STMT_RESERVE: select_reserve(s, stmt); break;
  case STMT_RECORD:
    add_instr(s->code, INSTR_CALL, scalar(s, stmt->value))->function = RECORD_FUNCTION;
    break;
  case STMT_STORE:
    select_stmts(s, stmt->body);
    select_stores(s, stmt);
    break;
  case STMT_IF: select_if(s, stmt); break;
  case STMT_LOOP: select_loop(s, stmt); break;
  case STMT_WALK: select_walk(s, stmt); break;
  case STMT_GROUP: select_stmts(s, stmt->body); break;
  case STMT_FUNCTION: select_function(s, stmt); break;
  case STMT_REPEAT:
    s->repeat = open_block(s->code, false);
    select_stmts(s, stmt->body);
    end_loop(s->code);
    break;
  case STMT_AGAIN: add_instr(s->code, INSTR_AGAIN, NULL)->body = s->repeat; break;
  case STMT_RETURN: select_return(s, stmt->value); break;
  case STMT_BLOCK:
  case STMT_ROW:
  case STMT_RUN: assert(!"lowering has replaced these");
  }
}

static void select_stmts(Selector *s, Stmts stmts) {
  for (int i = 0; i < stmts.count; i++) select_stmt(s, stmts.items[i]);
}

void select_export(Backend *backend, const Export *function) {
  Selector *s =
      begin_function(backend, function->name, function->has_result ? WASM_I32 : WASM_VOID);
  for (int i = 0; i < function->parameters.count; i++) {
    Expr *parameter = function->parameters.items[i];
    bind_variable(s, parameter)->scalar = add_parameter(s->code, wasm_type(parameter->type));
  }
  select_stmts(s, function->body);
  count_values(s);
}
