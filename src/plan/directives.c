// Reads a schedule block as actions on a plan.
#include "elaborate/elaborate.h"
#include "plan/plan.h"

static const char *dotted_name(Elaborator *e, Scope *scope, const Node *node) {
  if (node->kind != NODE_MEMBER && node->kind != NODE_INDEX) return name_of(e, scope, node);
  const char *base = dotted_name(e, scope, node->left);
  if (!base) return NULL;
  if (node->kind == NODE_INDEX) {
    int64_t position = constant_integer(e, evaluate(e, scope, node->right), "an index in [ ]");
    return format(e->c, "%s[%lld]", base, (long long)position);
  }
  const Value *alias = find_name(e, scope, base);
  const char *path = format(e->c, "%s.%s", base, node->name);
  if (!alias || alias->kind != VALUE_STAGE || find_here(e, e->stage_names, path)) return path;
  return format(e->c, "%s.%s", stage_name(alias->stage), node->name);
}

static Stage *stage_named(Elaborator *e, Scope *scope, const char *path) {
  const Value *value = find_name(e, scope, path);
  if (!value || value->kind != VALUE_STAGE) value = find_here(e, e->stage_names, path);
  return value ? value->stage : NULL;
}

static bool is_standard(const Stage *stage) {
  return stage->span.source && stage->span.source->is_standard;
}

// Whether the path leads into a standard def. Its owner may be gone too.
static bool may_be_standard(Elaborator *e, Scope *scope, const char *path) {
  char *owner = (char *)format(e->c, "%s", path);
  bool is_inner = false;
  for (size_t at = strlen(owner); at-- > 0;) {
    if (owner[at] != '.') continue;
    is_inner = true;
    owner[at] = '\0';
    const Stage *stage = stage_named(e, scope, owner);
    if (stage) return is_standard(stage);
  }
  for (int i = 0; is_inner && i < e->program->all_stages.count; i++) {
    if (is_standard(e->program->all_stages.items[i])) return true;
  }
  return false;
}

static Stage *resolve_stage(Elaborator *e, Scope *scope, const Node *node) {
  const char *path = dotted_name(e, scope, node);
  if (!path) fail(e->c, "syntax", node->span, "expected the name of a stage here");
  Stage *stage = stage_named(e, scope, path);
  if (stage) return stage;
  if (may_be_standard(e, scope, path)) e->c->lost_stage = path;
  Suggestion suggestion = {.wanted = path};
  for (int i = 0; i < e->program->all_stages.count; i++)
    consider_name(&suggestion, stage_name(e->program->all_stages.items[i]));
  fail(e->c, "name", node->span, "there is no stage '%s'\n%s", path,
       suggestion_text(e->c, &suggestion, "explain() shows the stages' names"));
}

static const char *new_stage_name(Elaborator *e, Scope *scope, const Node *node) {
  const char *name = dotted_name(e, scope, node);
  if (!name) fail(e->c, "schedule", node->span, "expected a name for the new stage here");
  const Value *namesake = find_name(e, scope, name);
  if (namesake && namesake->kind == VALUE_STAGE)
    fail(e->c, "name", node->span, "'%s' is already a stage\nchoose another name", name);
  return name;
}

static Argument read_argument(Elaborator *e, Scope *scope, const Node *node, char letter) {
  Argument argument = {.span = node->span};
  switch (letter) {
  case 'i': argument.number = constant_integer(e, evaluate(e, scope, node), "this"); break;
  case 's': argument.stage = resolve_stage(e, scope, node); break;
  case 'p': argument.name = new_stage_name(e, scope, node); break;
  case 'c':
    argument.condition = uniform_value(e, evaluate(e, scope, node), TYPE_BOOL, "a specialization");
    break;
  default:
    if (node->kind != NODE_NAME) fail(e->c, "schedule", node->span, "expected a plain name here");
    argument.name = node->name;
  }
  return argument;
}

static ActionKind kind_of(Compiler *c, const Node *name, int count, Span span) {
  const Directive *namesake = NULL;
  for (int i = 0; i < ACTION_COUNT; i++) {
    if (!same_text(directives[i].name, name->name)) continue;
    if (count >= directives[i].fewest && count <= directives[i].most) return (ActionKind)i;
    if (!namesake) namesake = &directives[i];
  }
  if (namesake)
    fail(c, "schedule", span, "this has the wrong number of arguments\nwrite %s(%s)", name->name,
         namesake->usage);
  Suggestion suggestion = {.wanted = name->name};
  for (int i = 0; i < ACTION_COUNT; i++) consider_name(&suggestion, directives[i].name);
  fail(c, "schedule", name->span, "'%s' is not a directive\n%s", name->name,
       suggestion_text(c, &suggestion, "try split, reorder, vectorize, parallel or compute_at"));
}

static bool is_directive(const Node *node) {
  return node->kind == NODE_CALL && node->left->kind == NODE_MEMBER;
}

static Target run_chain(Elaborator *e, Scope *scope, const Node *node) {
  if (!is_directive(node)) return target_of(e->directive_context, resolve_stage(e, scope, node), 0);
  Target t = run_chain(e, scope, node->left->left);
  const Node *name = node->left->right;
  Span span = {node->span.source, name->span.start, node->span.end};
  int count = node->items.count;
  ActionKind kind = kind_of(e->c, name, count, span);
  spend(e->c, span.end - span.start);

  const char *letter = directives[kind].signature;
  Argument *arguments = NEW_ARRAY(e->c, Argument, count);
  for (int i = 0; i < count; i++) {
    arguments[i] = read_argument(e, scope, node->items.items[i], *letter);
    if (letter[1]) letter++;
  }
  int first_added = e->program->all_stages.count;
  apply_action(&t, (Action){kind, arguments, count, span});
  for (int i = first_added; i < e->program->all_stages.count; i++) {
    Stage *added = e->program->all_stages.items[i];
    give_name(e, added, stage_name(added), arguments[count - 1].span);
  }
  return t;
}

static void run_directives(Elaborator *e, Scope *scope, const Node *node) {
  if (!is_directive(node))
    fail(e->c, "syntax", node->span, "this is not a directive\nwrite one as in f.compute_root()");
  run_chain(e, scope, node);
}

Plan *plan_from_text(Elaborator *e, const Node *block) {
  Plan *plan = new_plan(e->c, e->program);
  e->on_directive = run_directives;
  e->directive_context = plan;
  run_statements(e, new_scope(e, e->top), block, block->items.count);
  finish_plan(plan);
  keep_tiles_in_registers(plan);
  return plan;
}
