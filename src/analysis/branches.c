#include "analysis/branches.h"

#include "analysis/cost.h"
#include "ir/rewrite.h"

// In operations. A branch on data is often mispredicted, which costs about 24, and one on
// coordinates or params hardly ever is.
enum { COSTLY_UNDER_DATA = 24, COSTLY = 8, LIGHT = 4 };

typedef struct {
  Paths paths;
  double *costs; // by a path's serial: of what is computed there alone, or under there
} Marker;

static void add_up_costs(Compiler *c, Marker *m) {
  m->costs = NEW_ARRAY(c, double, m->paths.count);
  for (int i = 0; i < m->paths.nodes.count; i++) {
    const Expr *e = m->paths.nodes.items[i];
    if (ir_is_uniform(e)) continue;
    for (const Path *path = path_of(&m->paths, e); path; path = path->parent)
      m->costs[path->serial] += operation_cost(e) * likely_repeats(e);
  }
}

// Some lanes always take each arm of such a test.
static bool tells_lanes_apart(const Expr *condition) {
  for (int i = 0; i < condition->free->count; i++) {
    if (!condition->free->items[i]->variable->is_lane) return false;
  }
  return !condition->has_read;
}

static bool has_costly_arm(Compiler *c, Marker *m, const Expr *choice) {
  const Expr *condition = choice->args[0];
  if (!path_of(&m->paths, choice) || tells_lanes_apart(condition)) return false;
  double least = (condition->has_read ? COSTLY_UNDER_DATA : COSTLY) * likely_repeats(choice);
  for (int i = 1; i <= 2; i++) {
    if (!is_const(choice->args[i]) &&
        m->costs[arm_of(c, &m->paths, choice, i == 1)->serial] >= least)
      return true;
  }
  return false;
}

static Expr *mark(Rewriter *rewriter, Expr *e) {
  if (!e->has_select) return e;
  if (e->op != OP_SELECT || !has_costly_arm(rewriter->c, rewriter->context, e)) return NULL;
  Expr **args = rewrite_all(rewriter, e->args, e->count);
  return ir_when(rewriter->c, (int)e->bits | WHEN_COSTLY, args[0], args[1], args[2]);
}

// The cast that ends a value goes into the arms of a costly choice. There it sees their own ranges,
// and what is left to choose between is narrow.
static Expr *cast_in_arms(Compiler *c, Expr *e) {
  bool is_cast = is_one_of(e->op, ON(CONVERT) | ON(ROUND)) ||
                 (is_one_of(e->op, ON(MIN) | ON(MAX)) && is_const(e->args[1]));
  const Expr *choice = is_cast ? cast_in_arms(c, e->args[0]) : e;
  if (!is_cast || choice->op != OP_SELECT || !(choice->bits & WHEN_COSTLY)) return e;
  Expr *arms[2];
  for (int i = 0; i < 2; i++)
    arms[i] = ir_with_args(c, e, (Expr *[]){choice->args[1 + i], e->args[e->count - 1]});
  return ir_when(c, (int)choice->bits, choice->args[0], arms[0], arms[1]);
}

Expr **mark_costly_choices(Compiler *c, Exprs roots) {
  bool has_select = false;
  for (int i = 0; i < roots.count; i++) has_select |= roots.items[i]->has_select;
  if (!has_select) return roots.items;
  Marker m = {find_paths(c, roots, true), NULL};
  add_up_costs(c, &m);
  for (int i = 0; i < m.paths.nodes.count; i++) {
    const Expr *e = m.paths.nodes.items[i];
    if (e->op != OP_SELECT || !has_costly_arm(c, &m, e)) continue;
    Expr **marked = rewrite_all(&(Rewriter){c, mark, &m, {0}}, roots.items, roots.count);
    for (int k = 0; k < roots.count; k++) marked[k] = cast_in_arms(c, marked[k]);
    return marked;
  }
  return roots.items;
}

typedef struct {
  Compiler *c;
  const Paths *paths;
  const Path *arm;
  Exprs members;
  Map seen;
  Exprs *shared;
  double cost;
} ArmWalk;

// A plain load is as cheap to make again, and then takes the form that suits its user.
static bool is_worth_sharing(const Expr *e) {
  if (e->has_fold || e->has_when) return e->op != OP_FOLD;
  bool has_data = false;
  for (int i = 0; i < e->count; i++) has_data |= e->args[i]->has_read;
  return has_data || (e->op != OP_READ && e->count > 0 && !is_integer(e->type));
}

// Whether computing `e` computes `part`, whichever arms are taken. `verdicts` maps each node to
// `part` if it does, and else to itself.
static bool always_needs(Compiler *c, Map *verdicts, Expr *e, Expr *part) {
  if (e->depth <= part->depth) return e == part;
  const Expr *verdict = map_get(verdicts, e);
  if (verdict) return verdict == part;
  int certain = is_when(e) ? 1 : e->op == OP_FOLD ? first_step_of(e) : e->count;
  bool needs = is_when(e) && always_needs(c, verdicts, e->args[1], part) &&
               always_needs(c, verdicts, e->args[2], part);
  for (int i = 0; i < certain && !needs; i++) needs = always_needs(c, verdicts, e->args[i], part);
  map_put(c, verdicts, e, needs ? part : e);
  return needs;
}

// Made in each arm, a chain of choices that pass a value along would double at every link.
static bool is_choice_in_both_arms(const ArmWalk *w, Expr *e) {
  if (!e->has_when) return false;
  Map verdicts = {0};
  for (int arm = 1; arm <= 2; arm++) {
    bool is_needed = false;
    for (int i = 0; i < w->members.count && !is_needed; i++)
      is_needed = always_needs(w->c, &verdicts, w->members.items[i]->args[arm], e);
    if (!is_needed) return false;
  }
  return true;
}

static void walk_arm(ArmWalk *w, Expr *e) {
  if (is_const(e) || !set_add(w->c, &w->seen, e)) return;
  const Path *path = path_of(w->paths, e);
  if (!encloses(w->arm, path)) {
    bool is_certain = encloses(path, w->arm);
    bool is_harmless = !e->has_read || (path->merged[0] && !path->protects);
    if (is_worth_sharing(e) && (is_certain || is_harmless || is_choice_in_both_arms(w, e))) {
      PUSH(w->c, *w->shared, e);
      return;
    }
  }
  w->cost += e->op == OP_FOLD ? LIGHT : operation_cost(e);
  int outside_loop = e->op == OP_FOLD ? first_step_of(e) : e->count;
  for (int i = 0; i < outside_loop; i++) walk_arm(w, e->args[i]);
}

// If so, it lies in a loop that the other does not.
static bool has_other_ranges(const Expr *e, const Expr *other) {
  for (int i = 0; i < e->free->count; i++) {
    const Variable *variable = e->free->items[i]->variable;
    if ((variable->begin || variable->accumulates_over) && !ir_depends_on(other, e->free->items[i]))
      return true;
  }
  return false;
}

Branch plan_branch(Compiler *c, Choices *choices, Expr *when) {
  if (!choices->paths.root) choices->paths = find_paths(c, choices->roots, false);
  // A back end makes some expressions of its own.
  if (!path_of(&choices->paths, when))
    return plan_branch(c, &(Choices){.roots = {&when, 1, 1}}, when);
  Paths *paths = &choices->paths;
  Branch branch = {0};
  int rank = rank_among(c, &choices->ranks, when, OP_SELECT);
  for (int i = 0; i < paths->nodes.count; i++) {
    Expr *e = paths->nodes.items[i];
    if (e->op != OP_SELECT || e->bits != when->bits || e->args[0] != when->args[0]) continue;
    if (path_of(paths, e) != path_of(paths, when) || has_other_ranges(e, when)) continue;
    if (rank_among(c, &choices->ranks, e, OP_SELECT) == rank) PUSH(c, branch.members, e);
  }
  for (int side = 0; side < 2; side++) {
    ArmWalk walk = {c, paths, arm_of(c, paths, when, side == 0), branch.members,
                    .shared = &branch.shared};
    for (int i = 0; i < branch.members.count; i++)
      walk_arm(&walk, branch.members.items[i]->args[1 + side]);
    branch.is_light[side] = walk.cost < LIGHT;
  }
  return branch;
}
