// The arena, arrays, maps and text.
#include "check.h"
#include "support/map.h"
#include "support/sort.h"

static void memory_is_zeroed_aligned_and_apart(Compiler *c, int seed) {
  enum { BLOCKS = 200 };
  Random random = {(uint64_t)seed};
  unsigned char *blocks[BLOCKS];
  size_t sizes[BLOCKS];
  for (int i = 0; i < BLOCKS; i++) {
    sizes[i] = (size_t)below(&random, one_in(&random, 40) ? 300000 : 100);
    blocks[i] = allocate(c, sizes[i]);
    CHECK(blocks[i] && (uintptr_t)blocks[i] % 8 == 0, "block %d is at %p", i, (void *)blocks[i]);
    size_t zeros = 0;
    while (zeros < sizes[i] && blocks[i][zeros] == 0) blocks[i][zeros++] = (unsigned char)(i + 1);
    CHECK(zeros == sizes[i], "block %d is not zeroed at %zu", i, zeros);
  }
  for (int i = 0; i < BLOCKS; i++)
    CHECK(!sizes[i] || (blocks[i][0] == i + 1 && blocks[i][sizes[i] - 1] == i + 1),
          "block %d was overwritten", i);
}

static void allocate_too_much(Compiler *c, int seed) {
  allocate(c, (size_t)(257 + seed) << 20);
}

static void check_full_arena(void) {
  Compiler compiler = {.error = NULL};
  attempt_test(&compiler, allocate_too_much, 0);
  CHECK_TEXT(compiler.error ? compiler.error->code : "no error", "limit");
  free_arena(&compiler.arena);
}

static void arrays_keep_their_items(Compiler *c, int seed) {
  ARRAY(int) squares = {0};
  for (int i = 0; i < 1000; i++) PUSH(c, squares, i * i + seed);
  CHECK(squares.count == 1000, "there are %d", squares.count);
  for (int i = 0; i < squares.count; i++) CHECK(squares.items[i] == i * i + seed, "item %d", i);
}

static void maps_agree_with_a_plain_table(Compiler *c, int seed) {
  enum { KEYS = 500, TAGS = 3 };
  static char keys[KEYS]; // neighbours differ only in the bits that the hash drops
  Random random = {(uint64_t)seed};
  void *wanted[KEYS][TAGS] = {{0}};
  uint32_t count = 0;
  Map map = {0};
  for (int step = 0; step < 4000; step++) {
    int key = below(&random, KEYS);
    int tag = below(&random, TAGS);
    CHECK(map_get_tagged(&map, &keys[key], tag << 12) == wanted[key][tag], "step %d", step);
    count += !wanted[key][tag];
    wanted[key][tag] = &PICK(&random, keys);
    map_put_tagged(c, &map, &keys[key], tag << 12, wanted[key][tag]);
  }
  CHECK(map.count == count, "%u entries, not %u", map.count, count);

  Map set = {0};
  CHECK(set_add(c, &set, keys), "the first addition is not new");
  CHECK(!set_add(c, &set, keys), "the second addition is new");
}

static void text_has_any_length(Compiler *c, int seed) {
  (void)seed;
  Text text = {0};
  CHECK_TEXT(text_of(&text), "");
  for (int length = 1; length <= 300; length++) {
    append(c, &text, "%d", length % 10);
    CHECK(strlen(text_of(&text)) == (size_t)length, "no zero after %d bytes", length);
    CHECK_TEXT(format(c, "%s", text_of(&text)), text_of(&text));
  }
  CHECK_TEXT(copy_text(c, text_of(&text), 3), "123");
}

#define CHECK_AS_PRINTF(...)                                                                       \
  do {                                                                                             \
    char wanted[512];                                                                              \
    (void)snprintf(wanted, sizeof wanted, __VA_ARGS__);                                            \
    CHECK_TEXT(format(c, __VA_ARGS__), wanted);                                                    \
  } while (0)

static void patterns_are_read_as_by_printf(Compiler *c, int seed) {
  (void)seed;
  CHECK_AS_PRINTF("%d %d %d %u %x %04x 100%%", 0, -7, INT32_MIN, UINT32_MAX, UINT32_MAX, 10U);
  CHECK_AS_PRINTF("%lld %lld %llu", (long long)INT64_MIN, (long long)INT64_MAX, ~0ULL);
  CHECK_AS_PRINTF("[%s|%*s|%.*s|%.*s|%c]", "", 3, "a", 2, "abc", 9, "abc", 'x');
  CHECK_AS_PRINTF("%g %.*g %.0f %.3f", 1e-7, 9, 0.1F, -1.7e308, 2.0);
}

static int compare_tens(const void *left, const void *right) {
  return *(const int *)left / 10 - *(const int *)right / 10;
}

static void sorting_keeps_the_order_of_equals(Compiler *c, int seed) {
  enum { KEYS = 7 };
  (void)seed;
  for (int count = 0; count <= 10 * KEYS; count++) {
    int items[10 * KEYS], total = 0;
    for (int i = 0; i < count; i++) total += items[i] = i * 3 % KEYS * 10 + i / KEYS;
    sort_items(c, items, count, sizeof(int), compare_tens);
    for (int i = 0; i < count; i++) total -= items[i];
    for (int i = 1; i < count; i++) CHECK(items[i - 1] < items[i], "item %d of %d", i, count);
    CHECK(total == 0, "%d items changed", count);
  }
}

static void json_strings_are_escaped(Compiler *c, int seed) {
  (void)seed;
  Text json = {0};
  append_json_string(c, &json, "\"%s\\\n\t\xC3\xA9");
  CHECK_TEXT(text_of(&json), "\"\\u0022%s\\u005c\\u000a\\u0009\xC3\xA9\"");
}

static const char *suggest(Compiler *c, const char *wanted) {
  static const char *const names[] = {"blur_x", "blur_y", "vectorize", "x"};
  Suggestion suggestion = {.wanted = wanted};
  for (int i = 0; i < COUNT(names); i++) consider_name(&suggestion, names[i]);
  return suggestion_text(c, &suggestion, "none");
}

static void only_near_names_are_suggested(Compiler *c, int seed) {
  (void)seed;
  CHECK_TEXT(suggest(c, "vectorise"), "did you mean 'vectorize'?");
  CHECK_TEXT(suggest(c, "bulr_y"), "did you mean 'blur_y'?");
  CHECK_TEXT(suggest(c, "y"), "none");
  CHECK_TEXT(suggest(c, format(c, "%0100d", 0)), "none");
}

int main(void) {
  run_rounds(memory_is_zeroed_aligned_and_apart, 3);
  check_full_arena();
  run_rounds(arrays_keep_their_items, 1);
  run_rounds(maps_agree_with_a_plain_table, 3);
  run_rounds(text_has_any_length, 1);
  run_rounds(patterns_are_read_as_by_printf, 1);
  run_rounds(sorting_keeps_the_order_of_equals, 1);
  run_rounds(json_strings_are_escaped, 1);
  run_rounds(only_near_names_are_suggested, 1);
  return exit_status();
}
