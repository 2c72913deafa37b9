#include "rewrite/wrap.h"

#include "ir/rewrite.h"

typedef struct {
  const Stage *source;
  Stage *wrapper;
  bool holds_floats;
} Wrapping;

static bool is_read_of(const Expr *e, const Stage *stage) {
  return e->op == OP_READ && stage_read_by(e) == stage;
}

static bool is_conversion_to_f32(const Expr *e) {
  return e->op == OP_CONVERT && e->type == TYPE_F32;
}

bool reads_only_as_f32(Compiler *c, const Stage *reader, const Stage *source) {
  for (int k = 0; k < reader->definitions.count; k++) {
    Exprs roots = expressions_of(c, reader, reader->definitions.items[k]);
    Exprs nodes = nodes_of(c, roots.items, roots.count);
    for (int i = 0; i < roots.count; i++) {
      if (is_read_of(roots.items[i], source)) return false;
    }
    for (int i = 0; i < nodes.count; i++) {
      const Expr *e = nodes.items[i];
      for (int a = 0; a < e->count; a++) {
        if (is_read_of(e->args[a], source) && !is_conversion_to_f32(e)) return false;
      }
    }
  }
  return true;
}

static Expr *redirect(Rewriter *rewriter, Expr *e) {
  const Wrapping *wrapping = rewriter->context;
  if (!e->has_read) return e;
  const Expr *read = wrapping->holds_floats && is_conversion_to_f32(e) ? e->args[0] : e;
  if (!is_read_of(read, wrapping->source)) return NULL;
  return ir_read(rewriter->c, &wrapping->wrapper->table, (int)read->bits,
                 rewrite_all(rewriter, read->args, read->count), read->count);
}

Stage *wrap_stage(Compiler *c, Program *program, Stage *source, Stage *reader) {
  Stage *wrapper = new_copy_of(c, program, source);
  wrapper->is_helper = true;
  // Converting once here beats converting at each of the reader's taps.
  Wrapping wrapping = {source, wrapper, reads_only_as_f32(c, reader, source)};
  Expr **held = wrapper->definitions.items[0]->values;
  for (int k = 0; wrapping.holds_floats && k < wrapper->table.component_count; k++) {
    held[k] = ir_convert(c, TYPE_F32, held[k]);
    wrapper->table.types[k] = TYPE_F32;
    wrapper->table.ranges[k] = held[k]->range;
  }

  Rewriter rewriter = {c, redirect, &wrapping, {0}};
  for (int k = 0; k < reader->definitions.count; k++) {
    Definition *definition = reader->definitions.items[k];
    definition->site = rewrite_all(&rewriter, definition->site, reader->dimensions);
    definition->values = rewrite_all(&rewriter, definition->values, reader->table.component_count);
    definition->filter = rewrite(&rewriter, definition->filter);
  }
  link_stages(c, program);
  return wrapper;
}
