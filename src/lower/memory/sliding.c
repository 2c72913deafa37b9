// Sliding windows.
//
// Nothing is proved about how a window moves. The code remembers which rows its storage holds, and
// at each iteration computes those that it lacks, so a window that jumps or turns back is simply
// recomputed. A stage's values change only from one turn of an iteration to the next, which the
// record names. So it is never reset, and a thread that takes the next strip carries on.
#include "lower/lowering.h"

// Offsets in the record of what is held. The other dimensions' ends follow.
enum { CAPACITY = SLOT_BYTES, FIRST = CAPACITY + 8, LAST = FIRST + 8, EPOCH = LAST + 8 };
enum { OTHER_ENDS = EPOCH + 8 };

enum { MIN_WINDOW = 256, WINDOWS_PER_RESTART = 4 };

typedef struct {
  Lowering *l;
  Stmts *out;
  int record;
  Stmts updates; // to the record
} Window;

static bool has_only_pointwise_updates(const Stage *stage) {
  for (int k = 1; k < reading_definitions(stage); k++) {
    for (int d = 0; d < stage->dimensions; d++) {
      if (!is_pure_dimension(stage, stage->definitions.items[k], d)) return false;
    }
  }
  return true;
}

static int motion_depth(const Box *box, int d) {
  return MAX(loop_depth_of(box->lo[d]), loop_depth_of(box->hi[d]));
}

// The dimension that the innermost loop moves.
static int choose_dimension(Lowering *l, const Stage *stage, const Box *box) {
  const Placement *placement = placement_of(l->plan, stage);
  int best = NO_LOOP;
  int rivals = 0;
  for (int place = stage->dimensions - 1; place >= 0; place--) {
    int d = placement->storage_order[place];
    if (best != NO_LOOP && motion_depth(box, d) == motion_depth(box, best)) rivals++;
    if (best != NO_LOOP && motion_depth(box, d) <= motion_depth(box, best)) continue;
    best = d;
    rivals = 0;
  }
  if (best == NO_LOOP) return best;
  const char *reason = NULL;
  // A condition can make a rival seem to move. Trying to slide costs nothing if it really does.
  if (rivals && motion_depth(box, best) > state_of(l, stage)->store_depth &&
      placement->store.span.source)
    reason = "its region moves in more than one dimension at once";
  if (!has_only_pointwise_updates(stage)) reason = "its updates tie its points together";
  if (reason)
    warn(l->c, "schedule", placement->store.span,
         "'%s' cannot slide, because %s; it is recomputed\nremove this, or compute it further out",
         stage_name(stage), reason);
  return has_only_pointwise_updates(stage) ? best : NO_LOOP;
}

// Wrapping around would break up vectors in the dimension that runs along memory.
static bool suits_ring(const Lowering *l, const Stage *stage, const Box *box, int d) {
  Compiler *c = l->c;
  for (int place = 0; placement_of(l->plan, stage)->storage_order[place] != d; place++) {
    if (extent_of(c, box, placement_of(l->plan, stage)->storage_order[place])->range.hi >
        MAX_CHANNELS)
      return true;
  }
  return false;
}

// Copies of the code that lay the storage out alike share one record.
static int find_record(Lowering *l, const Stage *stage, const Box *box, int d, bool is_ring) {
  uint32_t key = (uint32_t)d << 2 | (uint32_t)is_ring << 1 | l->is_in_parallel;
  for (int other = 0; other < stage->dimensions; other++)
    key |= (uint32_t)(other != d && is_const(extent_of(l->c, box, other))) << (8 + other);
  int *record = map_get_tagged(&l->rings, stage, (int)key);
  if (record) return *record;
  record = NEW(l->c, int);
  *record = claim_bytes(l, OTHER_ENDS + 16 * stage->dimensions, SLOT_BYTES);
  map_put_tagged(l->c, &l->rings, stage, (int)key, record);
  PUSH(l->c, state_of(l, stage)->windows[l->is_in_parallel], *record);
  return *record;
}

static Expr *recall(Window *w, int field) {
  Compiler *c = w->l->c;
  Expr *variable = ir_variable(c, "held", TYPE_I64, range_between(-0x1p34, 0x1p34));
  variable->variable->loop_depth = w->l->loop_depth;
  add_peek_into(c, w->out, variable, claimed_base(w->l), w->record + field);
  return variable;
}

static void record(Window *w, int field, Expr *value) {
  add_poke(w->l->c, &w->updates, claimed_base(w->l), w->record + field, value);
}

static Expr *others_are_unchanged(Window *w, const Stage *stage, const Box *box, int sliding) {
  Compiler *c = w->l->c;
  Expr *same = ir_bool(c, true);
  if (w->l->epoch) {
    Expr *epoch = add_peek(c, w->out, "epoch", TYPE_I64, claimed_base(w->l), w->record + EPOCH);
    epoch->variable->loop_depth = w->l->loop_depth;
    same = ir_binary(c, OP_EQ, epoch, w->l->epoch);
    record(w, EPOCH, w->l->epoch);
  }
  for (int i = 0; i < 2 * stage->dimensions; i++) {
    if (i / 2 == sliding) continue;
    Expr *end = i % 2 ? box->hi[i / 2] : box->lo[i / 2];
    same = ir_and(c, same, ir_binary(c, OP_EQ, recall(w, OTHER_ENDS + 8 * i), end));
    record(w, OTHER_ENDS + 8 * i, end);
  }
  return same;
}

// How many points along the dimension the stage's vectors or unrolled loops cover at once.
static int block_size(const LoopPlan *plan, int d) {
  const Loop *loop = &plan->loops[d];
  while (loop->factor && plan->loops[loop->inner].factor) loop = &plan->loops[loop->inner];
  if (!loop->factor) return 1;
  LoopKind kind = plan->loops[loop->inner].kind;
  return kind == LOOP_VECTOR || kind == LOOP_UNROLLED ? loop->factor : 1;
}

static Expr *next_power_of_two(Compiler *c, Expr *n) {
  Expr *bits = ir_sub(c, ir_i64(c, 64), ir_unary(c, OP_CLZ, ir_plus(c, n, -1)));
  return ir_binary(c, OP_SHL, ir_i64(c, 1), bits);
}

static void slide(Window *w, const Stage *stage, Box *need, Expr **has_work, Storage *storage) {
  Compiler *c = w->l->c;
  int d = storage->sliding_dimension;
  bool is_ring = storage->ring_dimension == d;
  Expr *lo = need->lo[d];
  Expr *hi = need->hi[d];
  Expr *extent = extent_of(c, need, d);
  Expr *capacity = recall(w, CAPACITY);
  Expr *first_held = recall(w, FIRST);
  Expr *first = first_held;
  Expr *last = recall(w, LAST);

  Expr *fits = ir_le(c, is_ring ? extent : ir_plus(c, ir_sub(c, hi, first), 1), capacity);
  Expr *follows = ir_and(c, ir_le(c, first, lo), ir_le(c, lo, ir_plus(c, last, 1)));
  Expr *continues = ir_and(c, ir_and(c, fits, follows), others_are_unchanged(w, stage, need, d));
  continues = ir_and(c, continues, ir_lt(c, ir_i64(c, 0), capacity));
  Expr *roomy =
      ir_with_int(c, OP_MAX, ir_with_int(c, OP_MUL, extent, WINDOWS_PER_RESTART), MIN_WINDOW);
  capacity = ir_select(c, continues, capacity, is_ring ? next_power_of_two(c, extent) : roomy);
  capacity = add_let(c, w->out, "capacity", capacity, range_between(1, 0x1p34));
  Expr *start = ir_select(c, continues, ir_plus(c, last, 1), lo);
  last = ir_select(c, continues, ir_max(c, last, hi), hi);
  first = ir_select(c, continues, first, lo);
  if (is_ring) first = ir_max(c, first, ir_plus(c, ir_sub(c, last, capacity), 1));
  record(w, CAPACITY, capacity);
  record(w, FIRST, first);
  record(w, LAST, last);
  storage->held.lo[d] = first;
  storage->held.hi[d] = last;

  *has_work = ir_and(c, need->live, ir_le(c, start, hi));
  // Redoing a few points beats leaving the fast code for want of a whole block.
  start = ir_max(
      c, lo, ir_min(c, start, ir_plus(c, hi, 1 - block_size(loops_of(w->l->plan, stage, 0), d))));
  if (recurs_along(stage, d) && !stage->recurrence->period) {
    Expr *resumes = ir_and(c, continues, ir_lt(c, first_held, start));
    Expr *earliest = state_of(w->l, stage)->earliest;
    if (earliest) resumes = ir_and(c, resumes, ir_lt(c, earliest, start));
    resumes = add_let(c, w->out, "resumes", resumes, resumes->range);
    state_of(w->l, stage)->resumes = resumes;
    start = ir_sub(c, start, ir_convert(c, TYPE_I64, resumes));
  }
  const char *name = format(c, "%s.%s.new", stage_name(stage), stage->variables[d]->variable->name);
  need->lo[d] = add_let(c, w->out, name, start, stage->variables[d]->range);
  storage->box.lo[d] = is_ring ? ir_i64(c, 0) : add_let(c, w->out, "first", first, first->range);
  storage->box.hi[d] = ir_plus(c, ir_add(c, storage->box.lo[d], capacity), -1);
}

int slide_window(Lowering *l, Stage *stage, Box *need, Expr **has_work, Storage *storage,
                 Stmts *out) {
  if (!placement_of(l->plan, stage)->has_store_level ||
      state_of(l, stage)->store_depth == l->loop_depth)
    return NO_LOOP;
  int d = choose_dimension(l, stage, need);
  if (d == NO_LOOP) return d;
  bool is_ring = suits_ring(l, stage, need, d);
  Window window = {l, out, find_record(l, stage, need, d, is_ring), {0}};
  storage->is_kept = true;
  storage->slot = window.record;
  storage->sliding_dimension = d;
  storage->ring_dimension = is_ring ? d : NO_LOOP;
  slide(&window, stage, need, has_work, storage);
  add_stmt(l->c, add_if(l->c, out, need->live), STMT_GROUP)->body = window.updates;
  return d;
}

void forget_windows(Lowering *l, const Stage *stage, Stmts *out) {
  const StageState *state = state_of(l, stage);
  for (int i = 0; i < state->windows[l->is_in_parallel].count; i++)
    add_poke(l->c, out, claimed_base(l), state->windows[l->is_in_parallel].items[i] + CAPACITY,
             ir_i64(l->c, 0));
}
