// Memoized walks over expressions.
#ifndef IR_REWRITE_H
#define IR_REWRITE_H

#include "ir/expr.h"
#include "support/map.h"

typedef struct Rewriter Rewriter;

// With no `replace`, this is a substitution: it skips whatever has none of the bound variables.
struct Rewriter {
  Compiler *c;
  // Gives a node's replacement, or NULL to rebuild it from its rewritten args.
  Expr *(*replace)(Rewriter *rewriter, Expr *e);
  void *context;
  Map done;
};

// Replaces `from` wherever it stands. Call it before the first rewrite.
void rewriter_bind(Rewriter *rewriter, Expr *from, Expr *to);
Expr *rewrite(Rewriter *rewriter, Expr *e);
Expr **rewrite_all(Rewriter *rewriter, Expr *const *exprs, int count);
Expr *rewrite_args(Rewriter *rewriter, Expr *e);
// A `replace` for when all that is bound has reads in it.
Expr *keep_unless_reading(Rewriter *rewriter, Expr *e);
// Likewise, for when all that is bound varies with the variable that is the context.
Expr *keep_unless_varying(Rewriter *rewriter, Expr *e);
Expr *substitute(Compiler *c, Expr *e, Expr *variable, Expr *value);

Expr *accumulator_for(Compiler *c, const Expr *held);
// A loop over the range, in which each of `held` becomes an accumulator that takes its step.
Expr **fold_over(Compiler *c, Expr *range, Expr *const *held, Expr *const *steps, int count,
                 bool chooses);

// The variable for the last of `held`, in a loop that can stop.
Expr *new_going(Compiler *c);

// The fold that each step of this one runs, from where the last left off; or NULL.
Expr *fold_inside(const Expr *outer);

bool uses_accumulators(const Expr *e, const Fold *fold);

// Adds the nodes under `e` that are not yet in `seen` to `nodes`, each after its args.
void collect_nodes(Compiler *c, Map *seen, Exprs *nodes, Expr *e);
Exprs nodes_of(Compiler *c, Expr *const *roots, int count);
// How deeply folds, or `when`s if `op` is OP_SELECT, lie inside one another in `e`. Of two that
// have one rank, neither needs the other. `ranks` remembers.
int rank_among(Compiler *c, Map *ranks, const Expr *e, Op op);

#endif
