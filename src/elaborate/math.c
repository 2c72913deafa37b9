// The defs of stdlib/math.ambro. Each is read at first need: all of them took a tenth of a compile.
#include "elaborate/elaborate.h"
#include "stdlib_math.h"
#include "syntax/lexer.h"

static void load_statement(Elaborator *e, const MathStatement *statement) {
  if (!set_add(e->c, &e->math_statements, (void *)statement)) return;
  for (const char *use = statement->uses; *use; use++)
    load_statement(e, &math_statements[(unsigned char)*use - 1]);
  Source *source = NEW(e->c, Source);
  *source = (Source){.label = "the module \"math\"",
                     .text = stdlib_math,
                     .start = statement->start,
                     .length = statement->end,
                     .is_standard = true};
  run_statements(e, e->library, parse(e->c, source), 1);
}

static bool is_def_of(const MathStatement *statement, const char *name) {
  const char *at = stdlib_math + statement->start + strlen("def ");
  for (; *name && *name == *at; at++) name++;
  return !*name && *at == '(';
}

Value math_def(Elaborator *e, const char *name) {
  if (!e->library) e->library = new_scope(e, NULL);
  const Value *def = find_here(e, e->library, name);
  if (def) return *def;
  for (int i = 0; i < COUNT(math_statements); i++) {
    if (is_def_of(&math_statements[i], name)) load_statement(e, &math_statements[i]);
  }
  return *find_here(e, e->library, name);
}
