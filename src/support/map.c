#include "support/map.h"

#include "support/work.h"

static MapEntry *find_entry(const Map *map, const void *key, int tag) {
  uint32_t mask = map->capacity - 1;
  // The compiler's hottest function, so it calls no other until the budget is gone.
  if (++STATE(map->c)->work > MAX_WORK) spend(map->c, 0);
  uint32_t hash = ((uint32_t)((uintptr_t)key >> 3) + (uint32_t)tag * 0x85EBCA6BU) * 0x9E3779B1U;
  uint32_t at = (hash ^ (hash >> 15)) & mask;
  while (map->entries[at].key && (map->entries[at].key != key || map->entries[at].tag != tag))
    at = (at + 1) & mask;
  return &map->entries[at];
}

static void grow_map(Compiler *c, Map *map) {
  Map old = *map;
  map->c = STATE(c);
  map->capacity = old.capacity ? 4 * old.capacity : 16;
  map->entries = NEW_ARRAY(c, MapEntry, map->capacity);
  for (uint32_t i = 0; i < old.capacity; i++) {
    MapEntry entry = old.entries[i];
    if (entry.key) *find_entry(map, entry.key, entry.tag) = entry;
  }
}

void *map_get_tagged(const Map *map, const void *key, int tag) {
  return map->count ? find_entry(map, key, tag)->value : NULL;
}

void map_put_tagged(Compiler *c, Map *map, const void *key, int tag, void *value) {
  if (3 * map->count >= 2 * map->capacity) grow_map(c, map);
  MapEntry *entry = find_entry(map, key, tag);
  if (!entry->key) map->count++;
  *entry = (MapEntry){key, tag, value};
}

bool set_add(Compiler *c, Map *set, void *key) {
  if (map_get(set, key)) return false;
  map_put(c, set, key, key);
  return true;
}
