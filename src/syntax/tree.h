// The syntax tree, and the parser that makes it.
#ifndef SYNTAX_TREE_H
#define SYNTAX_TREE_H

#include "support/diagnostics.h"

// Each comment lists the fields that the kind uses.
typedef enum {
  NODE_INTEGER,   // integer
  NODE_FRACTION,  // name: its digits, which are slow to convert and mostly belong to unused defs
  NODE_BOOL,      // integer
  NODE_NAME,      // name
  NODE_TUPLE,     // items
  NODE_TABLE,     // items
  NODE_BLOCK,     // items: statements; left: a '-' that joins a line to the last of them
  NODE_UNARY,     // name: the operator; left
  NODE_BINARY,    // name: the operator; left, right
  NODE_CHOICE,    // condition, left, right
  NODE_INDEX,     // left[right]
  NODE_MEMBER,    // left.name
  NODE_CALL,      // left(items)
  NODE_REDUCTION, // left(right domain)
  NODE_RANGE,     // name in left..right; integer: 1 if inclusive
  NODE_DOMAIN,    // items: ranges; condition: after `if`; right: after `while`
  NODE_INPUT,     // name: type[items]
  NODE_OUTPUT,    // name: type[items]
  NODE_PARAM,     // name: type = left in right
  NODE_CONST,     // left = right
  NODE_LET,       // left = right
  NODE_DEF,       // name(items) = right; an item has its default in `left`
  NODE_FOR,       // left: the range; right: a block
  NODE_IF,        // condition, left, right: blocks
  NODE_REQUIRE,   // condition; name: the message
  NODE_IMPORT,    // name
  NODE_SCHEDULE,  // right: a block
  NODE_DEFINE,    // left: a call; type; name: the operator; right; domain
} NodeKind;

typedef struct Node Node;

struct Node {
  NodeKind kind;
  Span span;
  const char *name;
  Node *left, *right, *condition, *domain, *type;
  ARRAY(Node *) items;
  int64_t integer;
};

// Gives a block of the text's statements.
const Node *parse(Compiler *c, const Source *source);

static inline bool is_expression(const Node *node) {
  switch (node->kind) {
  case NODE_INTEGER:
  case NODE_FRACTION:
  case NODE_BOOL:
  case NODE_NAME:
  case NODE_TUPLE:
  case NODE_TABLE:
  case NODE_BLOCK:
  case NODE_UNARY:
  case NODE_BINARY:
  case NODE_CHOICE:
  case NODE_INDEX:
  case NODE_MEMBER:
  case NODE_CALL:
  case NODE_REDUCTION: return true;
  default: return false;
  }
}

#endif
