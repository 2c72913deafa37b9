// The dispatch for an update. It runs in parallel over its free axes, and in order over the rest.
#include "analysis/dependences.h"
#include "wgsl/shader.h"

typedef struct {
  Gpu *gpu;
  Home *home;
  const Definition *update;
  const Op *atomic_ops; // or NULL
  Exprs serial;         // its ranges that must run in order, innermost first
  Inlined code;
} Update;

static void add_range_axis(Compiler *c, Grid *grid, Expr *range) {
  const Variable *variable = range->variable;
  add_axis(c, grid, range, variable->begin, ir_plus(c, variable->end, -1), 1);
}

static Grid choose_axes(Update *u, const Box *box) {
  Compiler *c = u->gpu->c;
  const Stage *stage = u->home->stage;
  const Definition *update = u->update;
  Grid grid = {.live = ir_and(c, box->live, has_points(c, update))};
  for (int i = 0; i < update->ranges.count; i++) {
    Expr *range = update->ranges.items[i];
    if (u->atomic_ops || is_independent_range(c, stage, update, range, 0)) {
      add_range_axis(c, &grid, range);
    } else {
      PUSH(c, u->serial, range);
    }
  }
  for (int d = 0; d < stage->dimensions; d++) {
    if (is_pure_dimension(stage, update, d))
      add_axis(c, &grid, stage->variables[d], box->lo[d], box->hi[d], 1);
  }
  shape_grid(c, &grid);
  return grid;
}

// The innermost loops that run in order hold the point in registers, while they stay at one.
static void keep_in_registers(Update *u) {
  Compiler *c = u->gpu->c;
  Stage *stage = u->home->stage;
  if (u->update->stops) return;
  if (u->serial.count == 0 || !reads_only_its_site(c, stage, u->code.site, u->code.values)) return;
  while (u->serial.count > 0 && !moves_site(stage, u->code.site, u->serial.items[0])) {
    u->code.values = fold_update(c, stage, u->code.site, u->code.values, u->serial.items[0]);
    u->serial.items++;
    u->serial.count--;
  }
}

static void mark_unstable(Shader *s, const Home *home, Exprs roots) {
  Exprs nodes = nodes_of(s->c, roots.items, roots.count);
  for (int i = 0; i < nodes.count; i++) {
    Expr *e = nodes.items[i];
    bool is_unstable = e->op == OP_READ && e->table == &home->words;
    for (int k = 0; k < e->count; k++) is_unstable |= map_get(&s->unstable, e->args[k]) != NULL;
    if (is_unstable) set_add(s->c, &s->unstable, e);
  }
}

static const char *atomic_function(Op op) {
  switch (op) {
  case OP_MIN: return "atomicMin";
  case OP_MAX: return "atomicMax";
  case OP_AND: return "atomicAnd";
  case OP_OR: return "atomicOr";
  case OP_XOR: return "atomicXor";
  default: return "atomicAdd";
  }
}

// `code` holds each component's word and then its value, and last the test of any `while`. All
// are made before any is stored.
static void write_stores(Shader *s, const Update *u, Exprs code) {
  if (u->update->stops)
    write_line(s, "if (!%s) { return; }", name_of_value(s, code.items[--code.count]));
  for (int i = 0; i < code.count; i++) name_of_value(s, code.items[i]);
  const char *memory = memory_name(s, u->home);
  for (int k = 0; 2 * k < code.count; k++) {
    const char *word = name_of_value(s, code.items[2 * k]);
    Expr *value = code.items[2 * k + 1];
    if (u->atomic_ops) {
      write_line(s, "%s(&%s[%s], %s);", atomic_function(u->atomic_ops[k]), memory, word,
                 name_of_value(s, value));
    } else {
      write_line(s, "%s[%s] = %s;", memory, word, word_of_value(s, value));
    }
  }
}

static Exprs lower_stores(const Update *u) {
  Compiler *c = u->gpu->c;
  const Home *home = u->home;
  int count = home->stage->table.component_count;
  Expr **written = u->code.site;
  Expr **site = lower_reads(u->gpu, home, written, home->stage->dimensions);
  site = safe_site(c, home, written, site);
  Expr **values = lower_reads(u->gpu, home, u->code.values, count);
  Exprs code = {0};
  for (int k = 0; k < count; k++) {
    PUSH(c, code, ir_add(c, start_of_row(c, home, site), element_in_row(c, home, site, k)));
    PUSH(c, code, values[k]);
  }
  if (u->update->stops) PUSH(c, code, lower_reads(u->gpu, home, &u->code.filter, 1)[0]);
  return code;
}

static const char *summary_of(const Update *u) {
  Text summary = {0};
  for (int i = 0; i < u->serial.count; i++)
    append(u->gpu->c, &summary, "%s%s", i ? ", " : ", in order over ",
           u->serial.items[i]->variable->name);
  return u->atomic_ops ? ", with atomics" : text_of(&summary);
}

Dispatch *dispatch_update(Gpu *gpu, Home *home, int index) {
  Compiler *c = gpu->c;
  const Stage *stage = home->stage;
  const Definition *update = stage->definitions.items[index];
  Update u = {gpu,    home,
              update, map_get(&gpu->atomic_ops, update),
              {0},    code_within(c, stage, code_of(gpu->codes, update), &home->boxes[index])};
  Grid grid = choose_axes(&u, &home->boxes[index]);
  const char *summary = summary_of(&u);
  keep_in_registers(&u);

  const char *name = format(c, "%s.update(%d)", stage_name(stage), index - 1);
  const char *atomic = format(c, "atomic<%s>", type_name(stage->table.types[0]));
  Shader *s = begin_shader(gpu, home, name, u.atomic_ops ? atomic : "u32");
  enter_grid(s, &grid);
  Exprs code = lower_stores(&u);
  code.items = prepare_values(s, code);
  mark_unstable(s, home, code);
  for (int i = u.serial.count - 1; i >= 0; i--) {
    Expr *range = u.serial.items[i];
    hoist_invariants(s, code.items, code.count);
    open_range(s, range, range->variable->begin, range->variable->end);
  }
  s->unstable = (Map){0};
  write_stores(s, &u, code);
  for (int i = 0; i < u.serial.count; i++) close_scope(s);
  return finish_shader(s, &grid, summary);
}
