// Which part of each stage is needed.
#ifndef ANALYSIS_REGIONS_H
#define ANALYSIS_REGIONS_H

#include "analysis/intervals.h"

// The ends are i64, and mean nothing unless `live` holds. No box with a NULL `live` is needed.
typedef struct Box {
  Expr *live;
  Expr *lo[MAX_STAGE_DIMENSIONS], *hi[MAX_STAGE_DIMENSIONS];
} Box;

typedef struct Regions {
  Compiler *c;
  Map needs;              // from a stage to the Box that its readers so far need
  bool is_guarded;        // the guard has passed, so that indices are known not to wrap
  bool ignores_emptiness; // take every output and range to have points, for an estimate
  bool follows_mirrors;   // need only what a mirror reflects; need_outputs sets it
  int lowest_index;       // stages before this one are of no interest
  // Told of each definition, with the intervals of its variables.
  void (*on_definition)(struct Regions *regions, Intervals *intervals, const Stage *stage,
                        const Definition *definition, const Box *box);
  void *context;
} Regions;

// Of its deepest expression.
int depth_of_box(const Box *box, int dimensions);

Box *need_of(const Regions *regions, const Stage *stage);
void need_outputs(Regions *regions, const Program *program);
// Adds what the definition reads of other stages, with its variables in these intervals.
void need_reads(Regions *regions, Intervals *intervals, const Stage *stage,
                const Definition *definition, Expr *live);

// With the definition's pure variables in the box.
Intervals intervals_over(Compiler *c, const Stage *stage, const Definition *definition,
                         const Box *box);
// The box that each definition must cover to supply `need`. After them comes the box to be stored.
Box *definition_boxes(Regions *regions, const Stage *stage, const Box *need);
// Adds what the stage reads to cover those boxes.
void need_producers(Regions *regions, const Stage *stage, const Box *boxes);

#endif
