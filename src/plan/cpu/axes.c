// Gives each stage's dimensions their roles. Producers go first, since a vector runs along what
// its stage reads.
#include <math.h>

#include "plan/cpu/planner.h"

enum { MIN_VECTOR_EXTENT = 8 };

// Readers follow the order in which a stage is written, so another must gain this much.
static const double gain_to_turn = 2.5;

static int channel_axis(const Stage *stage, const Choice *choice) {
  int channel = NO_AXIS;
  for (int d = 0; d < stage->dimensions && stage->dimensions > 1; d++) {
    double extent = typical_extent(choice, d);
    if (choice->size.is_fixed[d] && extent <= MAX_CHANNELS &&
        extent >= typical_extent(choice, channel))
      channel = d;
  }
  return channel;
}

// The first long dimension, or else the longest. In a buffer, one that is dense comes before those.
static int written_axis(const Stage *stage, const Choice *choice) {
  int best = NO_AXIS;
  for (int d = 0; d < stage->dimensions; d++) {
    if (d == choice->channel) continue;
    bool is_dense = stage->port && stage->port->strides[d] != AMBRO_VARIES;
    if (is_dense && (is_long(choice, d) || is_input(stage))) return d;
    if (best == NO_AXIS ||
        (!is_long(choice, best) && typical_extent(choice, d) > typical_extent(choice, best)))
      best = d;
  }
  return best;
}

static double cost_along(Planner *p, const Stage *stage, int d) {
  double cost = 0;
  for (int k = 0; k < reading_definitions(stage); k++) {
    const Definition *definition = stage->definitions.items[k];
    if (!is_pure_dimension(stage, definition, d)) return INFINITY;
    cost += access_cost(p, stage, definition, stage->variables[d]);
  }
  return cost;
}

static bool reads_far_along(Planner *p, const Stage *stage, int d) {
  for (int k = 0; k < reading_definitions(stage); k++) {
    const Definition *definition = stage->definitions.items[k];
    for (int i = 0; i < definition->reads.count; i++) {
      if (is_far(p, definition->reads.items[i].expr, stage->variables[d])) return true;
    }
  }
  return false;
}

// A panel's vectors are those that its product loads.
static int column_axis(Planner *p, const Stage *panel, const Stage *product) {
  const Expr *x = product->variables[choice_of(p, product)->x];
  for (int k = 0; k < product->definitions.count; k++) {
    const Definition *definition = product->definitions.items[k];
    for (int i = 0; i < definition->reads.count; i++) {
      const Expr *read = definition->reads.items[i].expr;
      for (int d = 0; d < read->count && stage_read_by(read) == panel; d++) {
        if (read->args[d] == x) return d;
      }
    }
  }
  return 0;
}

static int vector_axis(Planner *p, const Stage *stage, const Choice *choice) {
  int written = written_axis(stage, choice);
  if (is_input(stage) || written == NO_AXIS || choice->role.is_partial) return written;
  if (choice->role.panel_of) return column_axis(p, stage, choice->role.panel_of);
  if (choice->role.has_panel) return choice->x;
  int rival = NO_AXIS;
  double least = INFINITY;
  for (int d = 0; d < stage->dimensions; d++) {
    if (d == written || d == choice->channel || typical_extent(choice, d) < MIN_VECTOR_EXTENT)
      continue;
    double cost = cost_along(p, stage, d);
    if (cost < least) rival = d;
    least = fmin(least, cost);
  }
  double usual = cost_along(p, stage, written);
  if (rival == NO_AXIS || isinf(usual)) return written;
  bool turns = gain_to_turn * least < usual && reads_far_along(p, stage, written);
  bool is_open = !stage->is_boundary && least < gain_to_turn * usual;
  if (is_open && decide(p, stage, DECISION_AXIS, 2)) turns = !turns;
  return turns ? rival : written;
}

// Rows are the second long dimension, counting x.
static int row_axis(const Stage *stage, const Choice *choice) {
  int y = NO_AXIS;
  int sides = is_long(choice, choice->x);
  for (int d = 0; d < stage->dimensions && sides < 2; d++) {
    if (d == choice->x || d == choice->channel) continue;
    if (is_long(choice, d) || (y == NO_AXIS && !choice->size.is_fixed[d])) y = d;
    sides += is_long(choice, d);
  }
  return y;
}

void assign_axes(Planner *p) {
  for (int i = 0; i < p->program->stages.count; i++) {
    const Stage *stage = p->program->stages.items[i];
    Choice *choice = choice_of(p, stage);
    choice->channels = CHANNELS_UNROLLED;
    choice->channel = choice->role.panel_of ? NO_AXIS : channel_axis(stage, choice);
    choice->x = vector_axis(p, stage, choice);
    choice->y = row_axis(stage, choice);
  }
}
