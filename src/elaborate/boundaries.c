// Boundary conditions: stages that bring each coordinate inside another stage's extents.
#include "elaborate/elaborate.h"

Expr *given_extent(Elaborator *e, Value value) {
  Compiler *c = e->c;
  Expr *extent = uniform_value(e, value, TYPE_I32, "an extent");
  if (extent->range.hi > MAX_COORDINATE) {
    Diagnostic *refusal = diagnose(c, "limit", value.span, "this extent is too large");
    refusal->detail = format(c, "it is {0}, and the most is %d", MAX_COORDINATE);
    add_requirement(e, ir_with_int(c, OP_LE, extent, MAX_COORDINATE), refusal, extent, NULL);
  }
  return ir_with_int(c, OP_MIN, ir_with_int(c, OP_MAX, extent, 0), MAX_COORDINATE);
}

static Expr *has_elements(Compiler *c, Expr *const *extents, int count) {
  Expr *has_any = ir_bool(c, true);
  for (int d = 0; d < count; d++) has_any = ir_and(c, has_any, ir_lt(c, ir_i32(c, 0), extents[d]));
  return has_any;
}

static Expr *fill_outside(Elaborator *e, const Stage *stage, Expr *const *extents, int count,
                          Value inner, Value fill) {
  Compiler *c = e->c;
  Expr **pair = meet(e, (Value[]){inner, fill}, 2);
  for (int i = 0; i < pair[1]->free->count; i++) {
    if (!pair[1]->free->items[i]->variable->is_uniform)
      fail(c, "type", fill.span, "the exterior value cannot depend on coordinates");
  }
  Expr *is_inside = ir_bool(c, true);
  for (int d = 0; d < count; d++)
    is_inside = ir_and(c, is_inside, ir_binary(c, OP_INSIDE, stage->variables[d], extents[d]));
  return ir_when(c, WHEN_NARROWS, is_inside, pair[0], pair[1]);
}

Value make_boundary(Elaborator *e, const char *name, int kind, const Value *arguments, int count,
                    Span span) {
  Compiler *c = e->c;
  if (arguments[0].kind != VALUE_STAGE)
    fail(c, "type", arguments[0].span, "'%s' takes an input or a stage\nname it with no indices",
         name);
  Stage *source = arguments[0].stage;
  int first_extent = kind == CONSTANT_EXTERIOR ? 2 : 1;
  int bounded = count - first_extent;
  if (bounded > source->dimensions)
    fail(c, "type", span, "this gives %s for %s", amount_of(c, bounded, "extent", "extents"),
         amount_of(c, source->dimensions, "dimension", "dimensions"));
  if (bounded == 0 && source->dimensions && !source->extents)
    fail(c, "type", span, "a stage has no extents of its own\ngive them, as in %s(f, %sw, h)", name,
         kind == CONSTANT_EXTERIOR ? "0, " : "");
  Expr *extents[MAX_STAGE_DIMENSIONS];
  for (int d = 0; d < bounded; d++) extents[d] = given_extent(e, arguments[first_extent + d]);
  if (bounded == 0) {
    bounded = source->dimensions;
    for (int d = 0; d < bounded; d++) extents[d] = source->extents[d];
  }

  Stage *stage = begin_unnamed_stage(e, name, source->dimensions, true, span);
  Value site[MAX_STAGE_DIMENSIONS];
  EdgeKind edge = kind == CONSTANT_EXTERIOR ? EDGE_CLAMP : (EdgeKind)kind;
  for (int d = 0; d < stage->dimensions; d++) {
    Expr *at = stage->variables[d];
    site[d] = typed_value(d < bounded ? ir_edge(c, edge, at, extents[d]) : at, span);
  }
  Value inner = read_stage(e, source, site, stage->dimensions, span);
  origin_of(e, source)->is_read = true;

  int components = 0;
  int fill_count = 0;
  const Value *parts = items_of(&inner, &components);
  const Value *fills = items_of(&arguments[first_extent - 1], &fill_count);
  if (fill_count != 1 && fill_count != components)
    fail(c, "type", arguments[1].span, "the exterior needs 1 or %d values", components);
  Expr **values = NEW_ARRAY(c, Expr *, components);
  for (int k = 0; k < components; k++) {
    values[k] = kind == CONSTANT_EXTERIOR
                    ? fill_outside(e, stage, extents, bounded, parts[k], fills[k % fill_count])
                    : parts[k].expr;
  }
  define_stage(c, stage, values, components);
  if (kind != CONSTANT_EXTERIOR) stage->has_source = has_elements(c, extents, bounded);
  return (Value){VALUE_STAGE, span, .stage = stage};
}
