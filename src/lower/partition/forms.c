// A block's fast forms: inside, outside, and anywhere that its lanes agree.
#include "lower/lanes.h"
#include "lower/partition/motion.h"
#include "lower/partition/partition.h"

// A larger block gets only its most general form, to bound the code.
enum { MAX_NODES_FOR_FORMS = 4000 };

static Settlement add_form(Motion *m, Forms *forms, const Stmt *stmt, ChoicePolicy policy,
                           bool drops_all_clamps) {
  Compiler *c = m->c;
  Stmt *own = NEW(c, Stmt);
  *own = *stmt;
  Settlement settlement = {.condition = ir_bool(c, true)};
  if (has_branches(c, own)) settlement = settle_choices(m, own, policy);
  Expr *condition = settlement.condition;
  if (has_branches(c, own)) condition = ir_and(c, condition, speculate(m, own));
  condition = ir_and(c, condition, drop_clamps(m, own, drops_all_clamps));
  if (!is_int_const(condition, false)) PUSH(c, *forms, (Form){condition, own});
  return settlement;
}

static bool has_stopping_fold(Exprs nodes) {
  for (int i = 0; i < nodes.count; i++) {
    if (nodes.items[i]->op == OP_FOLD && can_stop(nodes.items[i]->fold)) return true;
  }
  return false;
}

typedef struct {
  Motion *m;
  const Stmt *block;
  Expr *condition; // under which the steps may read as they now do
} Stepper;

// A cap says little of how far a loop will get, so each step tests whether it is clear of borders.
static Expr *give_step_a_form(Rewriter *rewriter, Expr *e) {
  Compiler *c = rewriter->c;
  Stepper *stepper = rewriter->context;
  if (!e->has_fold) return e;
  if (e->op != OP_FOLD || !can_stop(e->fold) || !shape_of(e)) return NULL;
  int count = e->fold->count;
  Expr **args = rewrite_all(rewriter, e->args, e->count);
  Expr **steps = &args[first_step_of(e)];
  Stmt step = *stepper->block;
  step.stores.items = NEW_ARRAY(c, Store, count);
  step.stores.count = count;
  for (int k = 0; k < count; k++) step.stores.items[k] = (Store){NEW(c, Buffer), NULL, steps[k]};
  Forms forms = {0};
  if (!has_stopping_fold(nodes_of(c, steps, count)))
    add_form(&(Motion){c, .is_in_step = true}, &forms, &step, CHOICES_INSIDE, false);
  if (forms.count == 0) return ir_with_args(c, e, args);
  // Left to the block, this would also clamp the reads that the fast form shares.
  if (has_branches(c, &step))
    stepper->condition = ir_and(c, stepper->condition, speculate(stepper->m, &step));
  for (int k = 0; k < count; k++)
    steps[k] = ir_when(c, WHEN_NARROWS, forms.items[0].condition,
                       forms.items[0].stmt->stores.items[k].value, step.stores.items[k].value);
  return ir_with_args(c, e, args);
}

static Forms forms_by_policy(Motion *m, const Stmt *stmt) {
  Forms forms = {0};
  Exprs roots = stored_expressions(m->c, stmt);
  Exprs nodes = nodes_of(m->c, roots.items, roots.count);
  if (nodes.count <= MAX_NODES_FOR_FORMS) {
    bool has_costly = has_costly_clamp(m, nodes);
    Settlement inside = add_form(m, &forms, stmt, CHOICES_INSIDE, has_costly);
    if (!inside.has_settled && !has_costly) return forms;
    if (inside.has_box) add_form(m, &forms, stmt, CHOICES_OUTSIDE, false);
  }
  add_form(m, &forms, stmt, CHOICES_ANY, false);
  return forms;
}

Forms forms_of(Compiler *c, const Stmt *block, Expr *row) {
  Motion m = {c, .row = row};
  Stmt *stmt = NEW(c, Stmt);
  *stmt = *block;
  Stepper stepper = {&m, stmt, ir_bool(c, true)};
  number_lanes(stmt->lanes);
  rewrite_stores(&(Rewriter){c, give_step_a_form, &stepper, {0}}, stmt);
  Forms forms = forms_by_policy(&m, stmt);
  for (int i = 0; i < forms.count; i++)
    forms.items[i].condition = ir_and(c, forms.items[i].condition, stepper.condition);
  return forms;
}
