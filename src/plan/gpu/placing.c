// Whether each stage is fused into its readers, staged in a tile, or given a dispatch.
//
// Readers are placed first. So for each stage it is known at which sites, in the variables of the
// dispatches and tiles that need it, it would be evaluated if it were inlined.
#include <math.h>

#include "analysis/cost.h"
#include "analysis/sites.h"
#include "ir/affine.h"
#include "wgsl/gpu.h"

// Costs are counted in arithmetic operations.
static const double READ_COST = 4, BUFFER_COST = 24;
static const double TYPICAL_REUSE = 64; // of a value by an axis that it does not depend on
enum {
  SMALL_TABLE = 65536,
  MAX_SHADER_NODES = 3000,
  MAX_FUSED_DEPTH = 400,
  MIN_TAPS_FOR_TILE = 16, // with fewer, the cache serves a plain read as well
  MAX_TILE_OVERLAP = 3,
};

typedef struct {
  Gpu *gpu;
  Compiler *c;
  SiteFinder finder;
  Map sizes;  // from a definition with a dispatch or a tile to the nodes that it has so far
  Map splits; // stages that get a buffer to spare their readers' bindings
} Placer;

static int *size_of(Placer *p, const Definition *definition) {
  if (!map_get(&p->sizes, definition)) map_put(p->c, &p->sizes, definition, NEW(p->c, int));
  return map_get(&p->sizes, definition);
}

static Home *home_of_reader(const Placer *p, const Site *site) {
  return home_of_stage(p->gpu, site->reader);
}

static Exprs nodes_of_stage(Compiler *c, const Stage *stage) {
  return nodes_of(c, stage->definitions.items[0]->values, stage->table.component_count);
}

static double cost_of(Exprs nodes) {
  double cost = 0;
  for (int i = 0; i < nodes.count; i++) {
    const Expr *e = nodes.items[i];
    if (!ir_is_uniform(e))
      cost += (e->op == OP_READ ? READ_COST : operation_cost(e)) * likely_repeats(e);
  }
  return cost;
}

static bool is_position(const Home *reader, const Expr *variable) {
  bool is_channel = reader->channel_dimension != NO_DIMENSION &&
                    variable == reader->stage->variables[reader->channel_dimension];
  return !variable->variable->is_uniform && !is_channel;
}

// How many evaluations land on each coordinate: more for windows and upsampling, fewer for strides.
static double density_of(const Home *reader, Expr *index) {
  if (index->op == OP_EDGE) return density_of(reader, index->args[0]);
  if ((index->op == OP_DIV || index->op == OP_SHR) && is_const(index->args[1])) {
    double by = ir_number_of(index->args[1]);
    return density_of(reader, index->args[0]) *
           (index->op == OP_DIV ? fabs(by) : 1 << ((int)index->args[1]->bits & 15));
  }
  double steps = 1;
  double longest = 1;
  bool has_axis = false;
  for (int i = 0; i < index->free->count; i++) {
    const Expr *variable = index->free->items[i];
    steps *= likely_steps(variable);
    longest = MAX(longest, likely_steps(variable));
    has_axis |= is_position(reader, variable) && !variable->variable->begin;
  }
  Affine sum = affine_of(index, AFFINE_WRAPPING);
  double stride = 1;
  for (int k = 0; k < sum.count; k++) {
    if (sum.terms[k].atom->op == OP_VAR) stride = MAX(stride, fabs((double)sum.terms[k].factor));
  }
  return (has_axis ? steps : steps / longest) / stride;
}

static bool is_small_table(const Home *home) {
  double points = 1;
  for (int d = 0; d < home->stage->dimensions; d++) points *= most_extent(&home->stored, d);
  return points <= SMALL_TABLE;
}

static double choices_in(const Home *home, int d) {
  double extent = most_extent(&home->stored, d);
  return extent >= 1 && extent <= SMALL_TABLE ? extent : 1;
}

static bool ignores_an_axis(const Home *home, const Definition *definition, const Expr *read) {
  const Stage *reader = home->stage;
  for (int d = 0; d < reader->dimensions; d++) {
    const Expr *axis = reader->variables[d];
    bool is_axis = is_pure_dimension(reader, definition, d) && is_position(home, axis);
    if (is_axis && !ir_depends_on(read, axis)) return true;
  }
  return false;
}

// How often each of the stage's points would be evaluated. An invocation's channels share the work.
static double evaluations_of(Placer *p, const Home *home, Sites sites) {
  Compiler *c = p->c;
  Stage *stage = home->stage;
  Map counted = {0};
  double evaluations = 0;
  for (int i = 0; i < sites.count; i++) {
    const Site *site = &sites.items[i];
    const Home *reader = home_of_reader(p, site);
    Expr *position[MAX_STAGE_DIMENSIONS];
    double times = 1;
    bool is_lookup = false;
    for (int d = 0; d < stage->dimensions; d++) {
      Expr *index = site->read->args[d];
      position[d] = d == home->channel_dimension && !index->has_read ? ir_i32(c, 0) : index;
      times *= density_of(reader, position[d]);
      // A lookup takes one of the coordinates that it might.
      if (index->has_read && !is_small_table(home)) times /= choices_in(home, d);
      is_lookup |= index->has_read;
    }
    Expr *key = ir_read(c, &stage->table, 0, position, stage->dimensions);
    if (map_get_tagged(&counted, site->definition, (int)key->id)) continue;
    map_put_tagged(c, &counted, site->definition, (int)key->id, key);
    bool is_reused =
        ignores_an_axis(reader, site->definition, key) || (is_lookup && is_small_table(home));
    evaluations += is_reused ? times * TYPICAL_REUSE : times;
  }
  return evaluations;
}

static bool has_room(Placer *p, Sites sites, Exprs nodes) {
  int depth = nodes.count > 0 ? nodes.items[nodes.count - 1]->depth : 0;
  for (int i = 0; i < sites.count; i++) {
    const Site *site = &sites.items[i];
    if (*size_of(p, site->definition) + (double)sites.count * nodes.count > MAX_SHADER_NODES)
      return false;
    if (site->depth + depth > MAX_FUSED_DEPTH) return false;
  }
  return true;
}

static bool is_image(const Home *home) {
  int dimensions = home->stage->dimensions;
  if (home->channel_dimension == NO_DIMENSION) return dimensions == 2;
  return dimensions == 3 && home->channel_dimension == 2;
}

// Gives how many times larger than its host's the tile would be, or infinity if there can be none.
static double measure_tile(const Placer *p, Home *tile, Sites sites) {
  const Definition *definition = sites.items[0].definition;
  const Home *reader = home_of_reader(p, &sites.items[0]);
  if (reader->kind != HOME_BUFFER || definition->index > 0 || !is_image(reader) || !is_image(tile))
    return INFINITY;
  int sides[] = {workgroup_width(reader) * reader->group, WORKGROUP_SIDE};
  double overlap = 1;
  for (int d = 0; d < 2; d++) {
    Range reach = range_between(INFINITY, -INFINITY);
    for (int i = 0; i < sites.count; i++) {
      if (sites.items[i].definition != definition) return INFINITY;
      Expr *index = sites.items[i].read->args[d];
      reach = range_union(reach, difference_range(index, reader->stage->variables[d]));
    }
    if (!range_within(reach, -WORKGROUP_BYTES, WORKGROUP_BYTES)) return INFINITY;
    tile->tile_offset[d] = (int)reach.lo;
    tile->tile_extent[d] = sides[d] + (int)(reach.hi - reach.lo);
    overlap *= (double)tile->tile_extent[d] / sides[d];
  }
  return overlap;
}

static bool try_tile(Placer *p, Home *tile, Sites sites, double cost) {
  double overlap = measure_tile(p, tile, sites);
  if (overlap > MAX_TILE_OVERLAP || (overlap - 1) * cost > 2 * BUFFER_COST) return false;
  Home *host = home_of_reader(p, &sites.items[0]);
  int planes = tile->channels * tile->stage->table.component_count;
  int bytes = planes * tile->tile_extent[0] * tile->tile_extent[1] * WORD_BYTES;
  if (host->tile_bytes + bytes > WORKGROUP_BYTES) return false;
  host->tile_bytes += bytes;
  PUSH(p->c, host->tiles, tile);
  placement_of(p->gpu->stage_plan, tile->stage)->compute =
      (Level){host->stage, "workgroup", NO_SPAN};
  return true;
}

// A boundary condition may be read at any coordinates, so it cannot have a buffer. In a tile it
// brings its source along.
static HomeKind place_boundary(Placer *p, Home *home, Sites sites, double evaluations) {
  const Definition *definition = home->stage->definitions.items[0];
  if (definition->reads.count == 0) return HOME_INLINE;
  const Stage *source = stage_read_by(definition->reads.items[0].expr);
  bool is_stored = is_input(source) || has_updates(source);
  double cost = is_stored ? READ_COST : cost_of(nodes_of_stage(p->c, source));
  bool pays =
      evaluations >= MIN_TAPS_FOR_TILE || (evaluations - 1) * (cost - READ_COST) > BUFFER_COST;
  return pays && try_tile(p, home, sites, cost) ? HOME_TILE : HOME_INLINE;
}

static bool has_many_points(const Placer *p, const Site *site) {
  const Home *home = home_of_reader(p, site);
  for (int d = 0; d < home->stage->dimensions && home->boxes; d++) {
    bool is_axis = is_pure_dimension(home->stage, site->definition, d);
    if (is_axis && most_extent(&home->stored, d) > TYPICAL_REUSE) return true;
  }
  return false;
}

// As the sums of rows are, if they are fused into the few invocations that add them up.
static bool would_run_in_order(const Placer *p, const Home *home, Sites sites) {
  if (home->stage->definitions.items[0]->folds.count == 0) return false;
  for (int i = 0; i < sites.count; i++) {
    for (int d = 0; d < home->stage->dimensions && !has_many_points(p, &sites.items[i]); d++) {
      if (most_extent(&home->stored, d) > TYPICAL_REUSE) return true;
    }
  }
  return false;
}

static HomeKind choose_home(Placer *p, Home *home, Sites sites) {
  const Stage *stage = home->stage;
  if (stage->port || has_updates(stage)) return HOME_BUFFER;
  if (stage->iteration && stage->stays_at_root && home->boxes) return HOME_BUFFER;
  if (!home->boxes || sites.count == 0) return HOME_INLINE;
  double evaluations = evaluations_of(p, home, sites);
  if (stage->is_boundary) return place_boundary(p, home, sites, evaluations);
  Exprs nodes = nodes_of_stage(p->c, stage);
  if (stage->stays_at_root || map_get(&p->splits, stage) || !has_room(p, sites, nodes))
    return HOME_BUFFER;
  if (would_run_in_order(p, home, sites)) return HOME_BUFFER;
  double cost = cost_of(nodes);
  if (evaluations * cost <= cost + BUFFER_COST + evaluations * READ_COST) return HOME_INLINE;
  return try_tile(p, home, sites, cost) ? HOME_TILE : HOME_BUFFER;
}

static void place_stage(Placer *p, Home *home) {
  Compiler *c = p->c;
  Stage *stage = home->stage;
  Sites sites = *sites_of(&p->finder, stage);
  if (stage->port || home->boxes) choose_layout(home);
  home->kind = choose_home(p, home, sites);
  placement_of(p->gpu->stage_plan, stage)->is_inlined = home->kind == HOME_INLINE;
  make_words(c, home);
  int size = is_input(stage) ? 0 : nodes_of_stage(c, stage).count;
  bool is_inline = home->kind == HOME_INLINE;
  for (int i = 0; i < sites.count && is_inline; i++) *size_of(p, sites.items[i].definition) += size;
  for (int k = 0; k < stage->definitions.count && !is_inline; k++)
    *size_of(p, stage->definitions.items[k]) = size;
  pass_sites_on(&p->finder, stage, is_inline);
}

void choose_homes(Gpu *gpu) {
  Placer p = {.gpu = gpu,
              .c = gpu->c,
              .finder = {.c = gpu->c},
              .splits = split_for_bindings(gpu->c, gpu->program)};
  for (int i = gpu->program->stages.count - 1; i >= 0; i--)
    place_stage(&p, home_of_stage(gpu, gpu->program->stages.items[i]));
}
