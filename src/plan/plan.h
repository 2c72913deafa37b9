// A plan: each stage's loops, and where it is computed and stored.
//
// It is made by actions, which are data. Schedule text or the planner for wasm gives them, and
// a plan keeps those that made it, so that it can be printed.
#ifndef PLAN_PLAN_H
#define PLAN_PLAN_H

#include "graph/graph.h"

typedef enum { LOOP_SERIAL, LOOP_PARALLEL, LOOP_VECTOR, LOOP_UNROLLED } LoopKind;

enum { NO_LOOP = -1 };

// Loops refer to one another by their index in the LoopPlan.
typedef struct {
  const char *name;
  LoopKind kind;
  Span span;       // of the directive that set its kind
  bool is_ordered; // it comes from a range whose points may affect one another
  bool is_inner;   // they do not, so long as it stays inside the ordered loops around it
  int dimension;   // the stage's dimension that it runs over, or NO_LOOP
  Expr *range;     // the range variable that it runs over, or NULL

  int factor; // if not 0, it was split into `outer` and `inner`
  int outer, inner;
  int parent; // the loop that it was split from

  int fused; // the loop that it was fused into
  int fused_outer, fused_inner;
} Loop;

typedef struct LoopPlan {
  Loop loops[MAX_LOOPS];
  int count;
  int order[MAX_LOOPS]; // the loops that are left, innermost first
  int depth;
  Expr *condition;       // of a specialization
  struct LoopPlan *next; // a definition's plan heads the list of its specializations
} LoopPlan;

// A loop of a stage, or the root if `stage` is NULL.
typedef struct {
  Stage *stage;
  const char *loop;
  Span span;
} Level;

// What lowering does for a stage wherever it applies, unless the plan says to go without.
typedef enum {
  TECHNIQUE_UNROLLING,
  TECHNIQUE_TABLES,
  TECHNIQUE_GATHER_PASSES,
  TECHNIQUE_VECTOR_REDUCTIONS,
  TECHNIQUE_SKIPPING,
  TECHNIQUE_INTERLEAVING,
  TECHNIQUE_COLUMN_TABLES,
  TECHNIQUE_REGISTERS,
  TECHNIQUE_COUNT,
  // `explain` names these too, but they cannot be turned off by name.
  SHORTCUT_MULTIPLIED_MEANS = TECHNIQUE_COUNT,
  SHORTCUT_PAIRED_PRODUCTS,
  SHORTCUT_ROWS_IN_PHASE,
  REPORTED_COUNT,
} Technique;

typedef unsigned TechniqueSet;
extern const char *const technique_names[REPORTED_COUNT];

// A stage's first few definitions take turns on each strip, while it is in the cache.
typedef struct {
  int definitions; // 0 if there is no such pass
  int dimension, size;
  Span span;
} SharedPass;

typedef struct {
  bool is_inlined, has_store_level;
  Level compute, store;
  int storage_order[MAX_STAGE_DIMENSIONS]; // innermost first
  LoopPlan **loops;                        // for each definition, from first need
  SharedPass pass;
  TechniqueSet omitted;
  TechniqueSet reported; // those that lowering found a use for, of the few that `explain` names
  Span loop_directive;   // the last one given, if any
  bool has_loop_actions;
  Stages guests; // those computed or stored at its loops
} Placement;

typedef enum {
  ACTION_SPLIT,
  ACTION_FUSE,
  ACTION_TILE,
  ACTION_TILE_RENAMING,
  ACTION_REORDER,
  ACTION_VECTORIZE,
  ACTION_UNROLL,
  ACTION_PARALLEL,
  ACTION_COMPUTE_ROOT,
  ACTION_COMPUTE_AT,
  ACTION_COMPUTE_INLINE,
  ACTION_STORE_ROOT,
  ACTION_STORE_AT,
  ACTION_REORDER_STORAGE,
  ACTION_UPDATE,
  ACTION_SPECIALIZE,
  ACTION_RFACTOR,
  ACTION_SEPARATE,
  ACTION_RUNNING,
  ACTION_LADDER,
  ACTION_SHARE_TAPS,
  ACTION_SCAN,
  ACTION_SHARE_PASS,
  ACTION_WRAP,
  ACTION_WITHOUT,
  ACTION_COUNT,
} ActionKind;

// Only one of the first four is set.
typedef struct {
  const char *name;
  Stage *stage;
  Expr *condition;
  int64_t number;
  Span span;
} Argument;

typedef struct {
  ActionKind kind;
  const Argument *arguments;
  int count;
  Span span;
} Action;

// The actions of one line of a schedule.
typedef struct {
  Stage *stage;
  ARRAY(Action) actions;
} Chain;

typedef ARRAY(Chain *) Chains;

typedef struct {
  Compiler *c;
  Program *program;
  ARRAY(Placement *) placements; // by the stages' serials
  Chains chains;
  bool is_reference;   // nothing is to be done that it does not ask for
  bool keeps_branches; // its target does not partition loops to be rid of them
} Plan;

// What a chain's next action applies to.
typedef struct {
  Compiler *c;
  Plan *whole;
  Stage *stage;
  Definition *definition;
  LoopPlan *plan;
  Span span; // of the action
  Chain *chain;
} Target;

// plan.c
Plan *new_plan(Compiler *c, Program *program);
Plan *reference_plan(Compiler *c, Program *program);
// Gives the stages that have been added their first placements.
void extend_plan(Plan *plan);
LoopPlan *loops_of(const Plan *plan, const Stage *stage, int definition);
Target target_of(Plan *plan, Stage *stage, int definition);
// Call it after the last action. It fails if the plan is illegal.
void finish_plan(Plan *plan);
// The inside of a schedule block that makes the same plan.
const char *plan_text(const Plan *plan);

// actions.c
typedef struct {
  const char *name, *usage;
  // A letter for each argument, the last of which repeats: n for a name, i for an integer, s for a
  // stage, p for the dotted name of a new one, and c for a condition.
  const char *signature;
  int fewest, most;
  void (*apply)(Target *t, const Action *action);
} Directive;

extern const Directive directives[ACTION_COUNT];
void apply_action(Target *t, Action action);

// directives.c
struct Elaborator;
Plan *plan_from_text(struct Elaborator *e, const Node *block);

// loops.c
int dimension_named(const Target *t, const Argument *argument);
LoopPlan *default_loops(Compiler *c, const Stage *stage, const Definition *definition);
int position_of(const LoopPlan *plan, const char *name); // in `order`, or NO_LOOP
int find_position(const Target *t, const char *name, Span span);
const char *loop_names(Compiler *c, const LoopPlan *plan);
// Gives the inner loop.
Loop *split_loop(const Target *t, int position, const char *outer, const char *inner,
                 int64_t factor);
void fuse_loops(const Target *t, int inner_position, int outer_position, const char *name);
void reorder_loops(const Target *t, const int *positions, int count);
void set_loop_kind(const Target *t, Loop *loop, LoopKind kind);

// rfactor.c
void factor_definition(Target *t, const Action *action);

// registers.c: for a plan that has been checked.
void keep_tiles_in_registers(Plan *plan);

// legality.c
void check_placements(const Plan *p);

static inline Placement *placement_of(const Plan *plan, const Stage *stage) {
  return plan->placements.items[stage->serial];
}

static inline bool is_inlined_by_default(const Stage *stage) {
  return stage->definitions.count == 1 && !stage->stays_at_root && !stage->is_lifted;
}

static inline bool is_inlined(const Plan *plan, const Stage *stage) {
  return placement_of(plan, stage)->is_inlined;
}

static inline bool has_technique(TechniqueSet omitted, Technique technique) {
  return !(omitted >> technique & 1);
}

// The dimension that the loop was split from, or NO_LOOP.
static inline int whole_dimension(const LoopPlan *plan, const Loop *loop) {
  while (loop->parent != NO_LOOP) loop = &plan->loops[loop->parent];
  return loop->dimension;
}

static inline Loop *loop_at(LoopPlan *plan, int position) {
  return &plan->loops[plan->order[position]];
}

#endif
