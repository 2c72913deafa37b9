// Modules: the standard ones, and those that the caller supplies.
#include "elaborate/elaborate.h"
#include "syntax/lexer.h"

static const Node *parse_module(Compiler *c, const AmbroModule *module, bool is_standard) {
  const char *label = format(c, "the module \"%s\"", module->name);
  Source *source = new_source(c, label, module->text, module->length);
  source->is_standard = is_standard;
  return parse(c, source);
}

static const Node *find_module(Elaborator *e, const char *name, Span span) {
  Compiler *c = e->c;
  const AmbroRequest *request = e->request;
  for (uint32_t i = 0; i < request->module_count; i++) {
    if (same_name(c, request->modules[i].name, name))
      return parse_module(c, &request->modules[i], false);
  }
  for (uint32_t i = 0; i < request->standard_module_count; i++) {
    if (same_text(request->standard_modules[i].name, name))
      return parse_module(c, &request->standard_modules[i], true);
  }
  Suggestion suggestion = {.wanted = name};
  Text standard = {0};
  for (uint32_t i = 0; i < request->module_count; i++)
    consider_name(&suggestion, request->modules[i].name);
  for (uint32_t i = 0; i < request->standard_module_count; i++) {
    consider_name(&suggestion, request->standard_modules[i].name);
    append(c, &standard, "%s%s", i ? ", " : "", request->standard_modules[i].name);
  }
  const char *mend =
      format(c, "supply it in the option 'modules', or use one of: %s", text_of(&standard));
  fail(c, "name", span, "there is no module \"%s\"\n%s", name,
       suggestion_text(c, &suggestion, mend));
}

const char *standard_module_with(Elaborator *e, const char *def) {
  const char *declaration = format(e->c, "\ndef %s(", def);
  size_t length = strlen(declaration);
  for (uint32_t i = 0; i < e->request->standard_module_count && def[0] != '_'; i++) {
    const AmbroModule *module = &e->request->standard_modules[i];
    for (size_t at = 0; at + length <= module->length; at++) {
      if (memcmp(module->text + at, declaration, length) == 0) return module->name;
    }
  }
  return NULL;
}

static Import *load_module(Elaborator *e, const char *name, Span span) {
  Import *module = NEW(e->c, Import);
  *module = (Import){name, find_module(e, name, span), new_scope(e, NULL), false};
  PUSH(e->c, e->program->imports, module);
  for (int i = 0; i < module->tree->items.count; i++) {
    const Node *node = module->tree->items.items[i];
    if (node->kind != NODE_DEF && node->kind != NODE_CONST && node->kind != NODE_IMPORT)
      fail(e->c, "syntax", node->span,
           "a module holds only 'def', 'const' and 'import'\nput this inside a 'def'");
  }
  if (++e->import_depth > MAX_NESTING)
    fail(e->c, "limit", span, "modules import one another over %d deep", MAX_NESTING);
  run_statements(e, module->scope, module->tree, module->tree->items.count);
  e->import_depth--;
  module->is_loaded = true;
  return module;
}

bool is_exported(const Node *statement) {
  return statement->kind == NODE_DEF && statement->name[0] != '_';
}

// So that a def which joins the standard library takes no name from a module of the caller's.
static bool yields(Elaborator *e, const Node *import, Scope *outer, const Node *def) {
  if (!def->span.source->is_standard) return false;
  const Value *earlier = find_name(e, outer, def->name);
  if (!earlier || earlier->kind != VALUE_DEF) return false;
  const Source *origin = earlier->def->span.source;
  return origin != import->span.source && !origin->is_standard;
}

void run_import(Elaborator *e, Scope *scope, const Node *node) {
  const Import *module = NULL;
  for (int i = 0; i < e->program->imports.count; i++) {
    if (same_name(e->c, e->program->imports.items[i]->name, node->name))
      module = e->program->imports.items[i];
  }
  if (module && !module->is_loaded)
    fail(e->c, "name", node->span,
         "the module \"%s\" imports itself\nmove what is shared to a module of its own",
         node->name);
  if (!module) module = load_module(e, node->name, node->span);

  // The defs go just outside the importing scope, so that its own names can shadow them.
  Scope *home = home_of(scope);
  Scope *imported = new_scope(e, home->parent);
  home->parent = imported;
  spend(e->c, module->tree->items.count);
  for (int i = 0; i < module->tree->items.count; i++) {
    const Node *def = module->tree->items.items[i];
    if (is_exported(def) && !yields(e, node, imported->parent, def))
      bind_here(e, imported, def->name, def->span, *find_here(e, module->scope, def->name));
  }
}
