// Reads a run's arguments, as docs/abi.md lays them out.
#include "lower/lowering.h"

int box_offset(const Program *program, int buffer, int d) {
  int slots = program->inputs.count + program->outputs.count + program->params.count;
  return (slots + buffer * AMBRO_MAX_DIMENSIONS + d) * ARGUMENT_BYTES;
}

static void read_regions(Compiler *c, const Program *program, Expr *arguments, Stmts *out) {
  for (int i = 0; i < program->outputs.count; i++) {
    const Port *port = program->outputs.items[i];
    for (int d = 0; d < port->dimensions; d++) {
      if (!port->first[d]) continue;
      int offset = box_offset(program, program->inputs.count + i, d);
      add_peek_into(c, out, port->first[d], arguments, offset);
      add_peek_into(c, out, port->last[d], arguments, offset + BOX_LAST);
    }
  }
}

Expr **read_arguments(Compiler *c, const Program *program, Expr *arguments, Stmts *out) {
  int buffers = program->inputs.count + program->outputs.count;
  Expr **descriptors = NEW_ARRAY(c, Expr *, buffers);
  for (int i = 0; i < buffers; i++)
    descriptors[i] = add_peek(c, out, "descriptor", TYPE_I32, arguments, i * ARGUMENT_BYTES);
  for (int i = 0; i < program->params.count; i++)
    add_peek_into(c, out, program->params.items[i]->variable, arguments,
                  (buffers + i) * ARGUMENT_BYTES);
  for (int i = 0; i < program->inputs.count; i++) {
    const Port *port = program->inputs.items[i];
    Expr *shape = add_peek(c, out, "shape", TYPE_I32, descriptors[i], DESCRIPTOR_DIMENSIONS);
    for (int d = 0; d < port->dimensions; d++)
      add_peek_into(c, out, port->given_extents[d], shape, d * DIMENSION_BYTES + DIMENSION_EXTENT);
  }
  read_regions(c, program, arguments, out);
  return descriptors;
}

static Expr *read_end(Compiler *c, Expr *arguments, int offset, Stmts *out) {
  Expr *end = ir_variable(c, "window", TYPE_I32, range_between(-1, MAX_COORDINATE));
  end->variable->is_uniform = true;
  add_peek_into(c, out, end, arguments, offset);
  return ir_widen(c, end);
}

Box *supplied_box(Compiler *c, const Program *program, int input, Expr *arguments, Stmts *out) {
  const Port *port = program->inputs.items[input];
  Box *box = NEW(c, Box);
  box->live = ir_bool(c, true);
  for (int d = 0; d < port->dimensions; d++) {
    box->lo[d] = ir_i64(c, 0);
    box->hi[d] = ir_plus(c, ir_widen(c, port->extents[d]), -1);
    if (program->has_regions) {
      box->lo[d] = read_end(c, arguments, box_offset(program, input, d), out);
      box->hi[d] = read_end(c, arguments, box_offset(program, input, d) + BOX_LAST, out);
    }
    box->live = ir_and(c, box->live, ir_le(c, box->lo[d], box->hi[d]));
  }
  return box;
}
