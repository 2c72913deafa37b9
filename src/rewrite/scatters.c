// A stage is stored wherever its updates may write. For a forward warp, or a paste at a far offset,
// that is vastly more than is ever read.
//
// If an update reads its stage only where it stores, a store outside the needed box affects
// nothing. So a range that moves the site in step is cut to the box, and any other index is clamped
// to one point outside it.
#include "rewrite/scatters.h"

#include "analysis/dependences.h"
#include "analysis/regions.h"
#include "ir/affine.h"
#include "ir/rewrite.h"

enum {
  FEW_POINTS = 1 << 17, // storing this many costs less than a clamp would: a u16 histogram has half
  MAX_BOX_DEPTH = 200,  // far below the limit on an expression's depth
};

// Any other index stays in proportion to the sizes of the run.
static bool may_stray(const Expr *index) {
  for (int i = 0; i < index->free->count; i++) {
    const Variable *variable = index->free->items[i]->variable;
    if (variable->is_uniform && !variable->is_extent) return true;
  }
  return index->has_read;
}

static bool needs_confining(const Stage *stage, const Definition *update) {
  double points = 1;
  for (int d = 0; d < stage->dimensions; d++) {
    const Expr *index = update->site[d];
    if (may_stray(index)) points *= index->range.hi - index->range.lo + 1;
  }
  return points > FEW_POINTS && !update->stops &&
         reads_itself_only_at_site(stage, update, ALL_DIMENSIONS);
}

// Leaves out the values below `least` and above `most`.
static void cut_range(Compiler *c, Variable *range, Expr *least, Expr *most) {
  Expr *length = ir_sub(c, range->end, range->begin);
  Expr *begin = ir_max(c, range->begin, ir_min(c, least, range->end));
  Expr *end = ir_min(c, range->end, ir_plus(c, most, 1));
  range->begin = begin;
  // This form keeps any constant bound on the length, which a schedule may count on.
  range->end = ir_add(c, begin, ir_min(c, ir_sub(c, end, begin), length));
}

// Gives false if the index does not move in step with a range. If it does, a clamp would cost the
// update its vectors and its threads.
static bool cut_ranges(Compiler *c, const Definition *update, Expr *index, Expr *lo, Expr *hi) {
  for (int i = 0; i < update->ranges.count; i++) {
    Expr *range = update->ranges.items[i];
    int64_t factor = 0;
    Expr *rest = NULL;
    if (!split_linear(c, index, range, &factor, &rest) || !factor || !ir_is_uniform(rest)) continue;
    // The guard has found that the index does not wrap at the first point, though `rest` may.
    Expr *begin = range->variable->begin;
    Expr *first = ir_widen(c, substitute(c, index, range, ir_narrow(c, begin)));
    // The steps from there to each end of the box, rounded inwards.
    Expr *to_near = factor > 0 ? ir_sub(c, lo, first) : ir_sub(c, first, hi);
    Expr *to_far = factor > 0 ? ir_sub(c, hi, first) : ir_sub(c, first, lo);
    int64_t stride = MAX(factor, -factor);
    to_near = ir_divide_up(c, to_near, stride);
    to_far = ir_with_int(c, OP_DIV, to_far, stride);
    cut_range(c, range->variable, ir_add(c, begin, to_near), ir_add(c, begin, to_far));
    return true;
  }
  return false;
}

static void confine(Compiler *c, Stage *stage, Definition *update, const Box *need) {
  Expr **site = NEW_ARRAY(c, Expr *, stage->dimensions);
  for (int d = 0; d < stage->dimensions; d++) {
    Expr *index = site[d] = update->site[d];
    if (!may_stray(index)) continue;
    if (cut_ranges(c, update, index, need->lo[d], need->hi[d])) continue;
    if (index->range.lo < need->lo[d]->range.hi)
      site[d] = ir_max(c, site[d], ir_narrow(c, ir_plus(c, need->lo[d], -1)));
    if (index->range.hi > need->hi[d]->range.lo)
      site[d] = ir_min(c, site[d], ir_narrow(c, ir_plus(c, need->hi[d], 1)));
  }
  Rewriter rewriter = {c, keep_unless_reading, NULL, {0}};
  for (int k = 0; k < stage->table.component_count; k++)
    rewriter_bind(&rewriter, ir_read(c, &stage->table, k, update->site, stage->dimensions),
                  ir_read(c, &stage->table, k, site, stage->dimensions));
  update->values = rewrite_all(&rewriter, update->values, stage->table.component_count);
  update->filter = rewrite(&rewriter, update->filter);
  update->site = site;
}

static int first_stage_to_confine(const Program *program) {
  for (int i = 0; i < program->stages.count; i++) {
    const Stage *stage = program->stages.items[i];
    for (int k = 1; k < stage->definitions.count; k++) {
      if (needs_confining(stage, stage->definitions.items[k])) return i;
    }
  }
  return program->stages.count;
}

void confine_scatters(Compiler *c, Program *program) {
  Regions regions = {.c = c, .is_guarded = true, .lowest_index = first_stage_to_confine(program)};
  if (regions.lowest_index == program->stages.count) return;
  need_outputs(&regions, program);
  for (int i = program->stages.count - 1; i >= regions.lowest_index; i--) {
    Stage *stage = program->stages.items[i];
    const Box *need = need_of(&regions, stage);
    if (!need || is_input(stage)) continue;
    if (depth_of_box(need, stage->dimensions) > MAX_BOX_DEPTH) break;
    Box *boxes = definition_boxes(&regions, stage, need);
    for (int k = stage->definitions.count - 1; k > 0; k--) {
      Definition *update = stage->definitions.items[k];
      if (!needs_confining(stage, update)) continue;
      confine(c, stage, update, &boxes[k]);
      find_reads(c, stage, update);
      boxes = definition_boxes(&regions, stage, need);
    }
    need_producers(&regions, stage, boxes);
  }
  link_stages(c, program);
}
