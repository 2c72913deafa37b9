// Names and where they can be seen.
#include "elaborate/elaborate.h"

typedef struct Binding {
  const char *name;
  Value value;
  struct Binding *same_hash;
} Binding;

static int hash_name(Compiler *c, const char *name) {
  uint32_t hash = 0;
  int at = 0;
  while (name[at]) hash = hash * 31 + (unsigned char)name[at++];
  spend(c, at / BYTES_PER_UNIT);
  return (int)(hash & INT32_MAX);
}

Scope *new_scope(Elaborator *e, Scope *parent) {
  Scope *scope = NEW(e->c, Scope);
  scope->parent = parent;
  return scope;
}

Scope *home_of(Scope *scope) {
  while (scope->is_loop) scope = scope->parent;
  return scope;
}

static const Value *find_hashed(const Elaborator *e, const Scope *scope, const char *name,
                                int hash) {
  const Binding *binding = map_get_tagged(&e->bindings, scope, hash);
  while (binding && !same_name(e->c, binding->name, name)) binding = binding->same_hash;
  return binding ? &binding->value : NULL;
}

const Value *find_here(const Elaborator *e, const Scope *scope, const char *name) {
  return find_hashed(e, scope, name, hash_name(e->c, name));
}

const Value *find_name(const Elaborator *e, const Scope *scope, const char *name) {
  int hash = hash_name(e->c, name);
  for (; scope; scope = scope->parent) {
    const Value *value = find_hashed(e, scope, name, hash);
    if (value) return value;
  }
  return NULL;
}

void bind_here(Elaborator *e, Scope *scope, const char *name, Span span, Value value) {
  int hash = hash_name(e->c, name);
  if (find_hashed(e, scope, name, hash))
    fail(e->c, "name", span, "'%s' is already defined here\nchoose another name", name);
  Binding *binding = NEW(e->c, Binding);
  *binding = (Binding){name, value, map_get_tagged(&e->bindings, scope, hash)};
  map_put_tagged(e->c, &e->bindings, scope, hash, binding);
}

// What shaders and Halide call a function, and how it is written here.
static const char *const foreign_words[][2] = {
    {"mix", "lerp(a, b, t)"},
    {"mod", "a % b"},
    {"normalize", "v / length(v)"},
    {"distance", "length(a - b)"},
    {"vec2", "a tuple: (x, y)"},
    {"vec3", "a tuple: (x, y, z)"},
    {"vec4", "a tuple: (x, y, z, w)"},
    {"step", "f32(v >= edge)"},
    {"select", "test ? a : b"},
    {"float", "f32(v)"},
    {"int", "i32(v)"},
    {"return", "the value alone"},
};

void fail_undefined(Elaborator *e, const Scope *scope, const char *name, Span span) {
  for (int i = 0; i < COUNT(foreign_words); i++) {
    if (same_text(name, foreign_words[i][0]))
      fail(e->c, "name", span, "'%s' is not defined\nwrite %s", name, foreign_words[i][1]);
  }
  Suggestion suggestion = {.wanted = name};
  Map visible = {0};
  for (; scope; scope = scope->parent) set_add(e->c, &visible, (void *)scope);
  for (uint32_t i = 0; i < e->bindings.capacity; i++) {
    const MapEntry *entry = &e->bindings.entries[i];
    if (!entry->key || !map_get(&visible, entry->key)) continue;
    for (const Binding *binding = entry->value; binding; binding = binding->same_hash)
      consider_name(&suggestion, binding->name);
  }
  const char *module = standard_module_with(e, name);
  if (module)
    fail(e->c, "name", span,
         "'%s' is not defined\nwrite import \"%s\" above this line, or define it", name, module);
  if (e->being_defined && same_text(name, origin_of(e, e->being_defined)->name))
    fail(e->c, "name", span,
         "a first definition cannot read its own stage\nadd an update: 'f(i) = f(i - 1) for i in "
         "1..n'");
  suggest_builtins(&suggestion);
  fail(e->c, "name", span, "'%s' is not defined\n%s", name,
       suggestion_text(e->c, &suggestion, "define it above this line"));
}

const char *name_of(Elaborator *e, Scope *scope, const Node *node) {
  if (node->kind == NODE_NAME) return node->name;
  const char *family = node->kind == NODE_INDEX ? name_of(e, scope, node->left) : NULL;
  if (!family) return NULL;
  int64_t position = constant_integer(e, evaluate(e, scope, node->right), "an index in [ ]");
  return format(e->c, "%s[%lld]", family, (long long)position);
}
