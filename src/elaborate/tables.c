// Tables of constants: stages that choose among their entries, and have extents as an input has.
#include "elaborate/elaborate.h"

// A longer table is stored, whatever the schedule leaves unsaid.
enum { MAX_INLINED_ENTRIES = 16 };

typedef struct {
  Elaborator *e;
  Scope *scope;
  int dimensions;
  int extents[AMBRO_MAX_DIMENSIONS]; // outermost first
  ARRAY(Value) entries;
  Type widest; // of the entries, which for literals is the type at which they meet
  bool has_typed;
} Listing;

static void list_entries(Listing *listing, const Node *node, int depth) {
  Elaborator *e = listing->e;
  int wanted = depth < listing->dimensions ? listing->extents[depth] : 0;
  if ((node->kind == NODE_TABLE ? node->items.count : 0) != wanted)
    fail(e->c, "type", node->span, "this is not shaped like the first row of its table\nit must %s",
         wanted ? format(e->c, "list %d in [ ]", wanted) : "be one number");
  for (int i = 0; i < wanted; i++) list_entries(listing, node->items.items[i], depth + 1);
  if (wanted) return;
  Value entry = evaluate(e, listing->scope, node);
  if (entry.kind == VALUE_TUPLE)
    fail(e->c, "type", entry.span,
         "a table holds no tuples\nnest [ ], as in [[1, 2], [3, 4]], and read k(part, row)");
  if (!is_constant_value(entry))
    fail(e->c, "type", entry.span,
         "a table holds numbers that are known at compile time\nchoose among others with mux");
  if (listing->entries.count == MAX_TABLE_ENTRIES)
    fail(e->c, "limit", entry.span, "a table holds at most %d numbers\npass it as an input",
         MAX_TABLE_ENTRIES);
  PUSH(e->c, listing->entries, entry);
  listing->widest = MAX(listing->widest, entry.expr->type);
  listing->has_typed |= entry.kind == VALUE_TYPED;
}

static Expr *entry_at(Compiler *c, Expr *position, Expr *const *entries, int first, int end) {
  if (end - first == 1) return entries[first];
  int middle = (first + end) / 2;
  Expr *before = entry_at(c, position, entries, first, middle);
  return ir_select(c, ir_with_int(c, OP_LT, position, middle), before,
                   entry_at(c, position, entries, middle, end));
}

Value evaluate_table(Elaborator *e, Scope *scope, const Node *node) {
  Compiler *c = e->c;
  Listing listing = {e, scope, .widest = TYPE_BOOL};
  for (const Node *row = node; row->kind == NODE_TABLE; row = row->items.items[0]) {
    if (listing.dimensions == AMBRO_MAX_DIMENSIONS)
      fail(c, "limit", row->span, "a table has at most %d dimensions", AMBRO_MAX_DIMENSIONS);
    listing.extents[listing.dimensions++] = row->items.count;
  }
  list_entries(&listing, node, 0);
  int count = listing.entries.count;
  spend(c, count * count / 16); // for their meeting

  Stage *stage = begin_unnamed_stage(e, "table", listing.dimensions, false, node->span);
  stage->extents = NEW_ARRAY(c, Expr *, listing.dimensions);
  stage->is_lifted = count > MAX_INLINED_ENTRIES;
  Expr *position = ir_i32(c, 0);
  for (int i = 0, d = listing.dimensions - 1; d >= 0; i++, d--) {
    stage->extents[d] = ir_i32(c, listing.extents[i]);
    position = ir_add(c, ir_mul(c, position, stage->extents[d]), stage->variables[d]);
  }
  Expr **value = NEW(c, Expr *);
  *value = entry_at(c, position, meet(e, listing.entries.items, count), 0, count);
  define_stage(c, stage, value, 1);
  origin_of(e, stage)->entries = listing.entries.items;
  origin_of(e, stage)->literal_type = listing.has_typed ? TYPE_NONE : listing.widest;
  stage->variable_reach = -1; // its range is that of all its entries, wherever it is read
  return (Value){VALUE_STAGE, node->span, .stage = stage};
}

bool find_entry(Elaborator *e, const Stage *table, const Value *indices, Value *found) {
  const StageOrigin *origin = origin_of(e, table);
  bool is_literal = origin->literal_type != TYPE_NONE;
  int64_t position = 0;
  for (int d = table->dimensions - 1; d >= 0; d--) {
    const Expr *index = indices[d].expr;
    int64_t extent = table->extents[d]->bits;
    if (!is_const(index) || index->bits < 0 || index->bits >= extent) return false;
    position = position * extent + index->bits;
    is_literal &= indices[d].kind == VALUE_LITERAL;
  }
  Type type = is_literal ? origin->literal_type : table->table.types[0];
  found->kind = is_literal ? VALUE_LITERAL : VALUE_TYPED;
  found->expr = ir_convert(e->c, type, origin->entries[position].expr);
  return true;
}
