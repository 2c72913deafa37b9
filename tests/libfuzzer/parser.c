// Any bytes give a tree whose spans lie in the text, or an error of the user's.
#include "syntax/lexer.h"
#include "syntax/tree.h"
#include "target.h"

static void check_spans(const Node *node) {
  // Long sums lean left, so that side takes no recursion.
  for (; node; node = node->left) {
    Span span = node->span;
    insist(0 <= span.start && span.start <= span.end && span.end <= span.source->length,
           "a span lies outside the text");
    check_spans(node->right);
    check_spans(node->condition);
    check_spans(node->domain);
    check_spans(node->type);
    for (int i = 0; i < node->items.count; i++) check_spans(node->items.items[i]);
  }
}

static void attempt_parse(Compiler *c, const char *text, size_t length) {
  if (!setjmp(c->on_error)) check_spans(parse(c, new_source(c, NULL, text, length)));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  Compiler compiler = {.error = NULL};
  attempt_parse(&compiler, (const char *)data, size);
  const Diagnostic *error = compiler.error;
  if (error)
    insist(same_text(error->code, "syntax") || same_text(error->code, "limit"), error->message);
  free_arena(&compiler.arena);
  stop_after_cpu_seconds();
  return 0;
}
