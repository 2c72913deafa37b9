// How large each task of a stage is.
#include <math.h>

#include "plan/cpu/shaper.h"

enum {
  CACHE_BYTES = 600 << 10,
  MIN_TILE = 128,
  TRANSPOSE_TILE = 64,
  SCAN_TILE = 256,
  SLIDING_STRIP_ROWS = 32,
  MAX_TABLE_ROWS = 256,
  MAX_CHUNK = 16384,     // of a stage with no rows
  TASK_CYCLES = 1 << 15, // less is not worth handing to a thread
  MIN_TASKS = 16,
};

static int floor_power_of_two(double value) {
  return 1 << log2_floor((uint64_t)fmin(fmax(value, 1), 1 << 20));
}

Traffic traffic_of(const Shaper *s) {
  const Inlined *code = code_of(s->p->result->codes, s->definition);
  Exprs nodes = nodes_of(s->p->c, code->values, s->stage->table.component_count);
  Traffic traffic = {0};
  for (int i = 0; i < nodes.count; i++) {
    const Expr *read = nodes.items[i];
    if (read->op != OP_READ || !uses(read, s->block.vector)) continue;
    const Choice *source = choice_of(s->p, stage_read_by(read));
    bool is_image = read->count <= 3 && typical_extent(source, source->y) > MAX_TABLE_ROWS;
    double step = is_image ? index_step(read->args[source->y], s->block.vector) : 0;
    traffic.wanders |= step > 0;
    traffic.transposes |= step > 0 && !isinf(step);
    for (int d = 0; d < s->stage->dimensions && uses(read, axis_variable(s->stage, s->choice->y));
         d++) {
      Expr *variable = s->stage->variables[d];
      if (memory_step(s->p, stage_read_by(read), read->args, variable) <= MAX_CHANNELS)
        traffic.sharing |= 1U << d;
    }
  }
  return traffic;
}

static double scaled(const Shaper *s, DecisionKind kind, double value) {
  static const double factors[] = {1, 0.5, 2, 0.25, 4, 1.0 / 16};
  return value * factors[decide(s->p, s->stage, kind, COUNT(factors))];
}

// 0 for whole rows, which stream better than tiles until what is kept outgrows the second cache.
int tile_width(const Shaper *s, Traffic traffic) {
  const Choice *choice = s->choice;
  const Home *home = &choice->home;
  double columns = typical_extent(choice, choice->x);
  if (isinf(home->x_halo) || !is_long(choice, choice->x)) return 0;
  // A transpose uses each cache line it touches only if tiles are small. A warp mostly moves along
  // rows, where long ones let the processor fetch ahead.
  double width = traffic.transposes ? TRANSPOSE_TILE : 2 * columns;
  if (home->has_guests) {
    double bytes = home->column_bytes * (choice->step > 1 ? 1.25 : 1);
    width = fmin(2 * columns, fmax(CACHE_BYTES / bytes, fmax(MIN_TILE, 8 * home->x_halo)));
  }
  if (home->has_guests || traffic.wanders) width = scaled(s, DECISION_TILE, width);
  return width >= 0.75 * columns ? 0 : MAX(s->block.width, floor_power_of_two(width * 1.25));
}

int strip_rows(const Shaper *s, Traffic traffic, int step) {
  const Choice *choice = s->choice;
  double rows = choice->home.halo > 0 || traffic.wanders ? SLIDING_STRIP_ROWS : STRIP_ROWS;
  if (has_dense_rows(s->p, s->stage)) rows = CACHE_LINE_BYTES;
  if (choice->size.is_fixed[choice->y])
    rows = fmin(rows, typical_extent(choice, choice->y) / MIN_TASKS);
  return step * (int)fmax(1, floor(scaled(s, DECISION_STRIP, rows) / step));
}

void explain_strips(const Shaper *s, int rows, int width) {
  const char *why =
      s->choice->home.has_guests ? "its rows would outgrow the cache" : "it reads across rows";
  give_reason(s->p, s->stage, REASON_TASKS, "goes to threads in strips of %d rows%s", rows,
              width ? format(s->p->c, ", cut every %d columns, since %s", width, why) : "");
}

// The points along x in each task, of a stage that has no rows to share out.
int chunk_width(const Shaper *s) {
  const Choice *choice = s->choice;
  double columns = typical_extent(choice, choice->x);
  double width =
      choice->y == NO_AXIS
          ? fmin(MAX_CHUNK, fmax(TASK_CYCLES * columns / choice->cycles, columns / 4 / MIN_TASKS))
          : SCAN_TILE;
  if (choice->home.has_guests) width = fmax(width, 8 * choice->home.x_halo);
  return MAX(s->block.width, floor_power_of_two(scaled(s, DECISION_TILE, fmin(width, MAX_CHUNK))));
}

// A size that is not fixed may be far larger than the estimate.
bool is_worth_threads(const Choice *choice) {
  int axis = choice->y == NO_AXIS ? choice->x : choice->y;
  double least = choice->size.is_fixed[axis] ? TASK_CYCLES : TASK_CYCLES / 256.0;
  return !choice->home.host && (choice->home.has_guests || choice->cycles >= least);
}
