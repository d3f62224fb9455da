#include "load/load_limits.h"
#include "load/tiled/gids.h"
#include "load/tiled/layers.h"
#include "load/tiled/solids.h"
#include "world/costs.h"

#include <string.h>

enum {
    // A chunk's position and a layer's offset may be at most this many cells from the map's origin.
    PLACE_LIMIT = 1 << 28,
};

// A rectangle of tiles: a whole layer, or a piece of an infinite one.
struct tile_chunk {
    // This is the chunk's first cell, moved by whole_tiles of the layer's offset.
    struct point2 first;
    int32_t columns;
    int32_t rows;
    uint32_t *gids;
};

static size_t chunk_count(const struct tiled_layer *layer)
{
    const json_t *chunks = json_object_get(layer->node, "chunks");
    if (chunks) {
        return json_array_size(chunks);
    }
    // An infinite layer with nothing on it has no chunk, and so only blank text or none.
    const char *text = node_text(layer->node, "data");
    return !layer->is_infinite || json_is_array(json_object_get(layer->node, "data")) ||
           text[strspn(text, " \t\r\n")] != '\0';
}

// Returns the tiles by which a layer's offset moves it. Only an orthogonal layer moves by tiles.
static struct tiled_point whole_tiles(const struct tiled_layout *layout, struct tiled_point offset)
{
    if (layout->orientation != ORIENTATION_ORTHOGONAL) {
        return (struct tiled_point){0, 0};
    }
    return (struct tiled_point){round(offset.x / layout->tile.x), round(offset.y / layout->tile.y)};
}

static bool read_chunk(const struct level_file *level, const struct tiled_layer *layer,
                       size_t index, const struct tiled_layout *layout, struct tile_chunk *chunk,
                       int64_t *tile_count)
{
    struct error *error = level->error;
    const json_t *chunks = json_object_get(layer->node, "chunks");
    const json_t *node = chunks ? json_array_get(chunks, index) : layer->node;
    struct tiled_point shift = whole_tiles(layout, layer->offset);
    int64_t x = 0;
    int64_t y = 0;
    int64_t columns = 0;
    int64_t rows = 0;
    bool read = node_integer(node, "x", -PLACE_LIMIT, PLACE_LIMIT, &x, error) &&
                node_integer(node, "y", -PLACE_LIMIT, PLACE_LIMIT, &y, error) &&
                node_integer(node, "width", 1, INT32_MAX, &columns, error) &&
                node_integer(node, "height", 1, INT32_MAX, &rows, error) &&
                (columns * rows > 0 || error_set(error, "it needs a width and a height")) &&
                (fmax(fabs(shift.x), fabs(shift.y)) <= PLACE_LIMIT ||
                 error_set(error, "its offset is too large")) &&
                level_check_grid(columns, rows, error);
    if (read && (*tile_count += columns * rows) > LOAD_TILE_LIMIT) {
        read = error_set(error, "a map's layers may have at most %d tiles in all", LOAD_TILE_LIMIT);
    }
    if (read) {
        chunk->first =
            (struct point2){(int32_t)x + (int32_t)shift.x, (int32_t)y + (int32_t)shift.y};
        chunk->columns = (int32_t)columns;
        chunk->rows = (int32_t)rows;
        chunk->gids = memory_alloc((size_t)(columns * rows), sizeof *chunk->gids);
        read = gids_decode(layer->node, json_object_get(node, "data"), chunk->gids,
                           (size_t)(columns * rows), error);
    }
    return read || (chunks && node_blame(node, "chunk", error));
}

static struct point2 cell_of(const struct tile_chunk *chunk, int32_t index)
{
    return point2_add(chunk->first,
                      (struct point2){index % chunk->columns, index / chunk->columns});
}

static void measure_chunk(const struct tile_chunk *chunk, point2_array *painted)
{
    struct bounds box = {0};
    bool has_tile = false;
    for (int32_t i = 0; i < chunk->columns * chunk->rows; i++) {
        if ((chunk->gids[i] & GID_TILE_MASK) != 0) {
            struct point2 cell = cell_of(chunk, i);
            box = has_tile ? bounds_include(box, cell) : bounds_of(cell, cell);
            has_tile = true;
        }
    }
    if (has_tile) {
        ARRAY_PUSH(*painted, box.min);
        ARRAY_PUSH(*painted, box.max);
    }
}

bool tile_layer_measure(const struct level_file *level, const struct tiled_layer *layer,
                        const struct tiled_layout *layout, point2_array *painted,
                        int64_t *tile_count)
{
    bool read = node_check_list(layer->node, "chunks", level->error);
    for (size_t i = 0; read && i < chunk_count(layer); i++) {
        struct tile_chunk chunk = {0};
        read = read_chunk(level, layer, i, layout, &chunk, tile_count);
        if (read) {
            measure_chunk(&chunk, painted);
        }
        free(chunk.gids);
    }
    return read;
}

// A tile stands on the lower left corner of its cell, so a large one reaches up and to the right.
static struct tiled_transform place_tile(const struct tiled_builder *builder,
                                         const struct tileset *tileset, const struct tile *tile,
                                         uint32_t gid)
{
    const struct tiled_layout *layout = builder->layout;
    double degrees = 0;
    if (layout->orientation == ORIENTATION_HEXAGONAL) {
        degrees = (gid & GID_FLIP_DIAGONAL ? 60 : 0) + (gid & GID_TURN_HEXAGON ? 120 : 0);
        gid &= ~GID_FLIP_DIAGONAL;
    }
    bool is_scaled = tileset->fits_grid && tile->size.x > 0 && tile->size.y > 0;
    struct tiled_point box = tile_turn_size(gid, is_scaled ? layout->tile : tile->size);
    struct tile_fit fit = tile_fit_box(tileset, tile, gid, box);
    struct tiled_point scale = tile_turn_size(gid, fit.scale);
    struct tiled_point shift = {fit.margin.x + tileset->offset.x * scale.x,
                                fit.margin.y + tileset->offset.y * scale.y};
    if (degrees != 0) {
        struct tiled_point half = {fit.size.x / 2, fit.size.y / 2};
        fit.transform = transform_then(
            transform_then(fit.transform, transform_shift(-half.x, -half.y)),
            transform_then(transform_rotation(degrees), transform_shift(half.x, half.y)));
    }
    return transform_then(fit.transform,
                          transform_shift(shift.x, layout->tile.y - box.y + shift.y));
}

static bool add_solid_tile(struct tiled_builder *builder, const tiled_shape_array *own,
                           struct tiled_transform placed, struct tiled_point corner)
{
    tiled_shape_array shapes = {0};
    if (own->count > 0) {
        tiled_shapes_copy(&shapes, own, placed);
    } else {
        layout_add_outline(builder->layout, &shapes);
    }
    tiled_shapes_transform(&shapes, transform_then(transform_shift(corner.x, corner.y),
                                                   builder->layout->screen_to_plan));
    bool added = builder_add_solid(builder, &shapes);
    tiled_shapes_finish(&shapes);
    return added;
}

struct tile_place {
    // The corner of the rectangle round the tile is in screen pixels, and its centre in plan
    // pixels.
    struct tiled_point corner;
    struct tiled_point centre;
    // This is the cell that holds the centre.
    struct point2 cell;
    bool fills_cell;
};

// `tile` has been moved by the whole tiles of the offset already.
static struct tile_place locate_tile(const struct tiled_layout *layout, struct tiled_point offset,
                                     struct point2 tile)
{
    struct tiled_point whole = whole_tiles(layout, offset);
    struct tiled_point rest = {offset.x - whole.x * layout->tile.x,
                               offset.y - whole.y * layout->tile.y};
    struct tiled_point corner = layout_tile_corner(layout, tile);
    struct tile_place place = {{corner.x + rest.x, corner.y + rest.y},
                               .cell = tile,
                               .fills_cell = rest.x == 0 && rest.y == 0};
    place.centre = transform_point(layout->screen_to_plan,
                                   (struct tiled_point){place.corner.x + layout->tile.x / 2,
                                                        place.corner.y + layout->tile.y / 2});
    if (layout->orientation != ORIENTATION_ORTHOGONAL) {
        place.cell = layout_cell_at(layout, place.centre);
    }
    return place;
}

static bool add_tile(struct tiled_builder *builder, const struct tiled_assets *assets,
                     const struct tiled_layer *layer, uint32_t gid, struct point2 cell)
{
    const struct tileset *tileset = NULL;
    const struct tile *tile = tile_find(&assets->refs, gid, &tileset);
    struct tiled_tags tags = tags_inherit(layer->tags, tile->tags);
    if (!builder->has_unknown_tile && tile_is_unknown(&assets->refs, gid)) {
        builder->has_unknown_tile = true;
        level_warn(builder->level,
                   "the tile at %d, %d is number %u, which is past the end of its tileset, so it "
                   "has no marks of its own; has the tileset changed?",
                   cell.x, cell.z, gid & GID_TILE_MASK);
    }
    // A layer that is tagged as not solid is scenery, whatever the tags of its tiles say.
    bool is_selected = tags.solid == TAG_UNSET && tile->selected_shapes.count > 0;
    bool is_solid = (tags.solid == TAG_YES || is_selected) && layer->tags.solid != TAG_NO;
    if (tags.cost == COST_TOO_LARGE) {
        return error_set(builder->level->error,
                         "its cost is over %d, the most for terrain; use 0 to block it or, if that "
                         "is a price, give it the class \"item\"",
                         COST_LIMIT / COST_PLAIN);
    }
    if (!is_solid && !tags.spawn && tags.cost == COST_UNSET) {
        return true;
    }
    struct tile_place place = locate_tile(builder->layout, layer->offset, cell);
    if (tags.cost != COST_UNSET && !builder_set_cell_cost(builder, place.cell, tags.cost)) {
        return false;
    }
    if (!is_solid) {
        return !tags.spawn || solids_add_spawn(builder, place.centre);
    }
    if (tile->shapes.count == 0 && place.fills_cell) {
        builder_block_cell(builder, place.cell);
        return true;
    }
    return add_solid_tile(builder, is_selected ? &tile->selected_shapes : &tile->shapes,
                          place_tile(builder, tileset, tile, gid), place.corner);
}

bool tile_layer_build(struct tiled_builder *builder, const struct tiled_assets *assets,
                      const struct tiled_layer *layer, int64_t *tile_count)
{
    struct error *error = builder->level->error;
    bool read = node_check_list(layer->node, "chunks", error);
    for (size_t i = 0; read && i < chunk_count(layer); i++) {
        struct tile_chunk chunk = {0};
        read = read_chunk(builder->level, layer, i, builder->layout, &chunk, tile_count);
        for (int32_t j = 0; read && j < chunk.columns * chunk.rows; j++) {
            if ((chunk.gids[j] & GID_TILE_MASK) != 0) {
                struct point2 cell = cell_of(&chunk, j);
                read = add_tile(builder, assets, layer, chunk.gids[j], cell) ||
                       error_prefix(error, "the tile at %d, %d", cell.x, cell.z);
            }
        }
        free(chunk.gids);
    }
    return read;
}
