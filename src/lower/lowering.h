// What the files of lowering share.
#ifndef LOWER_LOWERING_H
#define LOWER_LOWERING_H

#include "analysis/regions.h"
#include "lower/lower.h"

// Where a stage's values are, while the code that reads it is made.
typedef struct {
  Buffer *buffers;       // for each component; NULL until it has been produced
  ARRAY(int) windows[2]; // the offsets of its sliding windows' records: in the frame, and local
  int store_depth;       // the loop depth of its store level
  int last_use;          // of a stage at root: the index of the last root stage that needs it
  Expr *copy_bytes;      // of an iteration's state: how far on its second copy lies

  Expr *resumes;    // of a recurrence: whether the first slice of its box is already held
  Expr *earliest;   // or NULL: the first of its slices that outer loops computed its producers for
  const Box *valid; // the part that holds values, for the code now being made
} StageState;

typedef struct {
  int offset;   // in the frame
  int last_use; // it is free once this stage has been produced
} RootSlot;

typedef struct {
  Stage *stage;
  Box box;
} LookupTable;

typedef struct {
  Compiler *c;
  Program *program;
  Plan *plan;
  Map *codes;
  LowerOptions options;
  Module *module;
  bool has_loops;
  Stmts body; // until it becomes the module's exports
  Expr *frame, *local;
  Map states, rings;
  ARRAY(RootSlot) root_slots;
  ARRAY(LookupTable) tables;
  int loop_depth;
  Expr *epoch;      // i64, inside an iteration: no other turn of any has the same
  int epoch_offset; // in the frame, of their count so far
  bool is_in_parallel;
  double copies; // how many times unrolled loops around here repeat the code
} Lowering;

StageState *state_of(Lowering *l, const Stage *stage);

// arguments.c: reads params, inputs' extents and outputs' regions into their variables, and gives
// the descriptors.
Expr **read_arguments(Compiler *c, const Program *program, Expr *arguments, Stmts *out);
// The part of an input that is there to be read.
Box *supplied_box(Compiler *c, const Program *program, int input, Expr *arguments, Stmts *out);
// Where the arguments hold the first coordinate of a buffer's box, and after it the last.
int box_offset(const Program *program, int buffer, int d);

// code/
void make_tables(Lowering *l);
// A stage that is filled over the box at the start of each run.
Stage *new_table(Lowering *l, Exprs variables, Exprs values, const Box *box);
void make_column_tables(Lowering *l);
// The values of every definition that is computed, unless the plan is the reference. `report` is
// made of each stage that changes.
void rewrite_codes(Lowering *l, Rewriter *rewriter, TechniqueSet report);
void multiply_means(Lowering *l);
void let_unread_state_run_on(Lowering *l);
void hoist_uniforms(Lowering *l);
void widen_reductions(Lowering *l);

// partition/, gathers/
void partition_loops(Lowering *l);
void lower_runs(Lowering *l);

// nest/roots.c
void build_loops(Lowering *l);
void bind_ports(Lowering *l);

// levels.c: produces the stages that are computed at one level, from what `regions` needs.
void produce_stages(Lowering *l, Regions *regions, Stages stages, int end_index, Stmts *out);
Expr *extent_of(Compiler *c, const Box *box, int d);

// definitions.c: `boxes` are what definition_boxes gives.
void produce_stage(Lowering *l, Stage *stage, const Box *boxes, Expr *condition, Stmts *out);

// turns.c: the loop of an iteration, whose state has been produced.
typedef struct {
  const Iteration *iteration;
  Stmt *loop;
  int flip;      // the offset in the frame of how far on the state now lies
  Buffer *first; // the state's first copy
  Expr *outer_epoch;
  Expr *is_tested; // whether this turn ends by looking for a change
} Turns;

Turns begin_turns(Lowering *l, const Iteration *iteration, Expr *live, Stmts *out);
// Call it once `changed` has been produced, where `is_tested`.
void end_turns(Lowering *l, const Turns *turns, Stmts *out);

// storage.c, sliding.c
typedef struct {
  Box box;            // what the memory is laid out for
  int ring_dimension; // or NO_LOOP
  Box held;           // what it holds of the stage, once that has been produced
  bool is_kept;       // it outlives one production
  int slot;           // if kept: its offset in the frame or in local memory
  int sliding_dimension;
} Storage;

void bind_port(Lowering *l, const Port *port, Expr *descriptor, Stmts *out);
void allocate_stage(Lowering *l, Stage *stage, const Storage *storage, Stmts *out);
// Claims zeroed bytes that each task at this point has to itself.
int claim_bytes(Lowering *l, int bytes, int alignment);
Expr *claimed_base(const Lowering *l);
enum { SLOT_BYTES = 16 };
// Cuts `need` down to what earlier iterations have not left behind. Gives the dimension that
// slides, or NO_LOOP.
int slide_window(Lowering *l, Stage *stage, Box *need, Expr **has_work, Storage *storage,
                 Stmts *out);

// Forgets what the stage's windows hold.
void forget_windows(Lowering *l, const Stage *stage, Stmts *out);
// A read of a stage that has been produced, at a site that has been lowered.
Expr *read_from_memory(Lowering *l, const Expr *read, Expr **site);
Expr **site_in_memory(Lowering *l, const Stage *stage, Expr **site);

// trace.c: these add nothing unless the kernel traces.
typedef enum {
  TRACE_TASK = 1,
  TRACE_TASK_END,
  TRACE_KEEP,
  TRACE_DISCARD,
  TRACE_VECTOR,
  TRACE_COMPUTE,
  TRACE_LOAD
} TraceEvent;
void trace_event(Lowering *l, TraceEvent event, const Stage *stage, Stmts *out);
void trace_box(Lowering *l, const Stage *stage, const Box *box, Stmts *out);

// nest.c
// A loop from 0, one deeper than `loop_depth`, which the caller lowers again after its body.
Stmt *begin_loop(Lowering *l, const Stage *stage, const char *name, Expr *count, Stmts *out);
// Makes each turn of the loop a task. No loop around it may be parallel.
void begin_tasks(Lowering *l, const Stage *stage, Stmt *loop);
// After the body of any loop.
void end_tasks(Lowering *l, const Stage *stage, Stmt *loop);
bool asks_for_threads(const Plan *whole, const Stage *stage);
void lower_definition(Lowering *l, Stage *stage, const Definition *definition, const Box *box,
                      Stmts *out);

// print.c
void print_loops(Compiler *c, Text *text, Stmts stmts);
// The definitions' code until there are loops, and then the statements.
const char *lowering_text(const void *lowering);

// verify.c: false, if the statements are malformed.
bool is_well_formed(const Lowering *l);

// tasks/
Stmt *add_function(Compiler *c, Stmts *out, const char *subject);
void outline_functions(Compiler *c, Stmts *stmts, const char *subject);
void make_coroutine(Lowering *l);
// Loops up to this long stay in the coroutine, if they have other loops to hand out.
enum { FEW_ITERATIONS = 4 };

#endif
