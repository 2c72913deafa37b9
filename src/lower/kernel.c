// The passes that make a kernel, in order.
#include "analysis/branches.h"
#include "lower/lowering.h"

static void inline_code(Lowering *l) {
  if (!l->codes) l->codes = inline_stages(l->plan);
}

static void skip_in_store(Compiler *c, Stmt *stmt) {
  if (stmt->kind == STMT_STORE && has_technique(stmt->omitted, TECHNIQUE_SKIPPING))
    replace_stored_expressions(c, stmt, mark_costly_choices(c, stored_expressions(c, stmt)));
}

static void skip_costly_arms(Lowering *l) {
  visit_stmts(l->body, skip_in_store, l->c);
}

static const struct {
  const char *name;
  void (*run)(Lowering *l);
} passes[] = {
    {"inline", inline_code},
    {"tables", make_tables}, // inlining has shown all that a byte feeds
    {"columns", make_column_tables},
    {"means", multiply_means},
    {"states", let_unread_state_run_on},
    {"arguments", bind_ports},
    {"uniforms", hoist_uniforms},
    {"loops", build_loops}, // with regions, storage and sliding, which depend on the open loops
    {"partition", partition_loops},
    {"reductions", widen_reductions}, // only fast forms have reads that are plainly dense
    {"branches", skip_costly_arms},
    {"gathers", lower_runs}, // it leaves what is inside a branch alone
    {"tasks", make_coroutine},
};

Module *lower_kernel(Plan *plan, Map *codes, LowerOptions options) {
  Compiler *c = plan->c;
  Lowering l = {c, plan->program, plan, codes, options, NEW(c, Module), .copies = 1};
  l.frame = l.module->frame = ir_variable(c, "frame", TYPE_I32, type_range(TYPE_I32));
  l.local = l.module->local = ir_variable(c, "local", TYPE_I32, type_range(TYPE_I32));
  l.module->frame_bytes = FRAME_HEADER_BYTES;
  l.module->local_bytes = LOCAL_HEADER_BYTES;
  l.module->records = options.traces;
  for (int i = 0; i < COUNT(passes); i++) {
    passes[i].run(&l);
    assert(is_well_formed(&l));
    end_pass(c, options.log, passes[i].name, lowering_text, &l);
  }
  return l.module;
}
