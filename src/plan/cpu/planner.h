// What the planner's files share. It does not know the sizes of a run, so it estimates with those
// of a typical photo.
#ifndef PLAN_CPU_PLANNER_H
#define PLAN_CPU_PLANNER_H

#include "analysis/cost.h"
#include "analysis/sites.h"
#include "plan/cpu/cpu.h"
#include "plan/inline.h"

enum {
  NO_AXIS = -1,
  SHORT_EXTENT = 32,
  PROBE_STEP = 64,
  CACHE_LINE_BYTES = 64,
  CACHED_POINTS = 1 << 16
};

typedef struct {
  double lo[MAX_STAGE_DIMENSIONS], hi[MAX_STAGE_DIMENSIONS];
} Area;

typedef struct {
  Area region;
  bool is_fixed[MAX_STAGE_DIMENSIONS]; // its extent is the same in every run
  double points;
} Size;

// What a stage that the planner added is for, or what its reader has.
typedef struct {
  bool is_partial;   // the partial results of an update
  bool is_wanted;    // it is to be stored
  bool keeps_rows;   // likewise, if it finds a host: it looks cheap, but what it copies is inlined
  bool is_on_ladder; // its loop is longer than the typical window makes it look
  bool skips_rows;   // its reader may need few of the rows that lie between two of its own
  Stage *panel_of;   // it is a copy of one column of this stage's matrix
  bool has_panel;
} Role;

typedef struct {
  Stage *root, *host;  // the stage at root whose tasks compute it; the one whose rows do
  Area probes[2];      // what it must supply for two points of `root`, PROBE_STEP apart in x and y
  double window;       // the rows that it keeps
  double halo;         // of a root: the most rows of its own that a producer reaches across
  double x_halo;       // likewise in columns; infinite if its producers cannot be cut into tiles
  double column_bytes; // of a root: what its producers keep, for each of its columns
  int members;         // of a root: the stages that its tasks compute, other than itself
  bool has_guests;
  bool has_unknown_pace;  // how many rows it makes for each of its host's is known only at run time
  bool takes_single_rows; // a guest skips rows
} Home;

typedef enum {
  CHANNELS_IN_LANES, // they lie side by side in vectors, and in storage
  CHANNELS_UNROLLED,
  CHANNELS_APART, // they are a loop like any other
  CHANNEL_MODES,
} ChannelMode;

// The points that one statement computes.
typedef struct {
  Expr *vector; // the variable whose values are its lanes, or NULL
  int width;
  int unrolled; // a dimension, or NO_AXIS
  int copies;
  double cycles; // for each value of the definition's own variables
} BlockShape;

typedef struct {
  Size size;
  Role role;
  int x, y, channel; // the dimensions for vectors, for rows, and of a few channels
  double arithmetic; // the operations of one point, once placing has counted them
  Home home;
  ChannelMode channels;
  double cost_apart;  // to its readers, for each point, unless it keeps its channels side by side
  BlockShape *blocks; // for each definition
  double cycles;
  int step; // the rows of each iteration of the loop where its guests are computed
  const char *task_loop, *guest_loop;
} Choice;

typedef struct {
  Stage *source, *reader;
} Wrapper;

typedef struct {
  Compiler *c;
  Program *program;
  Plan *plan;
  CpuPlan *result;
  const AmbroTweak *tweaks;
  int tweak_count;
  bool explains;
  Map choices, decided;
  Rewriter typical; // puts in typical sizes and params
  SiteFinder sites;
  ARRAY(Wrapper) wrappers; // those that placing would have liked
} Planner;

// planner.c
Choice *choice_of(Planner *p, const Stage *stage);
// Which of the candidates to take, the best first. It is 0 unless `tune` is trying another.
int decide(Planner *p, const Stage *stage, DecisionKind kind, int candidates);
// Keeps the words for `explain`, in place of any that the stage had of that kind.
void give_reason(Planner *p, const Stage *stage, ReasonKind kind, const char *pattern, ...)
    PRINTF_LIKE(4);
// Fills `order` with the indices of the costs, the least first. Equal ones keep their order.
void order_by_cost(const double *costs, int count, int *order);
// What the next actions on this definition apply to.
Target begin_chain(Planner *p, Stage *stage, int definition);
const char *unused_loop_name(Planner *p, const Stage *stage, const char *stem, const char *suffix);
// False if a range variable hides one of the stage's own, so that text cannot name them all.
bool has_plain_names(const LoopPlan *loops);

#define ACT(target, kind, ...)                                                                     \
  apply_action(target, (Action){kind, (Argument[]){__VA_ARGS__},                                   \
                                sizeof((Argument[]){__VA_ARGS__}) / sizeof(Argument), NO_SPAN})
#define NAMED(text) ((Argument){.name = (text)})
#define NUMBER(value) ((Argument){.number = (value)})
#define STAGE(pointer) ((Argument){.stage = (pointer)})

// survey.c
void survey_stages(Planner *p);
double typical_value(Planner *p, Expr *e, double otherwise);
double typical_length(Planner *p, const Expr *range_variable);
// The product of the lengths of the ranges that it has.
double typical_repeats(Planner *p, const Expr *e);

// access.c. A step is for consecutive values of the variable, and is infinite unless it is fixed.
double index_step(Expr *index, const Expr *variable);
double stride_of(Planner *p, const Stage *stage, int d);
double memory_step(Planner *p, const Stage *stage, Expr *const *site, const Expr *variable);
bool is_near(double step);
bool is_gather(const Expr *read, const Expr *variable);
// By a fixed step.
bool is_far(Planner *p, const Expr *read, const Expr *variable);
// Whether it is an output whose rows lie side by side, as they do when it is a transpose.
bool has_dense_rows(Planner *p, const Stage *stage);
// Of the definition's loads and stores, if that variable's values are the lanes.
double access_cost(Planner *p, const Stage *stage, const Definition *definition,
                   const Expr *variable);

// axes.c
void assign_axes(Planner *p);

// helpers.c: adds stages with wrap and rfactor. True if it added any.
bool add_helper_stages(Planner *p);
bool add_suggested_wrappers(Planner *p);
Argument helper_name(Planner *p, const Stage *owner, const char *role);
// False if there is no room for one, or if `tune` is trying the stage without.
bool takes_helper(Planner *p, const Stage *stage);
// Has the stages from this one on be stored.
void want_stages_from(Planner *p, int serial);

// windows.c: true if it added any stages.
bool shorten_windows(Planner *p);

// hosts.c
// The stage in whose rows this one could be computed, or NULL.
Stage *find_host(Planner *p, const Stage *stage);
void place_at_root(Planner *p, Stage *stage);
void place_in_host(Planner *p, Stage *stage, Stage *host);

// placing.c
void place_stages(Planner *p);

// blocks.c
void choose_blocks(Planner *p);

// shaping.c
void shape_loops(Planner *p);

static inline double extent_in(const Area *area, int d) {
  return d == NO_AXIS ? 1 : area->hi[d] - area->lo[d] + 1;
}

static inline double typical_extent(const Choice *choice, int d) {
  return extent_in(&choice->size.region, d);
}

static inline bool is_long(const Choice *choice, int d) {
  return typical_extent(choice, d) > SHORT_EXTENT;
}

static inline bool is_in_memory(const Choice *choice) {
  return !choice->home.host && !choice->role.panel_of && choice->size.points > CACHED_POINTS;
}

static inline Expr *axis_variable(const Stage *stage, int d) {
  return d == NO_AXIS ? NULL : stage->variables[d];
}

static inline bool uses(const Expr *e, const Expr *variable) {
  return variable && ir_depends_on(e, variable);
}

static inline bool is_computed(const Planner *p, const Stage *stage) {
  return !is_input(stage) && !is_inlined(p->plan, stage);
}

#endif
