// What the files of instruction selection share.
#ifndef WASM_SELECT_H
#define WASM_SELECT_H

#include "analysis/branches.h"
#include "ir/rewrite.h"
#include "lower/lanes.h"
#include "lower/stmt.h"
#include "wasm/code.h"

// A vector of any length, in as many v128s as it takes. An integer is held modulo 2^bits, and a
// bool as all ones or all zeros. Lanes past the end hold anything.
typedef struct {
  LaneSet shape;
  int lanes;
  int bits : 16, count : 16; // so that a Vec is 16 bytes: see FOURTH_WORD
  Value **parts;
} Vec;

typedef struct {
  Value *scalar;
  Vec vector;
  WasmBlock *block; // where it was made
} Binding;

typedef struct {
  Compiler *c;
  const Module *module;
  ARRAY(Code *) functions;
  int first_function_index, value_count;
  bool pauses; // long loops spend fuel, in place of looking at the status
} Backend;

// One function in the making.
typedef struct Selector {
  Compiler *c;
  Backend *backend;
  Code *code;
  struct Selector *caller;
  Values arguments; // the caller's values for the parameters
  Map variables;    // to Bindings
  WasmBlock *repeat;
  int next_version;

  // Of the statement in hand:
  Map scalars, vectors, fold_results, fold_ranks, lane_exprs;
  Map held; // to Bindings: the results of branches, and what was computed ahead of them
  Choices choices;
  Exprs lanes, folds;
  const Expr *known_to_hold; // that the fold inside the one in hand has steps
  const Stmt *stmt;
  WasmBlock *stmt_block;
  int stmt_version; // tells its reads of its own buffer from those of other statements
} Selector;

enum { RESERVE_FUNCTION, RECORD_FUNCTION };

// statements.c
void select_export(Backend *backend, const Export *function);
Binding *bind_variable(Selector *s, Expr *variable);
const Binding *find_variable(Selector *s, Expr *variable);
void return_if_stopped(Selector *s);

// loops.c
typedef struct {
  Value *stop; // what the counter reaches after the last step; there is at least one
  int step;
  double max_count;
  Cell *counter;
  Cell *goes_on; // or NULL
} CountedLoop;

// The most instructions that a block runs outside the loops that watch themselves.
double unwatched_in(const WasmBlock *block);
// Opens the loop's body, and gives the counter's value in it.
Value *begin_counted_loop(Selector *s, CountedLoop *loop, Value *first);
// Has the loop end after this step unless the value is 1.
void go_on_if(Selector *s, CountedLoop *loop, Value *test);
void end_counted_loop(Selector *s, const CountedLoop *loop);
// For a loop of a few steps, each of its own length.
void end_walk(Selector *s, const CountedLoop *loop, Value *next);

// scalars.c
WasmType wasm_type(Type type);
Value *scalar(Selector *s, Expr *e);
Value *scalar_operation(Selector *s, const Expr *e, Value *const *args);
Value *convert_scalar(Code *code, Type to, Type from, Value *value);

// lanes.c

int lane_count(const Selector *s, LaneSet shape);
// The lane of `part`, a subset of `whole`, that has the same values of its variables.
int lane_within(const Selector *s, LaneSet whole, int lane, LaneSet part);
// The expression for one lane of its own shape.
Expr *in_lane(Selector *s, Expr *e, LaneSet own, int lane);
// The bits of a lane constant, in each lane of the shape.
int64_t *lane_values(Selector *s, Expr *e, LaneSet shape);
Vec new_vec(Selector *s, LaneSet shape, int bits);
Vec vec_of_lanes(Selector *s, LaneSet shape, int lanes, int bits);
Vec constant_vec(Selector *s, Expr *e, LaneSet shape, int bits);
Vec splat(Selector *s, Expr *e, LaneSet shape, int bits);
Vec broadcast(Selector *s, Vec v, LaneSet shape);
// `range` says whether the lanes hold their values exactly, and with what sign.
Vec resize(Selector *s, Vec v, int bits, Range range);
Vec narrow_saturating(Selector *s, Vec v, bool is_unsigned);
Vec map1(Selector *s, int opcode, Vec a);
Vec map2(Selector *s, int opcode, Vec a, Vec b);
Vec map_with(Selector *s, int opcode, Vec a, Value *b);
Vec blend(Selector *s, Vec mask, Vec then, Vec otherwise);
// The narrowest lanes for these values that still fill a v128, or that are no wider than `wanted`.
int working_bits(const Selector *s, LaneSet shape, Type type, Range range, int wanted);

// vectors.c, floats.c, integers.c, idioms.c
Vec vector(Selector *s, Expr *e, LaneSet shape, int bits);
Vec lane_by_lane(Selector *s, Expr *e, LaneSet shape);
Range lane_range(const Expr *e);
// The lanes in which a comparison of numbers is made, for a user who wants these.
int compared_bits(const Selector *s, const Expr *e, LaneSet shape, int wanted);
// The lanes in which an operand of a mask arrives whatever its user wants, or else 0.
int arriving_bits(const Selector *s, const Expr *e, LaneSet shape);
// 0 for any other operation.
int bitwise_opcode(Op op);
Vec float_vector(Selector *s, Expr *e, LaneSet shape);
// Rounds or truncates, as `e` says, a float of `range` that is small enough to do so by adding.
Vec float_to_integer(Selector *s, Expr *e, LaneSet shape);
Vec round_small_float(Selector *s, Vec v);
// These may give lanes of any width that holds the value, or is at least `bits`.
Vec integer_vector(Selector *s, Expr *e, LaneSet shape, int bits);
bool match_idiom(Selector *s, Expr *e, LaneSet shape, int bits, Vec *result);
// If e is a clamp to the range of `type`, gives 32-bit lanes that `narrow` will saturate rightly.
bool match_unsaturated(Selector *s, Expr *e, LaneSet shape, Type type, Vec *result);

// shuffles.c
typedef struct BytePick {
  Value *source; // NULL for a byte that is zero, or that does not matter
  int index;     // in the source; ZERO_BYTE or ANY_BYTE if there is none
} BytePick;

enum { ZERO_BYTE = -1, ANY_BYTE = -2 };

Value *shuffle_bytes(Code *code, const BytePick picks[VECTOR_BYTES]);
BytePick byte_of(Vec v, int lane, int byte);

// addresses.c
typedef struct {
  Value *base;
  int offset; // not negative
} Address;

Address *lane_addresses(Selector *s, const Buffer *buffer, Expr *const *site, LaneSet shape);
// The part of the address, in bytes, that differs between lanes. NULL if any of that is a constant.
Expr *varying_offset(Selector *s, const Buffer *buffer, Expr *const *site);
Address address_without_varying(Selector *s, const Buffer *buffer, Expr *const *site, int extra);

// loads.c, stores.c
WasmBlock *earliest_load_block(Selector *s, const Buffer *buffer);
Value *scalar_load(Selector *s, Expr *read);
Vec vector_load(Selector *s, Expr *read, LaneSet shape, int bits);
// Lanes of two reads of one buffer in turn, each of `bits`. False if that is no cheaper than apart.
bool load_zipped(Selector *s, Expr *first, Expr *second, LaneSet shape, int bits, Vec *result);
void select_stores(Selector *s, const Stmt *stmt);

// pacing.c: call it before each store of a statement, with one `seen` for them all.
void pace_loads(Selector *s, Map *seen, Value *stored);
// Call it before each lane is loaded, with the vector and the count of lanes so far.
void pace_gather(Selector *s, Value *partial, int lanes);
// Call it for the address of each vector that is loaded.
void anchor_address(Selector *s, const Value *address);

// across.c: false if the fold has to be a loop.
bool reduce_across(Selector *s, const Expr *loop, Binding *result);
Vec prefix_across(Selector *s, const Expr *e, LaneSet shape, int wanted);

// cells.c: a scalar or a vector in locals that change.
typedef struct {
  Vec layout; // its parts are unused; no lanes for a scalar
  Cell **cells;
} Cells;

// The width of lanes that hold all of the value.
int whole_bits(const Selector *s, const Expr *e, LaneSet shape);
Cells new_cells(Selector *s, const Expr *like, LaneSet shape);
void add_assignment(Selector *s, Instr *assignment, const Cells *cells, Expr *value);
void read_cells(Selector *s, const Cells *cells, Binding *binding);
// The outermost block that has all that the expressions need.
WasmBlock *home_for(Selector *s, Exprs roots);

// branches.c
const Binding *held_value(const Selector *s, const Expr *e); // or NULL
Value *any_lane(Selector *s, Vec mask, bool truth);
const Binding *branch_result(Selector *s, Expr *when);

// folds.c
void find_folds(Selector *s, Expr *const *roots, int count);
const Binding *fold_result(Selector *s, Expr *pick);

#endif
