#ifndef SUPPORT_SORT_H
#define SUPPORT_SORT_H

#include "support/compiler.h"

// As qsort, which is several times larger, but equal items keep their order.
void sort_items(Compiler *c, void *items, int count, size_t item_size,
                int (*compare)(const void *left, const void *right));

#endif
