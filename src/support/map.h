// A hash map in the arena, from a pointer and a small tag to a pointer. All zeros is an empty one.
#ifndef SUPPORT_MAP_H
#define SUPPORT_MAP_H

#include "support/compiler.h"

typedef struct {
  const void *key;
  int tag;
  void *value;
} MapEntry;

typedef struct Map {
  MapEntry *entries;
  uint32_t capacity, count;
  Compiler *c; // pays for each look
} Map;

void *map_get_tagged(const Map *map, const void *key, int tag);
void map_put_tagged(Compiler *c, Map *map, const void *key, int tag, void *value);

static inline void *map_get(const Map *map, const void *key) {
  return map_get_tagged(map, key, 0);
}

static inline void map_put(Compiler *c, Map *map, const void *key, void *value) {
  map_put_tagged(c, map, key, 0, value);
}

// Treats the map as a set. False if the key was there already.
bool set_add(Compiler *c, Map *set, void *key);

#endif
