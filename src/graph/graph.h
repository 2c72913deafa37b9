// A program as typed stages, with its defs, loops and consts expanded.
#ifndef GRAPH_GRAPH_H
#define GRAPH_GRAPH_H

#include "ambrotype.h"
#include "ir/paths.h"
#include "ir/rewrite.h"
#include "support/limits.h"
#include "support/map.h"
#include "support/sizes.h"
#include "syntax/tree.h"

typedef struct Stage Stage;
typedef ARRAY(Stage *) Stages;

// A read or a reduction, and the conditions under which it is made.
typedef struct {
  Expr *expr;
  const Path *path;
} Use;

// A stage's first definition, or one of its updates.
typedef struct {
  Expr **site;   // where it stores; a pure dimension holds the stage's own variable
  Expr **values; // for each component
  Expr *filter;
  Exprs ranges; // its range variables, innermost first
  Span span;
  int index; // among its stage's
  ARRAY(Use) reads, folds;
  // The filter is a `while`: for each value of the pure variables, the first false ends the update.
  bool stops;
  const Path *path; // of its site, which no condition narrows
} Definition;

// An input or an output.
typedef struct {
  const Node *declaration;
  const char *name;
  Type type;
  int dimensions;
  Expr *extents[AMBRO_MAX_DIMENSIONS];
  Expr *given_extents[AMBRO_MAX_DIMENSIONS]; // of an input: those in its descriptor
  // Of an output: the variables for the ends of the region to compute, or NULL for all of it.
  Expr *first[AMBRO_MAX_DIMENSIONS], *last[AMBRO_MAX_DIMENSIONS];
  int32_t strides[AMBRO_MAX_DIMENSIONS];
  Stage *stage;
} Port;

typedef struct {
  const char *name;
  Type type;
  Expr *variable;
  Expr *fallback, *min, *max; // constants, or NULL
  bool includes_max;
} Param;

// A stage that has one is computed a slice at a time. Its first definition makes the first slice
// that is needed, and its one update makes each of the others from the slice before, over a range
// that lowering sets. That update reads nothing that the first definition would not.
typedef struct {
  int dimension;
  Expr *period; // if not NULL, it runs backwards, from just before the next multiple of this i64
} Recurrence;

// An `iterate`. The graph has one turn of it, from `state` to `next`, and the back ends repeat that
// with the two swapped. So what the definition of `state` says holds only for the first turn.
typedef struct Iteration {
  struct Iteration *outer; // the one whose step it is written in, or NULL
  Stage *state, *next;
  Stage *changed; // one i32: whether they differ
  Stage *result;  // the boundary condition through which all else reads `next`
  Expr *turns;    // i64, at least 1
  int bounded;    // how many extents were given
  Expr *lo[MAX_STAGE_DIMENSIONS], *hi[MAX_STAGE_DIMENSIONS]; // i64: the box that both hold
} Iteration;

struct Stage {
  Table table;    // as the graph reads it
  Table computed; // as code reads it: see computed_table()
  int serial;     // in Program.all_stages
  int index;      // in Program.stages, or -1 if no output needs it
  int dimensions;
  Expr *variables[MAX_STAGE_DIMENSIONS];
  Type declared;                   // or TYPE_NONE
  ARRAY(Definition *) definitions; // none for an input
  Port *port;                      // the buffer it is read from or written straight into
  Expr **extents;                  // of an input or a table, outside which it cannot be read
  Recurrence *recurrence;          // or NULL
  Span span;
  Expr *has_source;      // of a boundary condition that cannot be read unless this holds
  bool is_boundary;      // it may be read at any i32 coordinates
  bool stays_at_root;    // it defines an output
  bool is_lifted;        // the compiler made it, to compute something once
  bool is_copy;          // the compiler made it, to fill an output from a stage's own storage
  bool is_helper;        // a plan made it, from a part of its reader
  double variable_reach; // see variable_reach()
  double range_paths;    // how many ways lead from its value back to variables
  Stages readers;
  Iteration *iteration; // the innermost whose turns change it, or NULL
};

// A run is refused unless the condition holds.
typedef struct {
  Expr *condition;
  Diagnostic *refusal;
  Exprs findings; // the values that the refusal's detail names
} Requirement;

// What the guard needs to know of a reduction, beside its folds.
typedef struct {
  Expr *length; // f64
  Exprs terms;  // none unless it is a sum
  Span span;
} InlineReduction;

// One is filed under its innermost fold, and with this tag under its outermost.
enum { BY_OUTERMOST_FOLD = 1 };

typedef struct {
  const char *name;
  const Node *tree;
  struct Scope *scope;
  bool is_loaded;
} Import;

// Whether a statement of a module is a def that importers get.
bool is_exported(const Node *statement);

typedef struct Program {
  ARRAY(Port *) inputs, outputs;
  ARRAY(Param *) params;
  ARRAY(Requirement) requirements;
  ARRAY(Import *) imports;
  ARRAY(Iteration *) iterations;
  Stages stages; // those that outputs need, inputs too, each after all that it reads
  // Among those, a turn of an Iteration is all that follows its `state`, up to its `changed`.
  Stages all_stages; // in the order made
  Map reductions;    // from a Fold to an InlineReduction
  Map read_spans;
  bool has_regions; // it computes a box of each output
} Program;

// Has the program compute a box of each output. It spans each dimension whose extent a layout
// gives.
void add_regions(Compiler *c, Program *program, const AmbroLayout *layouts);

// Makes a stage with no definitions yet.
Stage *new_stage(Compiler *c, Program *program, int dimensions, const char *const *variable_names,
                 bool is_boundary);
// Gives the stage its first definition, which fixes its types.
void define_stage(Compiler *c, Stage *stage, Expr **values, int count);
Definition *add_definition(Compiler *c, Stage *stage, Expr **site, Expr **values);
// A name such as "owner.role" that no stage has.
const char *unused_stage_name(Compiler *c, const Program *program, const Stage *owner,
                              const char *role);
// A stage that holds what `source` holds.
Stage *new_copy_of(Compiler *c, Program *program, Stage *source);
// Call after changing any definition: finds reads, readers and the order of stages again.
void link_stages(Compiler *c, Program *program);
// The part of that which fills in one definition's reads and folds.
void find_reads(Compiler *c, const Stage *stage, Definition *definition);
// The stage's site, values and filter.
Exprs expressions_of(Compiler *c, const Stage *stage, const Definition *definition);
// Puts these indices in place of the stage's variables.
Rewriter instance_at(Compiler *c, const Stage *stage, Expr *const *indices);
// True when none of the definition's ranges is empty.
Expr *has_points(Compiler *c, const Definition *definition);
// The largest magnitude of any variable that affects the value other than through an input's
// indices, or -1 if none does.
double variable_reach(Compiler *c, Expr *e);
// Expressions that read the stage through this are simplified.
Table *computed_table(Stage *stage);
Type storage_type(const Stage *stage, int component);

// iterations.c
// Call it once the stages are linked: finds each state's other extents, and defines `changed`.
void close_iterations(Compiler *c, Program *program);
// The value of `changed`. One that `stops` at the first row that differs must run in order.
Expr *any_difference(Compiler *c, const Iteration *iteration, bool stops);

static inline bool is_state(const Stage *stage) {
  return stage->iteration && stage->iteration->state == stage;
}

static inline bool is_next_state(const Stage *stage) {
  return stage->iteration && stage->iteration->next == stage;
}

static inline bool holds_state(const Stage *stage) {
  return is_state(stage) || is_next_state(stage);
}

static inline Stage *stage_read_by(const Expr *read) {
  return read->table->stage;
}

static inline const char *stage_name(const Stage *stage) {
  return stage->table.name;
}

static inline bool is_input(const Stage *stage) {
  return stage->definitions.count == 0;
}

static inline bool is_table(const Stage *stage) {
  return stage->extents && !is_input(stage);
}

static inline bool has_updates(const Stage *stage) {
  return stage->definitions.count > 1;
}

static inline bool recurs_along(const Stage *stage, int d) {
  return stage->recurrence && stage->recurrence->dimension == d;
}

// Those whose reads say what it needs of other stages.
static inline int reading_definitions(const Stage *stage) {
  return stage->recurrence ? 1 : stage->definitions.count;
}

static inline bool is_pure_dimension(const Stage *stage, const Definition *definition, int d) {
  return definition->site[d] == stage->variables[d];
}

#endif
