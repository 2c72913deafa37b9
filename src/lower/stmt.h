// Statements: what lowering makes, and the back end takes.
#ifndef LOWER_STMT_H
#define LOWER_STMT_H

#include "abi.h"
#include "plan/inline.h"

// The memory that holds one component of a stage. After lowering, every read is of one of these.
typedef struct {
  Table table; // first, so that a read's table is its buffer
  Type element;
  int dimensions;
  Expr *origin;                        // a variable: the address that (0, 0, ...) would have
  Expr *strides[MAX_STAGE_DIMENSIONS]; // i32, in bytes
  int pixel_bytes;                     // of a few channels that lie side by side; else 0
  int ring_dimension;                  // or NO_LOOP
  Expr *ring_mask;
} Buffer;

typedef struct {
  Buffer *buffer;
  Expr *const *site;
  Expr *value;
} Store;

// Each comment lists the fields that the kind uses. Addresses are i32, and wrap.
typedef enum {
  STMT_LET,     // variable = value
  STMT_PEEK,    // variable = memory[address + offset]
  STMT_POKE,    // memory[address + offset] = value
  STMT_RESERVE, // variable = env.reserve(address, value)
  STMT_RECORD,  // env.record(value)
  STMT_STORE, // body, then stores for every value of the lanes, all computed before any is written
  STMT_IF,    // value, body, otherwise
  STMT_LOOP,  // variable (i64) takes `count` values from `value` by `step`; count > 0; body
  // A STMT_LOOP with an address also ends once its body leaves memory[address] as 0.
  STMT_WALK,  // variable (i64) starts at 0, and after the body takes `value`, until that is `count`
  STMT_GROUP, // body
  STMT_FUNCTION, // body, as a function of its own
  STMT_REPEAT,   // body, which STMT_AGAIN restarts
  STMT_AGAIN,
  STMT_RETURN, // value, if the function is exported and has a result
  // These last only until the pass that is named. Their `body` is one store.
  STMT_BLOCK, // partition: body, if value holds and it has a form that applies; else otherwise
  STMT_ROW,   // partition: the same, for all the blocks of a line
  STMT_RUN,   // gathers: body, for the blocks of a line that start from value up to count
} StmtKind;

// The points that a loop of blocks covers.
typedef struct {
  Expr *start;         // the variable for where a block starts, in steps of the alignment
  Expr *first, *count; // of the points
  int width, alignment;
  bool shifts;                   // a last block may move inwards, and redo some points
  Expr *rest_first, *rest_count; // the variables for some points that no block covers
} Line;

typedef struct Stmt Stmt;
typedef ARRAY(Stmt *) Stmts;

struct Stmt {
  StmtKind kind;
  const char *label;   // what the loop nest's text shows, if anything
  const char *subject; // the stage that a group or function produces, for errors and profiles
  Expr *variable, *value, *address, *count;
  int offset, step;
  bool is_parallel;
  bool is_one_row; // a STMT_LOOP whose body is not worth a function of its own
  bool ends_step;  // a STMT_GROUP that counts towards progress
  bool reads_own;  // a STMT_STORE that reads what it writes
  double max_count;
  Stmts body, otherwise;
  Exprs lanes; // innermost first; each ranges from 0
  ARRAY(Store) stores;
  Map valid_boxes;      // of a STMT_STORE: the part of each buffer that holds values when it runs
  TechniqueSet omitted; // of a STMT_STORE
  Placement *placement; // of its stage, unless it omits every technique
  const Line *line;
};

typedef struct {
  const char *name;
  Exprs parameters;
  bool has_result;
  Stmts body;
} Export;

enum { LOCAL_HEADER_BYTES = 16 }; // written and never read: see wasm/pacing.c

typedef struct {
  ARRAY(Export) exports;
  Expr *frame, *local; // NULL in a guard
  // Variables that outlive a call, with their offsets in the frame.
  Map frame_offsets;
  int frame_bytes, local_bytes, steps;
  bool records; // it imports env.record
} Module;

Stmt *add_stmt(Compiler *c, Stmts *out, StmtKind kind);
// Visits each statement after those inside it.
void visit_stmts(Stmts stmts, void (*visit)(Compiler *c, Stmt *stmt), Compiler *c);
void add_assignment_to(Compiler *c, Stmts *out, Expr *variable, Expr *value);
// Each of these three gives the variable that it makes.
Expr *add_let(Compiler *c, Stmts *out, const char *name, Expr *value, Range range);
Expr *add_peek(Compiler *c, Stmts *out, const char *name, Type type, Expr *address, int offset);
// Names the value only if it is too deep to repeat.
enum { SHALLOW_DEPTH = 8 };
Expr *add_let_if_deep(Compiler *c, Stmts *out, const char *name, Expr *value, Range range);
// Boxes that are made from one another would grow without end, so deep ends get names.
void name_ends(Compiler *c, Box *box, int dimensions, Stmts *out);
void add_peek_into(Compiler *c, Stmts *out, Expr *variable, Expr *address, int offset);
void add_poke(Compiler *c, Stmts *out, Expr *address, int offset, Expr *value);
// Gives the list to put the body in, which is `out` itself if the condition always holds.
Stmts *add_if(Compiler *c, Stmts *out, Expr *condition);
// Gives the loop, whose body so far sets the i32 variable. The ends are i64.
Stmt *add_range(Compiler *c, Stmts *out, Expr *variable, Expr *begin, Expr *end);
void add_return(Compiler *c, Stmts *out, Expr *value);
int loop_depth_of(const Expr *e);
// Each store's value, and then each one's indices.
Exprs stored_expressions(Compiler *c, const Stmt *stmt);
void replace_stored_expressions(Compiler *c, Stmt *stmt, Expr *const *expressions);
bool has_branches(Compiler *c, const Stmt *stmt);
void rewrite_stores(Rewriter *rewriter, Stmt *stmt);

// A product of two values that fit 16 bits.
bool is_short_product(const Expr *e);
// Whether the offset is a plain load, times a factor that is the same in every lane.
bool is_scaled_load(Compiler *c, const Expr *offset);

static inline Buffer *buffer_read_by(const Expr *read) {
  return (Buffer *)read->table;
}

#endif
