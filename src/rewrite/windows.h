// Reductions over a window that moves with one of the stage's variables. Neighbouring points share
// most of their terms, which these rewrites combine once.
#ifndef REWRITE_WINDOWS_H
#define REWRITE_WINDOWS_H

#include "rewrite/reductions.h"

typedef enum {
  WINDOW_SEPARATE, // the terms, reduced over any other ranges, become a stage
  WINDOW_RUNNING,  // each point comes from the one before it
  WINDOW_LADDER,   // an extreme comes from those of shorter windows
} WindowMethod;

// The window of the point `variable` holds the terms at `length` places from there on.
typedef struct {
  Reduction reduction;
  Expr *range, *variable;
  int dimension;   // of that variable
  Expr *length;    // i32, from 1 to LONGEST_WINDOW; other windows are left as they were
  Expr *place;     // a variable
  Exprs variables; // that the reduction varies with, with `place` for `variable`
  Expr **terms;    // at `place`
  Expr **weights;  // or NULL: what each term is multiplied by, which varies with the range alone
  bool is_reversed;
} Window;

// Memory grows with a window's length, so a longer one stays a plain loop.
enum { LONGEST_WINDOW = 1 << 20 };

typedef ARRAY(Window) Windows;

// One for each reduction and each of its ranges that moves so.
Windows find_windows(Compiler *c, Stage *stage, Definition *definition);
bool suits_window(const Window *w, WindowMethod method);
// Adds the stage `name`. A long ladder also adds `name.wide`, and a running extreme `name.tails`.
void rewrite_window(Compiler *c, Program *program, const Window *w, WindowMethod method,
                    const char *name);

// For the files of the methods.
Expr **terms_at(Compiler *c, const Window *w, Expr *place);
// The helper's components at this place.
Expr **helper_at(Compiler *c, const Window *w, Stage *helper, Expr *place);
// A range of `length` steps from 0, which no later rewrite takes.
Expr *steps_of_window(Compiler *c, Expr *length);
// running.c
Expr **run_along(Compiler *c, Program *program, const Window *w, const char *name);

#endif
