// The encoder, on functions larger than programs readily make.
#include "check.h"
#include "support/limits.h"
#include "wasm/code.h"

static void the_longest_chain_fills_no_stack(Compiler *c, int seed) {
  enum { SUMS = MAX_FUNCTION_VALUES - 1, BYTES_PER_SUM = 3 }; // a local.get and an add
  Code *code = new_code(c, "'f'", WASM_I32);
  Value *term = add_parameter(code, WASM_I32);
  Value *total = term;
  for (int i = seed; i < SUMS; i++) total = op2(code, I32_ADD, WASM_I32, total, term);
  add_instr(code, INSTR_RETURN, total);
  Text bytes = {0};
  encode_code(code, &bytes);
  CHECK(bytes.count / 100 == SUMS * BYTES_PER_SUM / 100 + 1, "it takes %d bytes", bytes.count);
}

static void encode_locals(Compiler *c, int count) {
  Code *code = new_code(c, "'f'", WASM_VOID);
  for (int i = 0; i < count; i++) new_cell(code, WASM_V128);
  encode_code(code, &(Text){0});
}

static void check_locals(int count, const char *wanted) {
  Compiler compiler = {.error = NULL};
  attempt_test(&compiler, encode_locals, count);
  CHECK_TEXT(compiler.error ? compiler.error->message : "accepted", wanted);
  free_arena(&compiler.arena);
}

int main(void) {
  run_rounds(the_longest_chain_fills_no_stack, 1);
  check_locals(MAX_LOCALS, "accepted");
  check_locals(MAX_LOCALS + 1,
               "limit error: 'f' holds too many values at once; unroll or vectorize less");
  return exit_status();
}
