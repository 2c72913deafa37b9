// The loop nest as text. Only statements with a label show.
#include "lower/lowering.h"

void print_loops(Compiler *c, Text *text, Stmts stmts, int indent) {
  for (int i = 0; i < stmts.count; i++) {
    const Stmt *stmt = stmts.items[i];
    int inner = stmt->label ? indent + 2 : indent;
    if (stmt->label) append(c, text, "%*s%s\n", indent, "", stmt->label);
    print_loops(c, text, stmt->body, inner);
    if (stmt->label && stmt->otherwise.count) append(c, text, "%*selse\n", indent, "");
    print_loops(c, text, stmt->otherwise, inner);
  }
}
