// What the files that turn a tree into stages share. Schedules evaluate their arguments with it
// too.
#ifndef ELABORATE_ELABORATE_H
#define ELABORATE_ELABORATE_H

#include "graph/graph.h"
#include "support/work.h"

typedef struct Scope {
  struct Scope *parent;
  bool is_loop; // holds only the loop's variable, and passes new names outwards
} Scope;

typedef enum {
  VALUE_LITERAL, // a constant i64, f64 or bool that has yet to take a type
  VALUE_TYPED,
  VALUE_TUPLE,
  VALUE_STAGE,
  VALUE_DEF,
  VALUE_BUILTIN,
} ValueKind;

typedef struct Value {
  ValueKind kind;
  Span span;
  int count; // of a tuple's items
  union {
    Expr *expr;
    struct Value *items;
    Stage *stage;
    const Node *def;
    const struct Builtin *builtin;
  };
  Scope *scope; // where a def was made
} Value;

// One call of a def.
typedef struct Expansion {
  const Node *def; // NULL for a reduction that has become a stage
  const char *def_name;
  Stage *result;
  const char *label; // such as halve_1, if it needs one
  bool is_sealed;    // only a schedule may name the stages inside
} Expansion;

// What a stage's name is made from.
typedef struct {
  const char *name;     // as defined or bound; NULL while it is a result that nothing has bound
  Expansion *home;      // where that name was given, or else the call that it is the result of
  bool is_read;         // by another stage, so that it can take no more updates
  bool takes_updates;   // false for inputs and boundary conditions
  const Value *entries; // of a table, as written
  Type literal_type;    // at which they meet if all are literals, or else TYPE_NONE
} StageOrigin;

typedef struct Elaborator Elaborator;

struct Elaborator {
  Compiler *c;
  Program *program;
  const AmbroRequest *request;
  const AmbroLayout *layouts;
  Map origins; // by stage
  Scope *top, *library;
  Map math_statements;         // those that the library has so far
  Scope *stage_names, *labels; // every stage by its full name; the numbered names that are taken
  Map bindings;
  Map fractions; // from their nodes
  Expansion *expansion;
  Stage *being_defined;
  Iteration *iteration; // whose step is being expanded
  bool *constant_is_used;
  int steps, depth, import_depth, declarations;
  // Set while a schedule runs: takes each statement that is an expression.
  void (*on_directive)(Elaborator *e, Scope *scope, const Node *node);
  void *directive_context;
  const Node *schedule; // the program's own block, or NULL
};

// `layouts` is NULL to assume nothing of the buffers. The graph is the result's `program`.
Elaborator *elaborate(Compiler *c, const Node *tree, const AmbroRequest *request,
                      const AmbroLayout *layouts);

// scope.c
Scope *new_scope(Elaborator *e, Scope *parent);
Scope *home_of(Scope *scope);
const Value *find_here(const Elaborator *e, const Scope *scope, const char *name);
const Value *find_name(const Elaborator *e, const Scope *scope, const char *name);
void bind_here(Elaborator *e, Scope *scope, const char *name, Span span, Value value);
_Noreturn void fail_undefined(Elaborator *e, const Scope *scope, const char *name, Span span);
// `a` or, for one of a family, `a[2]`. NULL for any other node.
const char *name_of(Elaborator *e, Scope *scope, const Node *node);

// expressions.c
// Counts a step, and a level that the caller takes off `depth` again.
void step_inside(Elaborator *e, Span span);
Value evaluate(Elaborator *e, Scope *scope, const Node *node);
Value expand_def(Elaborator *e, Value def, const Value *arguments, int count, Span span);
Value read_stage(Elaborator *e, Stage *stage, const Value *indices, int count, Span span);
int64_t constant_integer(Elaborator *e, Value value, const char *role);
// An expression of consts, params and extents.
Expr *uniform_value(Elaborator *e, Value value, Type type, const char *role);
Expr *uniform_or_advise(Elaborator *e, Value value, Type type, const char *role, const char *mend);

// recursion.c: whether evaluating the node could call the def that is being expanded.
bool leads_back(Elaborator *e, Scope *scope, const Node *node);

// statements.c
void run_statements(Elaborator *e, Scope *scope, const Node *block, int count);
Type declared_type(Elaborator *e, const Node *name, bool allows_bool);

// imports.c
void run_import(Elaborator *e, Scope *scope, const Node *node);
Value math_def(Elaborator *e, const char *name);
// The name of one that exports this def, or NULL.
const char *standard_module_with(Elaborator *e, const char *def);

// declarations.c
void declare(Elaborator *e, Scope *scope, const Node *node);
Port *find_output(const Elaborator *e, const char *name);
void connect_outputs(Elaborator *e);
void add_requirement(Elaborator *e, Expr *condition, Diagnostic *refusal, Expr *first,
                     Expr *second);

// definitions.c
void define(Elaborator *e, Scope *scope, const Node *node);
Stage *begin_stage(Elaborator *e, int dimensions, const char *const *names, bool is_boundary,
                   Span span);
// Until something binds it, it is named after its maker.
Stage *begin_unnamed_stage(Elaborator *e, const char *maker, int dimensions, bool is_boundary,
                           Span span);

// operators.c
Value typed_value(Expr *expr, Span span);
Value literal_value(Expr *constant, Span span);
Value tuple_value(Elaborator *e, Expr **exprs, int count, Span span); // one item is no tuple
const Value *items_of(const Value *value, int *count);
// If any of the values is a tuple, gives the tuple of what `apply` gives for their items at each
// position. A value that is no tuple stands at every position. `result` comes with its span.
typedef Value (*ItemOperation)(Elaborator *e, const void *operation, const Value *items, int count,
                               Span span);
bool apply_to_items(Elaborator *e, ItemOperation apply, const void *operation, const Value *values,
                    int count, Value *result);
Expr *to_typed(Elaborator *e, Value value);
Expr *to_type(Elaborator *e, Value value, Type type, const char *role);
// With a mend of the caller's own for a float where an integer is wanted.
Expr *to_type_or_advise(Elaborator *e, Value value, Type type, const char *role, const char *mend);
Expr *to_stored(Elaborator *e, Value value, Type element);
Expr *cast_value(Elaborator *e, Value value, Type element);
Expr **meet(Elaborator *e, const Value *values, int count);
Expr **meet_as_floats(Elaborator *e, const Value *values, int count);
Value apply_unary(Elaborator *e, const char *symbol, Value a, Span span);
Value apply_binary(Elaborator *e, const char *symbol, Value a, Value b, Span span);
Value apply_extreme(Elaborator *e, Op op, Value a, Value b, Span span);
Value apply_choice(Elaborator *e, Value condition, Value then, Value otherwise, Span span);

// builtins.c
bool find_builtin(Elaborator *e, const Scope *scope, const char *name, Value *found);
void suggest_builtins(Suggestion *suggestion);
Value call_builtin(Elaborator *e, const struct Builtin *builtin, const Value *arguments, int count,
                   Span span);

// iterate.c
Value make_iteration(Elaborator *e, const Value *arguments, int count, Span span);

// boundaries.c
Expr *given_extent(Elaborator *e, Value value);
Value make_boundary(Elaborator *e, const char *name, int kind, const Value *arguments, int count,
                    Span span);
enum { CONSTANT_EXTERIOR = EDGE_MIRROR_INTERIOR + 1 }; // a `kind` beside the EdgeKinds

// tables.c
Value evaluate_table(Elaborator *e, Scope *scope, const Node *node);
// False unless the indices are constants inside the table.
bool find_entry(Elaborator *e, const Stage *table, const Value *indices, Value *found);

// reductions.c
void warn_if_backwards(Elaborator *e, const Node *range, Expr *first, const Expr *last);
Exprs bind_ranges(Elaborator *e, Scope *outer, Scope *inner, const Node *domain);
// True if there is none.
Expr *evaluate_test(Elaborator *e, Scope *scope, const Node *test);
Value evaluate_reduction(Elaborator *e, Scope *scope, const Node *node);

// naming.c
void name_stages(Elaborator *e);
void give_name(Elaborator *e, Stage *stage, const char *name, Span span);

static inline bool is_constant_value(Value value) {
  return (value.kind == VALUE_LITERAL || value.kind == VALUE_TYPED) && is_const(value.expr);
}

// NULL for a stage that a plan made.
static inline StageOrigin *origin_of(const Elaborator *e, const Stage *stage) {
  return map_get(&e->origins, stage);
}

#endif
