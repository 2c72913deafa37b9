// Recursive descent. Each function stands under the rule that it reads.
#include <ctype.h>
#include <errno.h>
#include <stdlib.h>

#include "support/limits.h"
#include "syntax/lexer.h"
#include "syntax/tree.h"

typedef struct {
  Compiler *c;
  const Token *ahead;
  int depth;
  Node *block; // the innermost
} Parser;

static Node *expression(Parser *p);
static Node *statement(Parser *p);

static bool sees(const Parser *p, const char *symbol) {
  return p->ahead->kind == TOKEN_SYMBOL && p->ahead->text[0] == symbol[0] &&
         same_text(p->ahead->text, symbol);
}

// The word is not reserved, since no name can stand where it does.
static bool is_word(const Token *token, const char *word) {
  return token->kind == TOKEN_NAME && same_text(token->text, word);
}

static bool is_while(const Token *token) {
  return is_word(token, "while");
}

static bool accept(Parser *p, const char *symbol) {
  if (!sees(p, symbol)) return false;
  p->ahead++;
  return true;
}

static _Noreturn void unexpected(const Parser *p, const char *wanted) {
  const Token *token = p->ahead;
  const char *found = format(p->c, "'%s'", token->text);
  if (token->span.start == token->span.end)
    found = token->kind == TOKEN_END ? "the end of the text" : "the end of the line";
  fail(p->c, "syntax", token->span, "expected %s, but found %s\nput %s here", wanted, found,
       wanted);
}

static void expect(Parser *p, const char *symbol) {
  if (!accept(p, symbol)) unexpected(p, format(p->c, "'%s'", symbol));
}

static Node *begin(Parser *p, NodeKind kind, Span first) {
  Node *node = NEW(p->c, Node);
  node->kind = kind;
  node->span = first;
  return node;
}

static Node *finish(const Parser *p, Node *node) {
  node->span.end = p->ahead[-1].span.end;
  return node;
}

static void descend(Parser *p) {
  if (++p->depth > MAX_NESTING)
    fail(p->c, "limit", p->ahead->span, "this is nested over %d deep\nname some parts with 'let'",
         MAX_NESTING);
}

static Node *name(Parser *p) {
  const Token *token = p->ahead;
  if (token->kind == TOKEN_SYMBOL && isalpha((unsigned char)token->text[0]))
    fail(p->c, "syntax", token->span, "'%s' is a reserved word\nchoose another name", token->text);
  if (token->kind != TOKEN_NAME) unexpected(p, "a name");
  Node *node = begin(p, NODE_NAME, token->span);
  node->name = p->ahead++->text;
  return node;
}

static const char *string(Parser *p) {
  if (p->ahead->kind != TOKEN_STRING) unexpected(p, "text in double quotes");
  const char *quoted = p->ahead++->text;
  return copy_text(p->c, quoted + 1, (int)strlen(quoted) - 2);
}

// list = [item {"," item} [","]] closer; the node may already hold the first item
static void list(Parser *p, Node *node, Node *(*item)(Parser *), const char *closer) {
  while (!accept(p, closer)) {
    if (node->items.count && !accept(p, ",")) unexpected(p, format(p->c, "',' or '%s'", closer));
    if (accept(p, closer)) return;
    Node *next = item(p);
    PUSH(p->c, node->items, next);
  }
}

// statements = {[statement] ";"}
static void statements(Parser *p, Node *block) {
  Node *outer = p->block;
  p->block = block;
  while (p->ahead->kind != TOKEN_END && !sees(p, "}")) {
    if (accept(p, ";")) continue;
    const Token *first = p->ahead;
    block->left = NULL;
    Node *next = statement(p);
    PUSH(p->c, block->items, next);
    if (p->ahead->kind == TOKEN_END || sees(p, "}") || accept(p, ";")) continue;
    if (is_while(first) || is_while(p->ahead))
      fail(p->c, "syntax", (is_while(first) ? first : p->ahead)->span,
           "'while' follows a range, on the same line\nwrite 's(x) = ... for i in 0..most while "
           "test'");
    if (is_word(first, "return"))
      fail(p->c, "syntax", first->span, "there is no 'return'\nend the block with its value alone");
    unexpected(p, "an operator or the end of the statement");
  }
  p->block = outer;
}

// block = "{" statements "}"
static Node *block(Parser *p) {
  Node *node = begin(p, NODE_BLOCK, p->ahead->span);
  descend(p);
  expect(p, "{");
  statements(p, node);
  expect(p, "}");
  p->depth--;
  return finish(p, node);
}

// range = expression (".." | "..=") expression
static Node *range(Parser *p) {
  Node *node = begin(p, NODE_RANGE, p->ahead->span);
  node->left = expression(p);
  node->integer = accept(p, "..=");
  if (!node->integer && !accept(p, "..")) unexpected(p, "'..' or '..='");
  node->right = expression(p);
  return finish(p, node);
}

// named_range = name "in" range
static Node *named_range(Parser *p) {
  Node *variable = name(p);
  expect(p, "in");
  Node *node = range(p);
  node->name = variable->name;
  node->span.start = variable->span.start;
  return node;
}

// domain = "for" named_range {"," named_range} ["if" expression] ["while" expression], or with the
// last two swapped
static Node *optional_domain(Parser *p) {
  if (!sees(p, "for")) return NULL;
  Node *node = begin(p, NODE_DOMAIN, p->ahead++->span);
  do {
    Node *next = named_range(p);
    PUSH(p->c, node->items, next);
  } while (accept(p, ","));
  if (accept(p, "if")) node->condition = expression(p);
  if (is_while(p->ahead)) {
    p->ahead++;
    node->right = expression(p);
  }
  if (!node->condition && accept(p, "if")) node->condition = expression(p);
  return finish(p, node);
}

static Node *number(Parser *p) {
  const Token *token = p->ahead++;
  if (token->kind == TOKEN_FRACTION) {
    Node *node = begin(p, NODE_FRACTION, token->span);
    node->name = token->text;
    return node;
  }
  Node *node = begin(p, NODE_INTEGER, token->span);
  bool is_hexadecimal = tolower((unsigned char)token->text[1]) == 'x';
  errno = 0;
  uint64_t value = strtoull(token->text, NULL, is_hexadecimal ? 16 : 10);
  if (errno || value > INT64_MAX)
    fail(p->c, "syntax", token->span,
         "a whole number must fit an i64\nadd '.0' to make it a fraction, or build it from parts");
  node->integer = (int64_t)value;
  return node;
}

// primary = number | "true" | "false" | name | block | "(" list ")" | "[" list "]"
static Node *primary(Parser *p) {
  const Token *token = p->ahead;
  if (token->kind == TOKEN_INTEGER || token->kind == TOKEN_FRACTION) return number(p);
  if (sees(p, "{")) return block(p);
  if (accept(p, "true") || accept(p, "false")) {
    Node *node = begin(p, NODE_BOOL, token->span);
    node->integer = same_text(token->text, "true");
    return node;
  }
  if (accept(p, "(")) {
    Node *node = begin(p, NODE_TUPLE, token->span);
    if (sees(p, ")")) unexpected(p, "a value");
    list(p, node, expression, ")");
    if (node->items.count > 1) return finish(p, node);
    if (node->items.items[0]->kind != NODE_NAME) node->items.items[0]->span = finish(p, node)->span;
    return node->items.items[0];
  }
  if (accept(p, "[")) {
    Node *node = begin(p, NODE_TABLE, token->span);
    if (sees(p, "]")) unexpected(p, "a value");
    list(p, node, expression, "]");
    return finish(p, node);
  }
  if (sees(p, "if"))
    fail(p->c, "syntax", token->span, "'if' gives no value\nwrite 'condition ? a : b'");
  if (!isalpha((unsigned char)token->text[0]) && token->kind != TOKEN_NAME)
    unexpected(p, "a value");
  return name(p);
}

// arguments = list ")" | expression domain ")"
static void arguments(Parser *p, Node *call) {
  if (accept(p, ")")) return;
  Node *first = expression(p);
  call->domain = optional_domain(p);
  if (call->domain) {
    call->kind = NODE_REDUCTION;
    call->right = first;
    expect(p, ")");
    return;
  }
  PUSH(p->c, call->items, first);
  list(p, call, expression, ")");
}

// postfix = primary {"(" arguments | "[" expression "]" | "." name}
static Node *postfix(Parser *p) {
  Node *node = primary(p);
  int depth = p->depth;
  while (sees(p, "(") || sees(p, "[") || sees(p, ".")) {
    Node *outer = begin(p, NODE_CALL, node->span);
    descend(p);
    outer->left = node;
    if (accept(p, ".")) {
      outer->kind = NODE_MEMBER;
      outer->right = name(p);
      outer->name = outer->right->name;
    } else if (accept(p, "[")) {
      outer->kind = NODE_INDEX;
      outer->right = expression(p);
      if (sees(p, ","))
        fail(p->c, "syntax", p->ahead->span,
             "'[ ]' picks one value of a tuple\nread a stage or an input with '( )'");
      expect(p, "]");
    } else {
      expect(p, "(");
      arguments(p, outer);
    }
    node = finish(p, outer);
  }
  p->depth = depth;
  return node;
}

// unary = {"-" | "!" | "~"} postfix
static Node *unary(Parser *p) {
  if (!sees(p, "-") && !sees(p, "!") && !sees(p, "~")) return postfix(p);
  Node *node = begin(p, NODE_UNARY, p->ahead->span);
  node->name = p->ahead++->text;
  descend(p);
  node->left = unary(p);
  p->depth--;
  return finish(p, node);
}

// binary = unary {operator unary}, by precedence
static Node *binary(Parser *p, int loosest) {
  Node *left = unary(p);
  while (p->ahead->precedence >= loosest) {
    const Token *symbol = p->ahead++;
    if (symbol->text[0] == '*' && sees(p, "*"))
      fail(p->c, "syntax", (Span){symbol->span.source, symbol->span.start, p->ahead->span.end},
           "there is no '**'\nwrite pow(a, b), or a * a for a square");
    if (symbol->text[0] == '-' && symbol->joins_line)
      p->block->left = begin(p, NODE_UNARY, symbol->span);
    Node *node = begin(p, NODE_BINARY, left->span);
    node->name = symbol->text;
    node->left = left;
    node->right = binary(p, symbol->precedence + 1);
    left = finish(p, node);
    if (symbol->precedence == COMPARISON_PRECEDENCE && p->ahead->precedence == symbol->precedence)
      fail(p->c, "syntax", p->ahead->span, "comparisons do not chain\nwrite 'a < b && b < c'");
  }
  return left;
}

// expression = binary ["?" expression ":" expression]
static Node *expression(Parser *p) {
  descend(p);
  Node *node = binary(p, 1);
  if (accept(p, "?")) {
    Node *choice = begin(p, NODE_CHOICE, node->span);
    choice->condition = node;
    choice->left = expression(p);
    expect(p, ":");
    choice->right = expression(p);
    node = finish(p, choice);
  }
  p->depth--;
  return node;
}

// buffer = name ":" name "[" list "]";  param = name ":" name ["=" expression] ["in" range]
static void declaration(Parser *p, Node *node) {
  Node *declared = name(p);
  node->name = declared->name;
  node->span = declared->span;
  expect(p, ":");
  node->type = name(p);
  if (node->kind == NODE_PARAM) {
    if (accept(p, "=")) node->left = expression(p);
    if (accept(p, "in")) node->right = range(p);
    return;
  }
  expect(p, "[");
  list(p, node, expression, "]");
}

// binding = postfix "=" expression
static void binding(Parser *p, Node *node) {
  node->left = postfix(p);
  expect(p, "=");
  node->right = expression(p);
}

// argument = name ["=" expression]
static Node *argument(Parser *p) {
  Node *node = name(p);
  if (accept(p, "=")) node->left = expression(p);
  return node;
}

// def = name "(" list ")" "=" expression
static void def(Parser *p, Node *node) {
  Node *declared = name(p);
  node->name = declared->name;
  node->span = declared->span;
  expect(p, "(");
  list(p, node, argument, ")");
  expect(p, "=");
  node->right = expression(p);
}

// for = named_range block
static void for_statement(Parser *p, Node *node) {
  node->left = named_range(p);
  if (!sees(p, "{"))
    fail(p->c, "syntax", node->span,
         "this 'for' has no block\nput '{' after its range, or join it to the line of its update");
  node->right = block(p);
}

// if = expression block ["else" ("if" if | block)]
static void if_statement(Parser *p, Node *node) {
  node->condition = expression(p);
  node->left = block(p);
  if (!accept(p, "else")) return;
  if (!sees(p, "if")) {
    node->right = block(p);
    return;
  }
  descend(p);
  node->right = begin(p, NODE_BLOCK, p->ahead->span);
  Node *next = statement(p);
  PUSH(p->c, node->right->items, next);
  p->depth--;
}

// require = "(" expression "," string ")"
static void require(Parser *p, Node *node) {
  expect(p, "(");
  node->condition = expression(p);
  expect(p, ",");
  node->name = string(p);
  expect(p, ")");
}

static void import(Parser *p, Node *node) {
  node->span = p->ahead->span;
  node->name = string(p);
}

static void schedule(Parser *p, Node *node) {
  node->right = block(p);
}

// definition = call [":" name] ("=" | "+=" | "-=" | "*=" | "/=") expression [domain]
static Node *definition_or_expression(Parser *p) {
  Node *left = expression(p);
  Node *type = accept(p, ":") ? name(p) : NULL;
  bool assigns = sees(p, "=") || sees(p, "+=") || sees(p, "-=") || sees(p, "*=") || sees(p, "/=");
  if (!assigns && !type) return left;
  if (left->kind == NODE_INDEX && left->left->kind == NODE_CALL)
    fail(p->c, "syntax", left->span, "a tuple is stored whole\nwrite 'f(x) = (f(x)[0], ...)'");
  if (left->kind != NODE_CALL)
    fail(p->c, "syntax", left->span,
         "only a stage can be defined this way\nwrite 'let name = ...', or for a value that "
         "changes, 'f(x, y) = ...' and then updates of it");
  if (!assigns) unexpected(p, "'='");
  Node *node = begin(p, NODE_DEFINE, left->span);
  node->left = left;
  node->type = type;
  node->name = p->ahead++->text;
  node->right = expression(p);
  node->domain = optional_domain(p);
  return node;
}

static Node *statement(Parser *p) {
  static const struct {
    const char *keyword;
    NodeKind kind;
    void (*rest)(Parser *, Node *);
  } forms[] = {
      {"input", NODE_INPUT, declaration},
      {"output", NODE_OUTPUT, declaration},
      {"param", NODE_PARAM, declaration},
      {"const", NODE_CONST, binding},
      {"let", NODE_LET, binding},
      {"def", NODE_DEF, def},
      {"for", NODE_FOR, for_statement},
      {"if", NODE_IF, if_statement},
      {"require", NODE_REQUIRE, require},
      {"import", NODE_IMPORT, import},
      {"schedule", NODE_SCHEDULE, schedule},
  };
  for (int i = 0; i < COUNT(forms); i++) {
    if (!sees(p, forms[i].keyword)) continue;
    Node *node = begin(p, forms[i].kind, p->ahead++->span);
    forms[i].rest(p, node);
    return node;
  }
  return definition_or_expression(p);
}

const Node *parse(Compiler *c, const Source *source) {
  Parser p = {.c = c, .ahead = tokenize(c, source)};
  Node *program = begin(&p, NODE_BLOCK, p.ahead->span);
  statements(&p, program);
  if (p.ahead->kind != TOKEN_END)
    fail(c, "syntax", p.ahead->span, "this '}' closes nothing\nremove it");
  return program;
}
