// Where lanes may take different arms of a narrowing choice, a vector computes both.
//
// The lanes that do not take an arm must not read outside what has been computed or supplied. So
// the arm's reads are clamped into that box, which changes nothing for the lanes that do, and the
// form is used only while the box is not empty.
#include "ir/conditions.h"
#include "lower/lanes.h"
#include "lower/partition/motion.h"

typedef struct {
  Motion *m;
  const Stmt *stmt;
  Paths paths;
  Map verdicts; // from a path to itself if it is speculative, else to the root
  Expr *condition;
} Speculator;

static bool is_speculative(Speculator *s, Path *path) {
  if (!path || !path->parent) return false;
  const Path *known = map_get(&s->verdicts, path);
  if (known) return known == path;
  bool is_so = false;
  if (path->merged[0]) {
    is_so = is_speculative(s, path->merged[0]) || is_speculative(s, path->merged[1]);
  } else {
    is_so =
        (path->protects && may_differ_by_lane(path->condition)) || is_speculative(s, path->parent);
  }
  map_put(s->m->c, &s->verdicts, path, is_so ? path : s->paths.root);
  return is_so;
}

// A constant stays one, since it may pick a channel.
static Expr *clamped(Compiler *c, Expr *index, const Box *box, int d, Expr **is_safe) {
  if (is_const(index)) {
    Expr *at = ir_widen(c, index);
    *is_safe = ir_and(c, *is_safe, ir_and(c, ir_le(c, box->lo[d], at), ir_le(c, at, box->hi[d])));
    return index;
  }
  Expr *first = ir_narrow(c, box->lo[d]);
  Expr *extent = ir_narrow(c, ir_plus(c, ir_sub(c, box->hi[d], box->lo[d]), 1));
  return ir_add(c, first, ir_edge(c, EDGE_CLAMP, ir_sub(c, index, first), extent));
}

static Expr *clamped_read(Rewriter *rewriter, const Expr *read) {
  Compiler *c = rewriter->c;
  Speculator *s = rewriter->context;
  const Buffer *buffer = buffer_read_by(read);
  const Box *valid = map_get(&s->stmt->valid_boxes, buffer);
  Expr **site = rewrite_all(rewriter, read->args, read->count);
  Expr *is_safe = valid->live;
  for (int d = 0; d < read->count; d++) {
    Expr *index = site[d];
    if (d != buffer->ring_dimension) {
      site[d] = clamped(c, index, valid, d, &is_safe);
      continue;
    }
    // A ring's length is a power of two, so this is the same row whether or not it was masked.
    Expr *first = ir_narrow(c, valid->lo[d]);
    Expr *row = ir_add(c, first, ir_and(c, ir_sub(c, index, first), buffer->ring_mask));
    site[d] = ir_and(c, ir_min(c, row, ir_narrow(c, valid->hi[d])), buffer->ring_mask);
  }
  Expr *is_unread = avoiding(s->m, path_of(&s->paths, read));
  s->condition = ir_and(c, s->condition, ir_or(c, is_unread, is_safe));
  return ir_with_args(c, read, site);
}

static Expr *make_eager(Rewriter *rewriter, Expr *e) {
  Speculator *s = rewriter->context;
  if (!e->has_read) return e;
  if (e->op == OP_READ && is_speculative(s, path_of(&s->paths, e)))
    return clamped_read(rewriter, e);
  if (!is_narrowing(e) || !may_differ_by_lane(e->args[0])) return NULL;
  Expr **args = rewrite_all(rewriter, e->args, e->count);
  return choose_lazily(rewriter->c, args[0], args[1], args[2], is_same_in_all_lanes, NULL);
}

Expr *speculate(Motion *m, Stmt *stmt) {
  Compiler *c = m->c;
  Speculator s = {m, stmt, find_paths(c, stored_expressions(c, stmt), false),
                  .condition = ir_bool(c, true)};
  rewrite_stores(&(Rewriter){c, make_eager, &s, {0}}, stmt);
  return s.condition;
}
