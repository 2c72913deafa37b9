// `iterate`: a def from a stage to a stage, expanded for one turn.
#include "analysis/narrowing.h"
#include "elaborate/elaborate.h"

typedef struct {
  Elaborator *e;
  Span span;
  Stage *start;
  Value bounds[1 + MAX_STAGE_DIMENSIONS]; // a boundary condition's arguments
  int bounded;
  // Of each component, as far as the turns so far have shown.
  Type types[MAX_TUPLE_SIZE];
  Range ranges[MAX_TUPLE_SIZE];
} Turn;

static Expr *read_at(Compiler *c, Stage *source, int component, const Stage *reader) {
  return ir_read(c, &source->table, component, reader->variables, reader->dimensions);
}

static Stage *begin_holder(const Turn *t, Iteration *iteration, int dimensions) {
  const char *names[MAX_STAGE_DIMENSIONS];
  for (int d = 0; d < dimensions; d++) names[d] = t->start->variables[d]->variable->name;
  Stage *stage = begin_stage(t->e, dimensions, names, false, t->span);
  origin_of(t->e, stage)->name = "state";
  stage->iteration = iteration;
  stage->stays_at_root = true;
  return stage;
}

// It holds `source`, or where that has no turns to take, the state.
static Stage *new_holder(const Turn *t, Iteration *iteration, Stage *source, Expr *has_turns) {
  Compiler *c = t->e->c;
  int count = t->start->table.component_count;
  Stage *stage = begin_holder(t, iteration, t->start->dimensions);
  Expr **values = NEW_ARRAY(c, Expr *, count);
  for (int k = 0; k < count; k++) {
    values[k] = ir_convert(c, t->types[k], read_at(c, source, k, stage));
    if (has_turns && !is_int_const(has_turns, true))
      values[k] = choose_narrowly(c, has_turns, values[k], read_at(c, iteration->state, k, stage));
  }
  origin_of(t->e, source)->is_read = true;
  define_stage(c, stage, values, count);
  memcpy(stage->table.ranges, t->ranges, (size_t)count * sizeof(Range));
  stage->variable_reach = -1;
  return stage;
}

static Value with_edges(Turn *t, Stage *stage) {
  t->bounds[0] = (Value){VALUE_STAGE, t->span, .stage = stage};
  return make_boundary(t->e, "iterate", EDGE_CLAMP, t->bounds, 1 + t->bounded, t->span);
}

static bool is_same_range(Range a, Range b) {
  return a.lo == b.lo && a.hi == b.hi && a.nan == b.nan && a.negative_zero == b.negative_zero;
}

// Gives false if the state already holds all that the step gives. A range that keeps growing goes
// to that of its storage, and then to that of its type.
static bool widen_state(Turn *t, Stage *state, Stage *stepped, int trial) {
  Compiler *c = t->e->c;
  bool widens = false;
  for (int k = 0; k < state->table.component_count; k++) {
    Value both[] = {typed_value(read_at(c, state, k, state), t->span),
                    typed_value(read_at(c, stepped, k, state), t->span)};
    Expr **pair = meet(t->e, both, 2);
    Type type = pair[0]->type;
    Range range = range_union(pair[0]->range, pair[1]->range);
    if (type == t->types[k] && is_same_range(range, both[0].expr->range)) continue;
    if (trial > 0) range = type_range(trial == 1 ? narrowest_type(type, range) : type);
    t->types[k] = type;
    t->ranges[k] = range;
    widens = true;
  }
  return widens;
}

static Stage *take_step(const Turn *t, Iteration *iteration, Value step, Value edge) {
  Elaborator *e = t->e;
  e->iteration = iteration;
  Value stepped = expand_def(e, step, &edge, 1, t->span);
  e->iteration = iteration->outer;
  if (stepped.kind != VALUE_STAGE || stepped.stage->dimensions != t->start->dimensions ||
      stepped.stage->table.component_count != t->start->table.component_count)
    fail(e->c, "type", step.span,
         "this must give a stage like the one that it is given, with %s and %s at each point",
         amount_of(e->c, t->start->dimensions, "dimension", "dimensions"),
         amount_of(e->c, t->start->table.component_count, "value", "values"));
  return stepped.stage;
}

static void read_extents(Turn *t, const Value *extents) {
  int dimensions = t->start->dimensions;
  if (t->bounded > dimensions || (!t->bounded && dimensions && !t->start->extents))
    fail(t->e->c, "type", t->span,
         "this gives %s for %s\ngive them last, as in iterate(step, start, turns, w, h)",
         amount_of(t->e->c, t->bounded, "extent", "extents"),
         amount_of(t->e->c, dimensions, "dimension", "dimensions"));
  for (int d = 0; d < (t->bounded ? t->bounded : dimensions); d++) {
    Expr *extent = t->bounded ? given_extent(t->e, extents[d]) : t->start->extents[d];
    t->bounds[1 + d] = typed_value(extent, t->span);
  }
  if (!t->bounded) t->bounded = dimensions;
}

static void name_inside(Elaborator *e, Expansion *home, Stage *stage, const char *name) {
  origin_of(e, stage)->name = name;
  origin_of(e, stage)->home = home;
}

Value make_iteration(Elaborator *e, const Value *arguments, int count, Span span) {
  Compiler *c = e->c;
  if (arguments[0].kind != VALUE_DEF || arguments[1].kind != VALUE_STAGE)
    fail(c, "type", arguments[arguments[0].kind == VALUE_DEF].span,
         "'iterate' takes a def and then a stage\nname each alone, as in iterate(step, start, "
         "turns, w, h)");
  Turn *t = NEW(c, Turn);
  *t = (Turn){e, span, arguments[1].stage, .bounded = count - 3};
  read_extents(t, arguments + 3);
  Expr *turns = uniform_value(e, arguments[2], TYPE_I64, "the number of turns");
  for (int k = 0; k < t->start->table.component_count; k++) {
    t->types[k] = t->start->table.types[k];
    t->ranges[k] = t->start->table.ranges[k];
  }

  // Nothing reads the stages of a trial that fails.
  Iteration *iteration = NULL;
  Value edge;
  Stage *stepped = NULL;
  Expansion *outer = e->expansion;
  Expansion *home = NULL;
  for (int trial = 0; trial == 0 || widen_state(t, iteration->state, stepped, trial - 1); trial++) {
    iteration = NEW(c, Iteration);
    *iteration = (Iteration){e->iteration, .bounded = t->bounded};
    e->expansion = home = NEW(c, Expansion);
    *home = (Expansion){.def_name = "trial", .is_sealed = true};
    iteration->state = new_holder(t, iteration, t->start, NULL);
    edge = with_edges(t, iteration->state);
    name_inside(e, home, edge.stage, "edge");
    stepped = take_step(t, iteration, arguments[0], edge);
  }
  iteration->turns = ir_with_int(c, OP_MAX, turns, 1);
  for (int d = 0; d < t->bounded; d++) {
    iteration->lo[d] = ir_i64(c, 0);
    iteration->hi[d] = ir_plus(c, ir_widen(c, t->bounds[1 + d].expr), -1);
  }
  iteration->next = new_holder(t, iteration, stepped, ir_lt(c, ir_i64(c, 0), turns));
  iteration->changed = begin_holder(t, iteration, 0);
  Expr **unknown = NEW(c, Expr *);
  *unknown = ir_i32(c, 1);
  define_stage(c, iteration->changed, unknown, 1);
  iteration->changed->table.ranges[0] = type_range(TYPE_I32); // so that it takes a whole word
  if (!origin_of(e, stepped)->name) name_inside(e, home, stepped, "step");
  name_inside(e, home, iteration->next, "next");
  name_inside(e, home, iteration->changed, "changed");
  e->expansion = outer;

  Value result = with_edges(t, iteration->next);
  home->result = iteration->result = result.stage;
  PUSH(c, e->program->iterations, iteration);
  return result;
}
