#include "report.h"

#include <math.h>

#include "support/host.h"
#include "support/work.h"

Text report_error(Compiler *c, const Diagnostic *error) {
  Text json = {0};
  append(c, &json, "{\"error\":");
  append_diagnostic_json(c, &json, error);
  append(c, &json, "}");
  return json;
}

static void append_diagnostics(Compiler *c, Text *json, const char *key,
                               const Diagnostic *const *items, int count) {
  append(c, json, "\"%s\":[", key);
  for (int i = 0; i < count; i++) {
    if (i) append(c, json, ",");
    append_diagnostic_json(c, json, items[i]);
  }
  append(c, json, "]");
}

static void append_port(Compiler *c, Text *json, const Port *port) {
  append(c, json, "{\"name\":\"%s\",\"type\":\"%s\",\"extents\":[", port->name,
         type_name(port->type));
  for (int d = 0; d < port->dimensions; d++) {
    if (d) append(c, json, ",");
    append_json_string(c, json, span_text(c, port->declaration->items.items[d]->span));
  }
  append(c, json, "],\"fixed\":[");
  for (int d = 0; d < port->dimensions; d++) {
    const Expr *extent = port->extents[d];
    append(c, json, "%s%s", d ? "," : "", is_const(extent) ? ir_text(c, extent) : "null");
  }
  append(c, json, "]}");
}

static void append_ports(Compiler *c, Text *json, const char *key, Port *const *ports, int count) {
  append(c, json, "\"%s\":[", key);
  for (int i = 0; i < count; i++) {
    if (i) append(c, json, ",");
    append_port(c, json, ports[i]);
  }
  append(c, json, "],");
}

// A float has the fewest digits that give it back, so that 0.1 is not 0.10000000149.
static const char *exact_text(Compiler *c, const Expr *number) {
  enum { MAX_DIGITS = 17 };
  if (number->type == TYPE_U64) return format(c, "%llu", (unsigned long long)number->bits);
  if (!is_float(number->type)) return ir_text(c, number);
  double value = ir_number_of(number);
  if (isinf(value)) return value < 0 ? "-Infinity" : "Infinity";
  for (int digits = 1;; digits++) {
    spend_on_digits(c, value);
    const char *text = format(c, "%.*g", digits, value);
    if (digits == MAX_DIGITS || ir_float(c, number->type, read_number(text)) == number) return text;
  }
}

static void append_param(Compiler *c, Text *json, const Param *param) {
  append(c, json, "{\"name\":\"%s\",\"type\":\"%s\"", param->name, type_name(param->type));
  if (param->fallback) append(c, json, ",\"default\":\"%s\"", exact_text(c, param->fallback));
  if (param->min)
    append(c, json, ",\"range\":{\"min\":\"%s\",\"max\":\"%s\",\"inclusive\":%s}",
           exact_text(c, param->min), exact_text(c, param->max),
           param->includes_max ? "true" : "false");
  append(c, json, "}");
}

static void append_import(Compiler *c, Text *json, const Import *module) {
  append_json_string(c, json, module->name);
  append(c, json, ":{");
  for (int i = 0, count = 0; i < module->tree->items.count; i++) {
    const Node *def = module->tree->items.items[i];
    if (!is_exported(def)) continue;
    append(c, json, "%s\"%s\":[", count++ ? "," : "", def->name);
    for (int k = 0; k < def->items.count; k++)
      append(c, json, "%s\"%s\"", k ? "," : "", def->items.items[k]->name);
    append(c, json, "]");
  }
  append(c, json, "}");
}

Text report_check(Compiler *c, const Program *program, Refusals refusals, bool has_schedule) {
  Text json = {0};
  append(c, &json, "{");
  append_ports(c, &json, "inputs", program->inputs.items, program->inputs.count);
  append_ports(c, &json, "outputs", program->outputs.items, program->outputs.count);
  append(c, &json, "\"params\":[");
  for (int i = 0; i < program->params.count; i++) {
    if (i) append(c, &json, ",");
    append_param(c, &json, program->params.items[i]);
  }
  append(c, &json, "],\"imports\":{");
  for (int i = 0; i < program->imports.count; i++) {
    if (i) append(c, &json, ",");
    append_import(c, &json, program->imports.items[i]);
  }
  append(c, &json, "},\"hasSchedule\":%s,", has_schedule ? "true" : "false");
  append_diagnostics(c, &json, "checks", refusals.items, refusals.count);
  append(c, &json, ",");
  append_diagnostics(c, &json, "warnings", c->warnings.items, c->warnings.count);
  append(c, &json, "}");
  return json;
}

static const char *place_of(const Plan *plan, const Stage *stage) {
  Compiler *c = plan->c;
  Level at = placement_of(plan, stage)->compute;
  if (is_input(stage)) return "input";
  if (is_inlined(plan, stage)) return "inline";
  return at.stage ? format(c, "%s.%s", stage_name(at.stage), at.loop) : "root";
}

static void append_stage(Compiler *c, Text *json, const Plan *plan, const Stage *stage) {
  append(c, json,
         "{\"name\":\"%s\",\"computed\":\"%s\",\"isOutput\":%s,\"isBoundary\":%s,\"variables\":[",
         stage_name(stage), place_of(plan, stage), stage->stays_at_root ? "true" : "false",
         stage->is_boundary ? "true" : "false");
  for (int d = 0; d < stage->dimensions; d++)
    append(c, json, "%s\"%s\"", d ? "," : "", stage->variables[d]->variable->name);
  append(c, json, "],\"types\":[");
  for (int k = 0; k < stage->table.component_count; k++)
    append(c, json, "%s\"%s\"", k ? "," : "", type_name(stage->table.types[k]));
  append(c, json, "],\"laneTypes\":[");
  for (int k = 0; k < stage->table.component_count; k++)
    append(c, json, "%s\"%s\"", k ? "," : "", type_name(storage_type(stage, k)));
  append(c, json, "]}");
}

static void append_stages(Compiler *c, Text *json, const Plan *plan) {
  append(c, json, "\"stages\":[");
  for (int i = 0; i < plan->program->stages.count; i++) {
    if (i) append(c, json, ",");
    append_stage(c, json, plan, plan->program->stages.items[i]);
  }
  append(c, json, "],");
}

// JSON has no infinity, and loops inside loops can multiply to one.
static double finite_count(double count) {
  return fmin(count, 1e300);
}

static void append_decisions(Compiler *c, Text *json, const CpuPlan *planned) {
  append(c, json, "\"decisions\":[");
  for (int i = 0; i < planned->decisions.count; i++) {
    Decision decision = planned->decisions.items[i];
    append(c, json,
           "%s{\"name\":\"%s of %s\",\"stage\":%d,\"kind\":%d,\"candidates\":%d,\"cycles\":%.4g}",
           i ? "," : "", decision_names[decision.kind], stage_name(decision.stage),
           decision.stage->serial, decision.kind, decision.candidates,
           finite_count(decision.cycles));
  }
  append(c, json, "],\"work\":{");
  for (int kind = 0; kind < WORK_KINDS; kind++)
    append(c, json, "%s\"%s\":%.6g", kind ? "," : "", work_weights[kind].name,
           finite_count(planned->work.counts[kind]));
  append(c, json, "},");
}

static void append_remark(Compiler *c, Text *list, const char *name, const Stage *stage,
                          const char *description) {
  append(c, list, "%s{\"name\":\"%s\",\"stage\":\"%s\",\"description\":\"%s\"}",
         list->count ? "," : "", name, stage_name(stage), description);
}

static void append_reasons(Compiler *c, Text *json, const CpuPlan *planned) {
  static const char *const names[REASON_COUNT] = {"window", "place", "block", "tasks"};
  Stages stages = planned->plan->program->stages;
  Text list = {0};
  for (int i = 0; i < stages.count; i++) {
    for (int kind = 0; kind < REASON_COUNT; kind++) {
      const char *words = map_get_tagged(&planned->reasons, stages.items[i], kind);
      if (words) append_remark(c, &list, names[kind], stages.items[i], words);
    }
  }
  append(c, json, "\"reasons\":[%s],", text_of(&list));
}

static void append_rewrites(Compiler *c, Text *json, const Plan *plan) {
  static const char *const findings[ACTION_COUNT] = {
      [ACTION_RFACTOR] = "is reduced in parts that can run side by side",
      [ACTION_SEPARATE] = "shares the terms of a window between neighbours",
      [ACTION_RUNNING] = "takes each window from the one before it",
      [ACTION_LADDER] = "takes each window from a few shorter ones",
      [ACTION_SHARE_TAPS] = "resamples each row of its source once",
      [ACTION_SCAN] = "scans a vector of points at a time",
      [ACTION_SHARE_PASS] = "makes its updates in one pass over each strip",
  };
  static const char *const techniques[REPORTED_COUNT] = {
      [TECHNIQUE_VECTOR_REDUCTIONS] = "takes several steps of a reduction at a time",
      [TECHNIQUE_COLUMN_TABLES] = "looks up what is the same in every row",
      [TECHNIQUE_REGISTERS] = "stays in registers",
      [SHORTCUT_MULTIPLIED_MEANS] = "multiplies where it would divide",
      [SHORTCUT_PAIRED_PRODUCTS] = "adds products in pairs",
      [SHORTCUT_ROWS_IN_PHASE] = "takes rows that belong together at once",
  };
  Text list = {0};
  for (int i = 0; i < plan->chains.count; i++) {
    const Chain *chain = plan->chains.items[i];
    for (int k = 0; k < chain->actions.count; k++) {
      ActionKind kind = chain->actions.items[k].kind;
      if (findings[kind])
        append_remark(c, &list, directives[kind].name, chain->stage, findings[kind]);
    }
  }
  for (int i = 0; i < plan->program->stages.count; i++) {
    const Stage *stage = plan->program->stages.items[i];
    for (int k = 0; k < REPORTED_COUNT; k++) {
      if (placement_of(plan, stage)->reported >> k & 1)
        append_remark(c, &list, technique_names[k], stage, techniques[k]);
    }
  }
  append(c, json, "\"rewrites\":[%s],", text_of(&list));
}

Text report_gpu(Compiler *c, const Plan *plan, const char *members) {
  Text json = {0};
  append(c, &json, "{");
  if (plan) append_stages(c, &json, plan);
  if (plan) append_rewrites(c, &json, plan);
  append(c, &json, "%s}", members);
  return json;
}

static void append_passes(Compiler *c, Text *json, const PassLog *log) {
  append(c, json, "\"passes\":[");
  for (int i = 0; i < log->records.count; i++) {
    PassRecord pass = log->records.items[i];
    append(c, json, "%s{\"name\":\"%s\",\"ms\":%.3f,\"result\":", i ? "," : "", pass.name,
           pass.milliseconds);
    append_json_string(c, json, pass.result);
    append(c, json, "}");
  }
  append(c, json, "],");
}

Text report_kernel(Compiler *c, const CpuPlan *planned, const Module *kernel,
                   const Explanation *explanation) {
  Text json = {0};
  append(c, &json, "{\"frameBytes\":%d,\"localBytes\":%d,\"steps\":%d,", kernel->frame_bytes,
         kernel->local_bytes, kernel->steps);
  if (explanation || kernel->records) append_stages(c, &json, planned->plan);
  if (explanation) {
    append(c, &json, "\"schedule\":");
    append_json_string(c, &json, explanation->schedule);
    append(c, &json, ",\"loops\":");
    append_json_string(c, &json, explanation->loops);
    append(c, &json, ",");
    append_decisions(c, &json, planned);
    append_reasons(c, &json, planned);
    append_rewrites(c, &json, planned->plan);
    if (explanation->passes) append_passes(c, &json, explanation->passes);
  }
  append_diagnostics(c, &json, "warnings", c->warnings.items, c->warnings.count);
  append(c, &json, "}");
  return json;
}
