// What the files of the WebGPU back end share.
#ifndef WGSL_GPU_H
#define WGSL_GPU_H

#include "analysis/regions.h"
#include "wgsl/wgsl.h"

enum {
  NO_DIMENSION = -1,
  GRID_AXES = 3,
  WORD_BYTES = 4,
  // Every device allows a shader this many storage buffers, and this much workgroup memory.
  STORAGE_BINDINGS = 8,
  WORKGROUP_BYTES = 16384,
  WORKGROUP_SIDE = 16,
};

typedef enum { HOME_INLINE, HOME_TILE, HOME_BUFFER } HomeKind;

// Where a stage's values are kept, and how they are laid out there.
typedef struct Home {
  Table words; // first, so that a lowered read's table is its home
  HomeKind kind;
  Stage *stage;
  Box *boxes; // for each definition, and then the stored one; NULL if nothing is needed
  Box stored;

  // One invocation makes all the channels of `group` points along the row: a whole number of words.
  Type element;
  int row_dimension, channel_dimension;
  int first_channel, channels, group;

  // Of a buffer.
  int index; // in the report
  int box_slot, place_slot;
  Expr *origin, *row_start, *strides[MAX_STAGE_DIMENSIONS];

  // Of a tile: where it starts relative to its host's tile, and its size.
  int tile_offset[2], tile_extent[2];

  // Of a host.
  ARRAY(struct Home *) tiles;
  int tile_bytes;
  Expr *tile_start[2];
} Home;

typedef ARRAY(Home *) Homes;

typedef struct {
  const Stage *stage;
  const char *name, *summary, *wgsl;
  int grid_slot;
  Homes buffers;    // the one that it writes, and then those that it reads
  ARRAY(int) slots; // what its uniform block holds, after the header
} Dispatch;

// The plan is an array of words. The wrapper writes the outputs' boxes and the buffers' places, and
// the planner all the rest.
typedef struct {
  Compiler *c;
  Program *program;
  Plan *stage_plan; // which stages are inlined, and which are in tiles
  Map *codes;
  Map homes;
  Homes buffers;
  ARRAY(Dispatch *) dispatches;
  Text iterations; // for the report
  Map atomic_ops;  // from an update that scatters atomically to an Op for each component
  Expr *arguments, *plan;
  Stmts planner;
  int slot_count;
  Map slots; // from a value to where the plan holds it
} Gpu;

static inline bool is_wide(Type type) {
  return type != TYPE_NONE && type_bytes(type) > WORD_BYTES;
}

static inline Home *home_of_stage(const Gpu *gpu, const Stage *stage) {
  return map_get(&gpu->homes, stage);
}

static inline int workgroup_width(const Home *home) {
  return home->group > 1 ? WORKGROUP_SIDE / 2 : WORKGROUP_SIDE;
}

// restructure.c
// Gives the kind of each rewrite that it made, for `explain`.
Chains add_gpu_stages(Compiler *c, Program *program);
// Call it once the boxes are known: an atomic update no longer reads its own stage.
void choose_atomic_updates(Gpu *gpu);

// planner.c
void plan_boxes(Gpu *gpu);
int plan_values(Gpu *gpu, Expr *const *values, int count);
// Where the plan holds a uniform value, or a variable of a buffer's place.
int slot_of(Gpu *gpu, Expr *value);
bool is_planned(const Gpu *gpu, const Expr *e);
Expr *planned_variable(Gpu *gpu, const char *name);
Module *finish_planner(Gpu *gpu);
// The most points that the box can have in one dimension.
double most_extent(const Box *box, int d);

// bindings.c: the stages that must have a buffer, to spare their readers' bindings.
Map split_for_bindings(Compiler *c, const Program *program);

// placing.c
void choose_homes(Gpu *gpu);

// memory.c
void choose_layout(Home *home);
void make_words(Compiler *c, Home *home);
void bind_buffer(Gpu *gpu, Home *home);
// A point's index along its row, counted in elements, and the word where that row starts.
Expr *element_in_row(Compiler *c, const Home *home, Expr *const *site, int component);
Expr *start_of_row(Compiler *c, const Home *home, Expr *const *site);
Expr *word_in_tile(Compiler *c, const Home *tile, Expr *x, Expr *y, Expr *channel, int component);
// Keeps the indices that come from floats inside the stored box.
Expr **safe_site(Compiler *c, const Home *home, Expr *const *written, Expr **lowered);
// Turns reads of stages into reads of words.
Expr **lower_reads(Gpu *gpu, const Home *host, Expr *const *values, int count);

// pure.c, updates.c
Dispatch *dispatch_first_definition(Gpu *gpu, Home *home);
Dispatch *dispatch_update(Gpu *gpu, Home *home, int index);

#endif
