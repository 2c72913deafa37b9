// The loop nest as text. Only statements with a label show.
#include "lower/lowering.h"

static void print_stmts(Compiler *c, Text *text, Stmts stmts, int indent) {
  for (int i = 0; i < stmts.count; i++) {
    const Stmt *stmt = stmts.items[i];
    int inner = stmt->label ? indent + 2 : indent;
    const char *keyword = stmt->is_parallel ? "parallel " : "for ";
    if (stmt->label)
      append(c, text, "%*s%s%s\n", indent, "", stmt->kind == STMT_LOOP ? keyword : "", stmt->label);
    print_stmts(c, text, stmt->body, inner);
    if (stmt->label && stmt->otherwise.count) append(c, text, "%*selse\n", indent, "");
    print_stmts(c, text, stmt->otherwise, inner);
  }
}

void print_loops(Compiler *c, Text *text, Stmts stmts) {
  print_stmts(c, text, stmts, 0);
}
