#include "support/sort.h"

void sort_items(Compiler *c, void *items, int count, size_t item_size,
                int (*compare)(const void *left, const void *right)) {
  size_t bytes = (size_t)count * item_size;
  char *runs = allocate(c, bytes);
  for (size_t run = item_size; run < bytes; run *= 2) {
    memcpy(runs, items, bytes);
    for (size_t at = 0; at < bytes;) {
      size_t middle = MIN(at + run, bytes), end = MIN(middle + run, bytes);
      for (size_t left = at, right = middle; at < end; at += item_size) {
        bool is_left = right == end || (left < middle && compare(runs + left, runs + right) <= 0);
        size_t *next = is_left ? &left : &right;
        memcpy((char *)items + at, runs + *next, item_size);
        *next += item_size;
      }
    }
  }
}
