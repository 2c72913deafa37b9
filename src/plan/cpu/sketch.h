// A definition's code, boiled down to what the cost of any block of it depends on.
#ifndef PLAN_CPU_SKETCH_H
#define PLAN_CPU_SKETCH_H

#include "plan/cpu/planner.h"

// Bit d says that a value varies with dimension d. The next says so of the vector's variable, and
// the one after that it is the same in the next row as another value is in this one.
typedef unsigned Variation;
enum { ALONG_VECTOR = 1 << MAX_STAGE_DIMENSIONS, SHARED_BY_ROWS = ALONG_VECTOR << 1 };

// The nodes that are alike in all that is not counted here.
typedef struct {
  Variation variation;
  int bytes;                         // of a lane
  bool is_hot;                       // it is inside the loop that does most of the work
  bool runs_across;                  // its loop takes a vector of steps at a time
  double operations, resizes;        // each counted as often as it is computed
  double emulations;                 // more operations, which only vectors need
  double broadcasts;                 // from one lane to all of a pixel's
  double held;                       // in registers, while the hot loop runs
  double kept[MAX_STAGE_DIMENSIONS]; // values that are used by ones that vary with that dimension
} Group;

typedef struct {
  Variation variation;
  Variation addressing; // of the indices that make its lanes lie apart
  int bytes;
  bool is_hot, runs_across;
  double repeats;
  double step, channel_step; // in elements; infinite if they are far apart or unknown
  double pixel;              // the elements that lie together as channels
  bool shares_pixel;         // an earlier access has loaded another channel of it
  bool strays;               // it lies far from what the last step of its loop read
  bool is_store;
  bool widens;        // as it loads, half a vector at a time
  bool is_even;       // its lanes lie a fixed step apart, however far
  bool joins_rows;    // it is a store that lies beside the next row's
  bool starts_stream; // it is the first to read its row, which is in memory and not in a cache
} Access;

typedef struct {
  ARRAY(Group) groups;
  ARRAY(Access) accesses;
  double loop_steps;   // of all its reductions
  double loops_across; // how often one ends that took a vector of steps at a time
  double hot_steps;    // of the hot loop, for each block; 0 if that is the block itself
  double latency;      // from one step of the hot loop to the next, or else of the whole block
  bool is_recurrence;  // each block waits for the one before
  bool has_passes;     // it gathers, so each block is visited by several loops
  bool interleaves;    // else its stores are computed one after another
  double rounds;       // how often each point's block runs, for the ranges that stay outside it
  double nodes;
} Sketch;

Sketch sketch_of(Planner *p, Stage *stage, const Definition *definition, Expr *vector);

// model.c
typedef struct {
  Work work;           // for each point, counting a pixel's channels as one
  double instructions; // in the block
} Estimate;

Estimate estimate_block(const Sketch *sketch, const Choice *choice, ChannelMode mode,
                        BlockShape block);

#endif
