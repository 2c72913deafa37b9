// Which stage's rows another can be computed in, and what it then has to keep.
#include <math.h>

#include "analysis/intervals.h"
#include "plan/cpu/planner.h"

enum { MAX_HALO_ROWS = 130, MAX_HOSTS = 80 };

static bool can_host(Planner *p, const Stage *stage) {
  const Choice *choice = choice_of(p, stage);
  const Role *role = &choice->role;
  int axis = choice->y == NO_AXIS ? choice->x : choice->y;
  if (axis == NO_AXIS || role->is_partial || role->has_panel || role->panel_of) return false;
  for (int k = 1; k < reading_definitions(stage); k++) {
    const Definition *update = stage->definitions.items[k];
    if (!is_pure_dimension(stage, update, axis) || !is_pure_dimension(stage, update, choice->x))
      return false;
    if (!has_plain_names(loops_of(p->plan, stage, k))) return false;
  }
  return true;
}

static Home *home_of(Planner *p, const Stage *stage) {
  return &choice_of(p, stage)->home;
}

static int hosts_above(Planner *p, const Stage *stage) {
  int count = 0;
  for (; home_of(p, stage)->host; stage = home_of(p, stage)->host) count++;
  return count;
}

static Stage *common_host(Planner *p, Stage *a, Stage *b) {
  // A host comes later in the program than its guests.
  while (a && b && a != b) {
    if (a->index < b->index) {
      a = home_of(p, a)->host;
    } else {
      b = home_of(p, b)->host;
    }
  }
  return a == b ? a : NULL;
}

// Whether the stage's own axis, and no other of its dimensions, follows the reader's.
static bool follows(const Site *site, int own_axis, int readers_axis) {
  if ((own_axis == NO_AXIS) != (readers_axis == NO_AXIS)) return false;
  for (int d = 0; readers_axis != NO_AXIS && d < site->read->count; d++) {
    const Expr *index = site->read->args[d];
    bool moves = ir_depends_on(index, site->reader->variables[readers_axis]);
    // A plane that is picked by data is no obstacle: all planes of a row are computed.
    if (moves != (d == own_axis) && (d == own_axis || !index->has_read)) return false;
  }
  return true;
}

static void include_site(Planner *p, Area *area, const Site *site, const Area *over,
                         bool is_first) {
  Compiler *c = p->c;
  Intervals intervals = {.c = c};
  for (int d = 0; d < site->reader->dimensions; d++)
    set_interval(&intervals, site->reader->variables[d], ir_number(c, TYPE_I64, over->lo[d]),
                 ir_number(c, TYPE_I64, over->hi[d]));
  const Choice *choice = choice_of(p, stage_read_by(site->read));
  for (int d = 0; d < site->read->count; d++) {
    double lo = choice->size.region.lo[d];
    double hi = choice->size.region.hi[d];
    if (d == choice->x || d == choice->y) {
      Interval index = checked_interval_of(&intervals, site->read->args[d]);
      lo = typical_value(p, index.lo, lo);
      hi = typical_value(p, index.hi, hi);
    }
    area->lo[d] = is_first ? lo : fmin(lo, area->lo[d]);
    area->hi[d] = is_first ? hi : fmax(hi, area->hi[d]);
  }
}

// The stage's points for each one of its root's, along an axis.
static double scale_along(const Home *home, int axis) {
  if (axis == NO_AXIS) return 1;
  return fmax(fabs(home->probes[1].lo[axis] - home->probes[0].lo[axis]), 0.25) / PROBE_STEP;
}

static double halo_along(const Home *home, int axis) {
  return (extent_in(&home->probes[0], axis) - 1) / scale_along(home, axis);
}

static bool has_pure_updates(const Stage *stage) {
  for (int k = 1; k < reading_definitions(stage); k++) {
    for (int d = 0; d < stage->dimensions; d++) {
      if (!is_pure_dimension(stage, stage->definitions.items[k], d)) return false;
    }
  }
  return true;
}

static bool runs_down(Planner *p, const Stage *stage) {
  return recurs_along(stage, choice_of(p, stage)->y);
}

static bool rows_can_slide(Planner *p, const Stage *stage) {
  const Choice *choice = choice_of(p, stage);
  const Area *probes = choice->home.probes;
  const Sites *sites = sites_of(&p->sites, stage);
  for (int i = 0; i < sites->count; i++) {
    const Stage *reader = sites->items[i].reader;
    const Expr *row = sites->items[i].read->args[choice->y];
    if (!row->has_read && ir_depends_on(row, reader->variables[choice_of(p, reader)->x]))
      return false;
  }
  if (extent_in(&probes[0], choice->y) == 1 && !runs_down(p, stage)) return true;
  bool is_backwards = probes[1].lo[choice->y] < probes[0].lo[choice->y];
  return !is_backwards && has_pure_updates(stage) &&
         halo_along(&choice->home, choice->y) <= MAX_HALO_ROWS;
}

// A recurrence has two sets of loops, so what it reads is computed beside it and not inside.
static Stage *loops_around(Planner *p, Stage *reader) {
  return reader->recurrence ? home_of(p, reader)->host : reader;
}

Stage *find_host(Planner *p, const Stage *stage) {
  Choice *choice = choice_of(p, stage);
  const Sites *sites = sites_of(&p->sites, stage);
  if (!sites->count || stage->stays_at_root || !can_host(p, stage)) return NULL;
  Stage *host = loops_around(p, sites->items[0].reader);
  for (int i = 0; host && i < sites->count; i++) {
    const Site *site = &sites->items[i];
    const Choice *reader = choice_of(p, site->reader);
    if (!can_host(p, site->reader) || !follows(site, choice->y, reader->y)) return NULL;
    host = common_host(p, host, loops_around(p, site->reader));
    for (int k = 0; k < 2; k++)
      include_site(p, &choice->home.probes[k], site, &reader->home.probes[k], i == 0);
  }
  if (!host || hosts_above(p, host) > MAX_HOSTS) return NULL;
  Stage *root = home_of(p, host)->root;
  // A table, or a small level of a pyramid, is not worth computing again for each strip.
  double points = choice->size.points;
  if (points <= CACHED_POINTS && 8 * points < choice_of(p, root)->size.points) return NULL;
  if (choice->y == NO_AXIS)
    return halo_along(&choice->home, choice->x) <= MAX_HALO_ROWS ? root : NULL;
  return rows_can_slide(p, stage) ? host : NULL;
}

void place_at_root(Planner *p, Stage *stage) {
  Choice *choice = choice_of(p, stage);
  const Area *region = &choice->size.region;
  choice->home.root = stage;
  for (int k = 0; k < 2; k++) {
    Area *probe = &choice->home.probes[k];
    *probe = *region;
    for (int d = 0; d < stage->dimensions; d++) {
      if (d != choice->x && d != choice->y) continue;
      probe->lo[d] = probe->hi[d] = floor((region->lo[d] + region->hi[d]) / 2) + k * PROBE_STEP;
    }
  }
}

static void add_to_root(Planner *p, const Stage *stage) {
  const Choice *choice = choice_of(p, stage);
  const Home *home = &choice->home;
  Home *root = home_of(p, home->root);
  root->members++;
  root->halo = fmax(root->halo, halo_along(home, choice->y));
  root->x_halo = fmax(root->x_halo, halo_along(home, choice->x));
  const Sites *sites = sites_of(&p->sites, stage);
  for (int i = 0; i < sites->count; i++) {
    const Site *site = &sites->items[i];
    if (!follows(site, choice->x, choice_of(p, site->reader)->x)) root->x_halo = INFINITY;
  }
  double planes =
      choice->size.points / typical_extent(choice, choice->x) / typical_extent(choice, choice->y);
  for (int k = 0; k < stage->table.component_count; k++)
    root->column_bytes +=
        type_bytes(storage_type(stage, k)) * planes * scale_along(home, choice->x) * home->window;
}

void place_in_host(Planner *p, Stage *stage, Stage *host) {
  int y = choice_of(p, stage)->y;
  int hosts_y = choice_of(p, host)->y;
  Home *home = home_of(p, stage);
  Home *hosts = home_of(p, host);
  home->host = host;
  home->root = hosts->root;
  hosts->has_guests = true;
  hosts->takes_single_rows |= choice_of(p, stage)->role.skips_rows;
  double ratio = scale_along(home, y) / scale_along(hosts, hosts_y);
  double shared_rows = floor((extent_in(&hosts->probes[0], hosts_y) - 1) * ratio);
  // When rows are shared between those of the host, even one is worth keeping.
  bool is_kept = ratio < 1 || runs_down(p, stage);
  const Sites *sites = sites_of(&p->sites, stage);
  for (int i = 0; i < sites->count; i++) {
    const Site *site = &sites->items[i];
    const Expr *rows = axis_variable(site->reader, choice_of(p, site->reader)->y);
    is_kept |= runs_down(p, site->reader);
    home->has_unknown_pace |= y != NO_AXIS && isinf(index_step(site->read->args[y], rows));
  }
  home->window =
      fmax(is_kept || home->has_unknown_pace ? 2 : 1, extent_in(&home->probes[0], y) - shared_rows);
  add_to_root(p, stage);
}
