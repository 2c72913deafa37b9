// A row: the loop just outside a block, if it moves the block along one coordinate.
#include "ir/affine.h"
#include "lower/nest/nest.h"

typedef struct {
  int loop;       // whose extent the row covers
  int inner;      // its part in the block, or NO_LOOP
  int coordinate; // the loop that runs over the variable
  Expr *first;    // the first coordinate
  int width, alignment;
} Row;

static bool match_row(Nest *n, Row *row) {
  const Loop *loops = n->plan->loops;
  int outer = n->order[n->block_start - 1];
  int parent = loops[outer].parent;
  *row = (Row){outer, NO_LOOP, .width = 1};
  bool is_scanned = n->scans && parent == loops[n->scanned].parent;
  if (loops[outer].kind != LOOP_SERIAL || (loops[outer].is_ordered && !is_scanned)) return false;
  if (!loop_variable(n, outer) && parent != NO_LOOP && loops[parent].outer == outer) {
    *row = (Row){parent, loops[parent].inner, .width = loops[parent].factor};
    if (!has_loop(n->block, row->inner) || n->tails[parent] == TAIL_TEST) return false;
    row->width = fixed_extent(n, row->inner);
  }
  // From there up, it must be the inner part of each split, so that it steps the variable by one.
  row->coordinate = row->loop;
  while (loops[row->coordinate].parent != NO_LOOP) {
    int up = loops[row->coordinate].parent;
    if (loops[up].inner != row->coordinate || n->tails[up] != TAIL_SHORTEN) return false;
    row->coordinate = up;
  }
  if (!loop_variable(n, row->coordinate)) return false;
  bind_loop(n, row->loop, ir_i64(n->l->c, 0));
  row->first = ir_add(n->l->c, loop_begin(n, row->coordinate), loop_value(n, row->coordinate));
  bind_loop(n, row->loop, NULL);
  row->alignment = alignment_of(n, loop_variable(n, row->coordinate), row->width);
  return true;
}

static void lower_rest(Nest *n, const Row *row, Line *line, Stmts *out) {
  Compiler *c = n->l->c;
  double most = MAX(1, tight_upper_bound(line->count));
  line->rest_first = ir_variable(c, "rest", TYPE_I64, range_between(0, most - 1));
  line->rest_count = ir_variable(c, "rest.count", TYPE_I64, range_between(1, most));
  Stmt *loop = open_loop(n, row->loop, line->rest_count, out);
  loop->label = NULL;
  loop->value = line->rest_first;
  lower_compact(n, n->block_start, &loop->body);
  close_loop(n, row->loop);
}

// Gives the variable for where the block starts.
static Expr *make_fast_block(Block *b, const Row *row, Stmts *out) {
  Nest *n = b->n;
  Compiler *c = n->l->c;
  Expr *variable = loop_variable(n, row->coordinate);
  Range range =
      range_between(variable->range.lo / row->alignment, variable->range.hi / row->alignment);
  range = range_between((double)(int64_t)MAX(range.lo, MIN(row->first->range.lo, 0)),
                        (double)(int64_t)range.hi);
  Expr *start = ir_variable(c, "start", TYPE_I32, range);
  Expr *coordinate = ir_with_int(c, OP_MUL, start, row->alignment);
  widen_loops(b, n->block);
  if (row->inner != NO_LOOP)
    coordinate = ir_add(c, coordinate, ir_narrow(c, n->values[row->inner]));
  rewriter_bind(&b->to_buffers, variable, coordinate);
  bind_coordinates(b, row->coordinate, out);
  finish_block(b);
  return start;
}

bool lower_row(Nest *n, Stmts *out) {
  Compiler *c = n->l->c;
  Row row;
  if (n->l->plan->is_reference || n->definition->stops || !match_row(n, &row)) return false;
  check_block_size(n);
  Expr *extent = loop_extent(n, row.loop);
  Expr *is_fast = is_whole(n, row.inner);
  Block b;
  begin_block(&b, n);
  Line *line = NEW(c, Line);
  *line = (Line){make_fast_block(&b, &row, out), row.first, extent, row.width,
                 .alignment = row.alignment};
  // A first definition can redo points, so its last block moves inwards. An update stops short.
  line->shifts = n->definition->index == 0 && row.width > row.alignment;

  Stmt *stmt = add_stmt(c, out, STMT_ROW);
  stmt->value = is_fast;
  stmt->line = line;
  PUSH(c, stmt->body, b.stmt);
  if (n->l->options.loops) {
    int outer = n->order[n->block_start - 1];
    stmt->label =
        format(c, "for %s in 0..%s", loop_label(n, outer), ir_text(c, loop_extent(n, outer)));
  }
  lower_rest(n, &row, line, &add_stmt(c, &stmt->otherwise, STMT_FUNCTION)->body);
  return true;
}
