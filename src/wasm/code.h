// A function's code as a graph of values. Equal values are one value, and each is placed in the
// outermost block that has its args, which shares and hoists them with no further pass.
#ifndef WASM_CODE_H
#define WASM_CODE_H

#include "support/map.h"
#include "support/sizes.h"
#include "support/text.h"
#include "wasm/opcodes.h"

typedef struct Value Value;
typedef struct WasmBlock WasmBlock;
typedef ARRAY(Value *) Values;

// A parameter, or a local that changes.
typedef struct {
  WasmType type;
  int local;
} Cell;

// What makes two values equal.
typedef struct {
  int opcode; // W_LOCAL_GET reads the Cell `tag`
  WasmType type;
  int lane, version;
  Value *args[3];
  const void *tag; // of a load: the memory that it reads
  union {
    int64_t immediate; // a constant's bits, a memory offset or a function's index
    uint8_t bytes[VECTOR_BYTES];
  };
} Operation;

struct Value {
  Operation operation;
  WasmBlock *home;
  int id;
  uint32_t hash;
  Value *same_bucket;
  const struct BytePick *picks; // of a shuffle: where each byte comes from
  bool is_anchored;             // a store holds it in its home
  // For the encoder:
  int uses, local;
  bool is_emitted, is_used_inside;
};

typedef enum {
  INSTR_EFFECT, // values: one store
  INSTR_PIN,    // values: to be computed here at the latest
  INSTR_ASSIGN, // cells = values, all at once
  INSTR_CALL,   // function(values); the result, if any, goes to cells
  INSTR_IF,     // values: the condition; body, otherwise
  INSTR_LOOP,   // body
  INSTR_AGAIN,  // restarts the loop whose body is `body`, if values has no false condition
  INSTR_RETURN, // values
  INSTR_SPEND,  // values: the fuel to take; see pauses.c
} InstrKind;

typedef struct {
  InstrKind kind;
  Values values;
  ARRAY(Cell *) cells;
  WasmBlock *body, *otherwise;
  int function;
  double unwatched;  // of a loop or a call: the most instructions that it runs and has not watched
  bool may_pause;    // it spends fuel, or calls a function that does
  int last_pause;    // for the encoder: the number of the last in it, or 0
  int values_before; // how many of its block's values had been made by its end
} Instr;

struct WasmBlock {
  WasmBlock *parent;
  int depth;
  bool is_open;
  bool is_conditional; // loads stay inside, since they may be out of bounds when it is skipped
  bool is_lazy;        // so does all else, unless it can leave a loop too
  ARRAY(Instr *) instrs;
  Values values;
  ARRAY(int) expired;    // for the encoder: locals to free once the current instruction ends
  int label, last_pause; // for the encoder: a loop's depth in wasm blocks; as in an Instr
};

typedef struct {
  Compiler *c;
  const char *name;
  ARRAY(Cell *) parameters, cells;
  WasmType result;
  WasmBlock *root, *current;
  Value **buckets;
  int bucket_count, value_count;
  bool may_pause;
  int first_global;
  ARRAY(WasmType) globals; // where it keeps its locals while paused; the encoder lists them
} Code;

enum { FUEL_GLOBAL };

Code *new_code(Compiler *c, const char *name, WasmType result);
Value *add_parameter(Code *code, WasmType type);
Cell *new_cell(Code *code, WasmType type);
// The cell's content at this point of the current block.
Value *read_cell(Code *code, Cell *cell);

// `at_least` is a block that the value must not leave, or NULL.
Value *make_value(Code *code, Operation operation, WasmBlock *at_least);
Value *op1(Code *code, int opcode, WasmType type, Value *a);
Value *op2(Code *code, int opcode, WasmType type, Value *a, Value *b);
Value *op3(Code *code, int opcode, Value *a, Value *b, Value *c); // of a's type
Value *lane_op(Code *code, int opcode, WasmType type, int lane, Value *a, Value *b);
// These take an I32_ or F32_ instruction, and use its form for the operands' type.
Value *arithmetic(Code *code, int opcode, Value *a, Value *b);
Value *compare(Code *code, int opcode, Value *a, Value *b);
Value *constant(Code *code, WasmType type, int64_t bits);
Value *vector_constant(Code *code, const uint8_t bytes[VECTOR_BYTES]);
Value *repeated_constant(Code *code, int bits, int64_t value);

Instr *add_instr(Code *code, InstrKind kind, Value *value);
void add_effect(Code *code, Operation operation);
void assign(Code *code, Cell *cell, Value *value);
WasmBlock *open_block(Code *code, bool is_conditional);
WasmBlock *close_block(Code *code);
void add_branch(Code *code, Value *condition, WasmBlock *body, WasmBlock *otherwise);
// Each ends the current block and adds it to its parent.
void end_if(Code *code, Value *condition);
void end_loop(Code *code);
WasmBlock *innermost_conditional(const Code *code);

static inline WasmBlock *deeper(WasmBlock *a, WasmBlock *b) {
  return !b || (a && a->depth >= b->depth) ? a : b;
}

static inline Value *vector_op1(Code *code, int opcode, Value *a) {
  return op1(code, opcode, WASM_V128, a);
}

static inline Value *vector_op2(Code *code, int opcode, Value *a, Value *b) {
  return op2(code, opcode, WASM_V128, a, b);
}

// encode.c
void append_unsigned(Compiler *c, Text *out, uint64_t value);
void append_byte(Compiler *c, Text *out, int byte);
void encode_code(Code *code, Text *out);

#endif
