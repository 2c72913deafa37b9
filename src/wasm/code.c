#include "wasm/code.h"

#include "support/diagnostics.h"
#include "support/work.h"

enum { WORK_OF_MAKING = 4 };

WasmBlock *open_block(Code *code, bool is_conditional) {
  WasmBlock *block = NEW(code->c, WasmBlock);
  block->parent = code->current;
  block->depth = code->current ? code->current->depth + 1 : 0;
  block->is_open = true;
  block->is_conditional = is_conditional;
  return code->current = block;
}

WasmBlock *close_block(Code *code) {
  WasmBlock *block = code->current;
  block->is_open = false;
  code->current = block->parent;
  return block;
}

WasmBlock *innermost_conditional(const Code *code) {
  WasmBlock *block = code->current;
  while (!block->is_conditional) block = block->parent;
  return block;
}

Code *new_code(Compiler *c, const char *name, WasmType result) {
  Code *code = NEW(c, Code);
  code->c = STATE(c);
  code->name = name;
  code->result = result;
  code->root = open_block(code, true);
  return code;
}

static uint32_t hash_operation(const Operation *operation) {
  uint32_t words[VECTOR_BYTES / 4];
  memcpy(words, operation->bytes, sizeof words);
  uint32_t hash = mix_hash((uint32_t)operation->opcode, (uint32_t)operation->lane << 16);
  for (int i = 0; i < COUNT(words); i++) hash = hash * 31 + words[i];
  for (int i = 0; i < 3 && operation->args[i]; i++)
    hash = mix_hash(hash, (uint32_t)operation->args[i]->id);
  return mix_hash(hash, (uint32_t)operation->version);
}

static bool are_equal(const Operation *a, const Operation *b) {
  return a->opcode == b->opcode && a->args[0] == b->args[0] && a->args[1] == b->args[1] &&
         a->args[2] == b->args[2] && a->lane == b->lane && a->tag == b->tag &&
         a->version == b->version && memcmp(a->bytes, b->bytes, VECTOR_BYTES) == 0;
}

static void insert(Code *code, Value *value) {
  Value **bucket = &code->buckets[value->hash & (uint32_t)(code->bucket_count - 1)];
  value->same_bucket = *bucket;
  *bucket = value;
}

static void grow_buckets(Code *code) {
  Value **old = code->buckets;
  int old_count = code->bucket_count;
  code->bucket_count = MAX(64, 4 * old_count);
  code->buckets = NEW_ARRAY(code->c, Value *, code->bucket_count);
  for (int i = 0; i < old_count; i++) {
    for (Value *value = old[i], *next = NULL; value; value = next) {
      next = value->same_bucket;
      if (value->home->is_open) insert(code, value);
    }
  }
}

static Value *new_value(Code *code, const Operation *operation, WasmBlock *home) {
  if (code->value_count == MAX_FUNCTION_VALUES)
    fail(code->c, "limit", NO_SPAN, "%s makes too much code\ninline, unroll or vectorize less",
         STATE(code->c)->subject ? STATE(code->c)->subject : "this program");
  Value *value = NEW(code->c, Value);
  value->operation = *operation;
  value->home = home;
  value->id = ++code->value_count;
  PUSH(code->c, home->values, value);
  return value;
}

// The deepest lazy block that lies between the home and here with no loop around it, if any.
static WasmBlock *sunk_into_lazy(const Code *code, WasmBlock *home) {
  WasmBlock *lazy = NULL;
  for (WasmBlock *block = code->current; block->depth > home->depth; block = block->parent) {
    if (!block->is_conditional) lazy = NULL;
    if (block->is_lazy && !lazy) lazy = block;
  }
  return lazy ? lazy : home;
}

Value *make_value(Code *code, Operation operation, WasmBlock *at_least) {
  if (code->value_count >= code->bucket_count) grow_buckets(code);
  spend(code->c, WORK_OF_MAKING);
  uint32_t hash = hash_operation(&operation);
  Value *value = code->buckets[hash & (uint32_t)(code->bucket_count - 1)];
  for (; value; value = value->same_bucket) {
    if (value->hash == hash && value->home->is_open && are_equal(&value->operation, &operation))
      return value;
  }
  WasmBlock *home = deeper(code->root, at_least);
  for (int i = 0; i < 3 && operation.args[i]; i++) home = deeper(home, operation.args[i]->home);
  value = new_value(code, &operation, sunk_into_lazy(code, home));
  value->hash = hash;
  insert(code, value);
  return value;
}

static Value *cell_value(Code *code, Cell *cell, WasmBlock *home) {
  return new_value(code, &(Operation){W_LOCAL_GET, cell->type, .tag = cell}, home);
}

Value *add_parameter(Code *code, WasmType type) {
  Cell *cell = NEW(code->c, Cell);
  *cell = (Cell){type, code->parameters.count};
  PUSH(code->c, code->parameters, cell);
  return cell_value(code, cell, code->root);
}

Cell *new_cell(Code *code, WasmType type) {
  Cell *cell = NEW(code->c, Cell);
  cell->type = type;
  PUSH(code->c, code->cells, cell);
  return cell;
}

Value *read_cell(Code *code, Cell *cell) {
  return cell_value(code, cell, code->current);
}

Value *op1(Code *code, int opcode, WasmType type, Value *a) {
  return make_value(code, (Operation){opcode, type, .args = {a}}, NULL);
}

Value *op2(Code *code, int opcode, WasmType type, Value *a, Value *b) {
  return make_value(code, (Operation){opcode, type, .args = {a, b}}, NULL);
}

Value *op3(Code *code, int opcode, Value *a, Value *b, Value *c) {
  return make_value(code, (Operation){opcode, a->operation.type, .args = {a, b, c}}, NULL);
}

Value *arithmetic(Code *code, int opcode, Value *a, Value *b) {
  return op2(code, arithmetic_for(opcode, a->operation.type), a->operation.type, a, b);
}

Value *compare(Code *code, int opcode, Value *a, Value *b) {
  return op2(code, comparison_for(opcode, a->operation.type), WASM_I32, a, b);
}

Value *lane_op(Code *code, int opcode, WasmType type, int lane, Value *a, Value *b) {
  return make_value(code, (Operation){opcode, type, lane, .args = {a, b}}, NULL);
}

Value *constant(Code *code, WasmType type, int64_t bits) {
  Operation operation = {for_type(I32_CONST, type), type, .bytes = {0}};
  operation.immediate = type == WASM_I32 ? (int32_t)(uint32_t)bits : bits;
  return make_value(code, operation, NULL);
}

Value *vector_constant(Code *code, const uint8_t bytes[VECTOR_BYTES]) {
  Operation operation = {V128_CONST, WASM_V128, .bytes = {0}};
  memcpy(operation.bytes, bytes, VECTOR_BYTES);
  return make_value(code, operation, NULL);
}

Value *repeated_constant(Code *code, int bits, int64_t value) {
  uint8_t bytes[VECTOR_BYTES];
  for (int i = 0; i < VECTOR_BYTES; i++) bytes[i] = (uint8_t)((uint64_t)value >> (8 * i % bits));
  return vector_constant(code, bytes);
}

Instr *add_instr(Code *code, InstrKind kind, Value *value) {
  Instr *instr = NEW(code->c, Instr);
  instr->kind = kind;
  instr->values_before = code->current->values.count;
  if (value) PUSH(code->c, instr->values, value);
  PUSH(code->c, code->current->instrs, instr);
  return instr;
}

void add_effect(Code *code, Operation operation) {
  add_instr(code, INSTR_EFFECT, new_value(code, &operation, code->current));
}

void assign(Code *code, Cell *cell, Value *value) {
  Instr *instr = add_instr(code, INSTR_ASSIGN, value);
  PUSH(code->c, instr->cells, cell);
}

void add_branch(Code *code, Value *condition, WasmBlock *body, WasmBlock *otherwise) {
  Instr *branch = add_instr(code, INSTR_IF, condition);
  branch->body = body;
  branch->otherwise = otherwise;
}

void end_if(Code *code, Value *condition) {
  add_branch(code, condition, close_block(code), NULL);
}

void end_loop(Code *code) {
  WasmBlock *body = close_block(code);
  add_instr(code, INSTR_LOOP, NULL)->body = body;
}
