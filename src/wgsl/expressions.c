// Expressions as lines of WGSL: a `let` for each node, and a loop for each reduction.
//
// A value that no point needs, at the edge of a tile or in a row's padding, may be made from
// anything. But WGSL lets a read out of bounds end the invocation, so each is clamped.
#include "wgsl/shader.h"

static const char *value_of_word(Compiler *c, Type type, const char *word) {
  return format(c, type == TYPE_F32 ? "bitcast<%s>(%s)" : "%s(%s)", type_name(type), word);
}

const char *word_of_value(Shader *s, Expr *e) {
  const char *name = name_of_value(s, e);
  return format(s->c, e->type == TYPE_F32 ? "bitcast<u32>(%s)" : "u32(%s)", name);
}

static bool is_in_scope(const Shader *s, const Expr *e) {
  for (int i = 0; i < e->free->count; i++) {
    const Expr *variable = e->free->items[i];
    if (!is_planned(s->gpu, variable) && !map_get(&s->names, variable)) return false;
  }
  return !map_get(&s->unstable, e);
}

// The first two args of a fold are its ends, which the planner holds.
static void hoist(Shader *s, Map *seen, Expr *e) {
  if (is_const(e) || !set_add(s->c, seen, e)) return;
  if (is_in_scope(s, e)) {
    name_of_value(s, e);
    return;
  }
  int count = e->op == OP_KNOWN || is_when(e) ? 1 : e->count;
  for (int i = e->op == OP_FOLD ? 2 : 0; i < count; i++) hoist(s, seen, e->args[i]);
}

void hoist_invariants(Shader *s, Expr *const *values, int count) {
  Map seen = {0};
  for (int i = 0; i < count; i++) hoist(s, &seen, values[i]);
}

void open_range(Shader *s, Expr *counter, Expr *begin, Expr *end) {
  Compiler *c = s->c;
  const char *first = name_of_value(s, ir_narrow(c, begin));
  const char *name = fresh_name(s, counter->variable->name);
  Expr *turns = ir_convert(c, TYPE_F64, ir_with_int(c, OP_MAX, ir_sub(c, end, begin), 0));
  if (range_fits(end->range, TYPE_I32)) {
    const char *past = name_of_value(s, ir_narrow(c, end));
    open_scope(s, format(c, "for (var %s = %s; %s < %s; %s++)", name, first, name, past, name),
               turns);
    set_name(s, counter, name);
    return;
  }
  // The loop may run up to the greatest i32, which nothing can count past.
  const char *last = name_of_value(s, ir_narrow(c, ir_plus(c, end, -1)));
  const char *more = fresh_name(s, "more");
  write_line(s, "var %s = %s;", more, name_of_value(s, ir_lt(c, begin, end)));
  open_scope(s, format(c, "for (var %s = %s; %s; %s++)", name, first, more, name), turns);
  write_line(s, "%s = %s != %s;", more, name, last);
  set_name(s, counter, name);
}

// Gives the stem of its accumulators' names.
static const char *write_fold(Shader *s, Expr *loop) {
  Compiler *c = s->c;
  const Fold *fold = loop->fold;
  const char *stem = fresh_name(s, "held");
  hoist_invariants(s, &loop->args[2], 2 * fold->count);
  for (int k = 0; k < fold->count; k++)
    write_line(s, "var %s_%d = %s;", stem, k, name_of_value(s, fold_first(loop, k)));
  open_range(s, fold->counter, loop->args[0], loop->args[1]);
  for (int k = 0; k < fold->count; k++)
    declare_value(s, fold->accumulators[k], format(c, "%s_%d", stem, k));
  for (int k = 0; k < fold->count; k++)
    write_line(s, "%s_%d = %s;", stem, k, name_of_value(s, fold_step(loop, k)));
  if (can_stop(fold)) write_line(s, "if (!%s_%d) { break; }", stem, fold->count - 1);
  close_scope(s);
  set_name(s, loop, stem);
  return stem;
}

static void write_arm(Shader *s, Exprs members, int arm, const char *stem) {
  for (int i = 0; i < members.count; i++)
    write_line(s, "%s_%d = %s;", stem, i, name_of_value(s, members.items[i]->args[arm]));
  close_scope(s);
}

static bool is_at_hand(Shader *s, Expr *e) {
  return is_const(e) || map_get(&s->names, e);
}

static bool is_one_step_away(Shader *s, Expr *e) {
  return is_at_hand(s, e) || (is_one_of(e->op, ON(ADD) | ON(SUB) | ON(MUL) | ON(MIN) | ON(MAX)) &&
                              is_at_hand(s, e->args[0]) && is_at_hand(s, e->args[1]));
}

static const char *write_branch(Shader *s, Expr *when) {
  Compiler *c = s->c;
  Branch branch = plan_branch(c, &s->choices, when);
  Exprs members = branch.members;
  const char *test = name_of_value(s, when->args[0]);
  const char *stem = fresh_name(s, "chosen");
  for (int i = 0; i < branch.shared.count; i++) name_of_value(s, branch.shared.items[i]);
  // An unrolled filter is a long chain of these, which SwiftShader takes minutes over as branches.
  if (is_one_step_away(s, when->args[1]) && is_one_step_away(s, when->args[2])) {
    const char *args[] = {test, name_of_value(s, when->args[1]), name_of_value(s, when->args[2])};
    return declare_value(s, when, text_of_operation(s, when, args));
  }
  for (int i = 0; i < members.count; i++)
    write_line(s, "var %s_%d: %s;", stem, i, type_name(members.items[i]->type));
  Expr *once = ir_float(c, TYPE_F64, 1);
  open_scope(s, format(c, "if (%s)", test), once);
  write_arm(s, members, 1, stem);
  open_scope(s, "else", once);
  write_arm(s, members, 2, stem);
  for (int i = 0; i < members.count; i++) {
    if (!map_get(&s->names, members.items[i]))
      set_name(s, members.items[i], format(c, "%s_%d", stem, i));
  }
  return map_get(&s->names, when);
}

Expr **prepare_values(Shader *s, Exprs values) {
  values.items = mark_costly_choices(s->c, values);
  s->choices = (Choices){.roots = values};
  return values.items;
}

static const char *text_of_read(Shader *s, const Expr *read) {
  const char *index = name_of_value(s, read->args[0]);
  Home *home = (Home *)read->table;
  const char *memory = memory_name(s, home);
  const char *last = home->kind == HOME_TILE ? format(s->c, "%du", words_in_tile(home) - 1)
                                             : format(s->c, "arrayLength(&%s) - 1u", memory);
  const char *word = format(s->c, "%s[min(u32(%s), %s)]", memory, index, last);
  return value_of_word(s->c, read->type, word);
}

const char *name_of_value(Shader *s, Expr *e) {
  if (is_const(e)) return text_of_constant(s, e);
  const char *name = map_get(&s->names, e);
  if (name) return name;
  if (is_planned(s->gpu, e))
    return declare_value(s, e, value_of_word(s->c, e->type, uniform_word(s, e)));
  if (is_when(e)) return write_branch(s, e);
  switch (e->op) {
  case OP_KNOWN: return name_of_value(s, e->args[0]);
  case OP_EDGE:
  case OP_INSIDE: return name_of_value(s, ir_spell_out(s->c, e));
  case OP_FOLD: return write_fold(s, e);
  case OP_PICK: return format(s->c, "%s_%d", name_of_value(s, e->args[0]), (int)e->bits);
  case OP_READ: return declare_value(s, e, text_of_read(s, e));
  default: break;
  }
  assert(e->op != OP_VAR && e->count <= 3);
  const char *args[3] = {0};
  for (int i = 0; i < e->count; i++) args[i] = name_of_value(s, e->args[i]);
  return declare_value(s, e, text_of_operation(s, e, args));
}
