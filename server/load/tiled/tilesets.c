#include "load/tiled/tilesets.h"

#include "load/load_limits.h"
#include "load/tiled/gids.h"

#include <string.h>
#include <sys/stat.h>

static struct error *error_of(const struct tiled_assets *assets)
{
    return assets->tag_reader->level->error;
}

// Reads the transform from a shape's own coordinates to its tile's pixels. An isometric grid is one
// diamond, in the lower left corner of the tile.
static bool read_shape_pose(const json_t *object, struct tiled_point grid, const struct tile *tile,
                            struct tiled_transform *pose, struct error *error)
{
    if (grid.x <= 0 || grid.y <= 0) {
        return tiled_pose_read(object, transform_scale(1, 1), pose, error);
    }
    struct tiled_transform projection = isometric_projection(grid);
    bool read = tiled_pose_read(object, projection, pose, error);
    *pose = transform_then(transform_then(projection, *pose),
                           transform_shift(grid.x / 2, tile->size.y - grid.y));
    return read;
}

// A shape that has a cost, and is not marked as solid, blocks nothing and sets `*cost`.
static bool read_shape(const struct tiled_assets *assets, const json_t *object,
                       const struct tileset *tileset, struct tile *tile, int32_t *cost)
{
    struct error *error = error_of(assets);
    tiled_shape_array own = {0};
    struct tiled_transform pose;
    struct tiled_tags tags;
    bool read = tags_read(assets->tag_reader, object, USE_OBJECT, &tags) &&
                read_shape_pose(object, tileset->isometric_grid, tile, &pose, error) &&
                tiled_shape_read(object, assets->mm_per_pixel, &own, error);
    bool has_size = read && own.items[0].kind != TILED_POINT;
    if (has_size && tags.solid != TAG_YES && tags.cost > 0) {
        *cost = tags.cost;
    } else if (has_size && tags.solid != TAG_NO) {
        tiled_shapes_copy(&tile->shapes, &own, pose);
        if (tags.solid == TAG_YES && assets->tag_reader->level->has_collision_names) {
            tiled_shapes_copy(&tile->selected_shapes, &own, pose);
        }
    }
    tiled_shapes_finish(&own);
    return read || node_blame(object, "object", error);
}

// In a collection of images each tile has its own size, or that of a part of its image.
static bool read_size(const json_t *node, struct tiled_point *size, struct error *error)
{
    const json_t *image = json_object_get(node, "image");
    return node_number(image, "width", &size->x, error) &&
           node_number(image, "height", &size->y, error) &&
           node_number(node, "imagewidth", &size->x, error) &&
           node_number(node, "imageheight", &size->y, error) &&
           node_number(node, "width", &size->x, error) &&
           node_number(node, "height", &size->y, error);
}

// `outer` holds the tags that the tile has from its tileset and its shapes.
static bool read_tile_tags(struct tag_reader *tag_reader, const json_t *node,
                           struct tiled_tags outer, struct tile *tile)
{
    struct tag_source source = tag_source_of(node, USE_TILE);
    struct tiled_tags bare;
    struct tiled_tags whole;
    struct tiled_marks defaults;
    source.is_item = outer.is_item;
    if (!marks_read(&tag_reader->project, node, &source.marks) ||
        !marks_of_class(&tag_reader->project, source.class, USE_TILE, &defaults) ||
        !tags_from(tag_reader, &source, &bare)) {
        return false;
    }
    tile->marks = source.marks;
    tile->marks.cost = NULL;
    source.marks = marks_inherit(defaults, source.marks);
    if (!tags_from(tag_reader, &source, &whole)) {
        return false;
    }
    tile->tags_without_defaults = tags_inherit(outer, bare);
    tile->tags = tags_inherit(outer, whole);
    return true;
}

static bool read_tile(const struct tiled_assets *assets, const json_t *node, bool takes_shapes,
                      struct tileset *tileset)
{
    struct error *error = error_of(assets);
    const json_t *group = json_object_get(node, "objectgroup");
    const json_t *objects = json_object_get(group, "objects");
    ARRAY_PUSH(tileset->tiles, (struct tile){.size = tileset->plain.size});
    struct tile *tile = &ARRAY_LAST(tileset->tiles);
    int64_t id = 0;
    if (!node_integer(node, "id", 0, GID_TILE_MASK, &id, error) ||
        !read_size(node, &tile->size, error) || !node_check_list(group, "objects", error)) {
        return false;
    }
    tile->id = (uint32_t)id;
    struct tiled_tags outer = tileset->plain.tags;
    for (size_t i = 0; i < json_array_size(objects); i++) {
        if (!read_shape(assets, json_array_get(objects, i), tileset, tile, &outer.cost)) {
            return false;
        }
    }
    if (takes_shapes && tile->shapes.count > 0 && outer.solid == TAG_UNSET) {
        outer.solid = TAG_YES;
    }
    return read_tile_tags(assets->tag_reader, node, outer, tile);
}

// Before Tiled 1.2, JSON kept tiles under their ids, and their properties apart from them.
static json_t *list_tiles(const json_t *node)
{
    json_t *tiles = json_object_get(node, "tiles");
    json_t *properties = json_object_get(node, "tileproperties");
    if (!json_is_object(tiles) && !json_is_object(properties)) {
        return tiles ? json_incref(tiles) : json_array();
    }
    json_t *ids = json_object();
    json_object_update(ids, tiles);
    json_object_update(ids, properties);
    json_t *list = json_array();
    for (void *at = json_object_iter(ids); at; at = json_object_iter_next(ids, at)) {
        const char *id = json_object_iter_key(at);
        json_t *tile =
            json_pack("{sssO*}", "id", id, "properties", json_object_get(properties, id));
        json_object_update_missing(tile, json_object_get(tiles, id));
        json_array_append_new(list, tile);
    }
    json_decref(ids);
    return list;
}

static int compare_tiles(const void *a, const void *b)
{
    return sign_of((int64_t)((const struct tile *)a)->id - ((const struct tile *)b)->id);
}

static bool read_tiles(const struct tiled_assets *assets, const json_t *node,
                       struct tileset *tileset)
{
    struct error *error = error_of(assets);
    bool takes_shapes = tags_take_tile_shapes(assets->tag_reader, node);
    json_t *tiles = list_tiles(node);
    bool read = json_is_array(tiles) || error_set(error, "tiles: expected a list");
    for (size_t i = 0; read && i < json_array_size(tiles); i++) {
        const json_t *tile = json_array_get(tiles, i);
        read = read_tile(assets, tile, takes_shapes, tileset) || node_blame(tile, "tile", error);
    }
    json_decref(tiles);
    if (tileset->tiles.count > 1) {
        qsort(tileset->tiles.items, tileset->tiles.count, sizeof(struct tile), compare_tiles);
    }
    for (size_t i = 1; read && i < tileset->tiles.count; i++) {
        uint32_t id = tileset->tiles.items[i].id;
        read =
            id != tileset->tiles.items[i - 1].id || error_set(error, "tile %u is given twice", id);
    }
    return read;
}

static struct tiled_point anchor_of(const char *alignment, enum tiled_orientation orientation)
{
    if (alignment[0] == '\0' || strcmp(alignment, "unspecified") == 0) {
        return (struct tiled_point){orientation == ORIENTATION_ISOMETRIC ? 0.5 : 0, 1};
    }
    struct tiled_point anchor = {0.5, 0.5};
    anchor.x += (strstr(alignment, "right") ? 0.5 : 0) - (strstr(alignment, "left") ? 0.5 : 0);
    anchor.y += (strstr(alignment, "bottom") ? 0.5 : 0) - (strstr(alignment, "top") ? 0.5 : 0);
    return anchor;
}

// In an orthogonal map, a tileset's grid is ignored.
static bool read_grid(const struct tiled_assets *assets, const json_t *grid,
                      struct tileset *tileset)
{
    int64_t width = 0;
    int64_t height = 0;
    if (assets->layout->orientation == ORIENTATION_ORTHOGONAL ||
        strcmp(node_text(grid, "orientation"), "isometric") != 0) {
        return true;
    }
    bool read = node_integer(grid, "width", 1, INT32_MAX, &width, error_of(assets)) &&
                node_integer(grid, "height", 1, INT32_MAX, &height, error_of(assets));
    tileset->isometric_grid = (struct tiled_point){(double)width, (double)height};
    return read || error_prefix(error_of(assets), "grid");
}

static struct tileset *add_tileset(struct tiled_assets *assets, const json_t *node)
{
    struct error *error = error_of(assets);
    const json_t *offset = json_object_get(node, "tileoffset");
    struct tileset *tileset = memory_alloc(1, sizeof *tileset);
    ARRAY_PUSH(assets->tilesets, tileset);
    tileset->anchor = anchor_of(node_text(node, "objectalignment"), assets->layout->orientation);
    tileset->fits_grid = strcmp(node_text(node, "tilerendersize"), "grid") == 0;
    tileset->keeps_aspect = strcmp(node_text(node, "fillmode"), "preserve-aspect-fit") == 0;
    bool read = node_number(node, "tilewidth", &tileset->plain.size.x, error) &&
                node_number(node, "tileheight", &tileset->plain.size.y, error) &&
                node_integer(node, "tilecount", 0, INT32_MAX, &tileset->tile_count, error) &&
                node_number(offset, "x", &tileset->offset.x, error) &&
                node_number(offset, "y", &tileset->offset.y, error) &&
                read_grid(assets, json_object_get(node, "grid"), tileset) &&
                tags_read(assets->tag_reader, node, USE_TILESET, &tileset->plain.tags) &&
                read_tiles(assets, node, tileset);
    tileset->plain.tags_without_defaults = tileset->plain.tags;
    return read || node_blame(node, "tileset", error) ? tileset : NULL;
}

struct file_identity {
    uint64_t device;
    uint64_t inode;
};

// A missing file gives zeros, which are never stored.
static struct file_identity identify(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0) {
        return (struct file_identity){0};
    }
    return (struct file_identity){status.st_dev, status.st_ino};
}

// Returns NULL on an error.
static json_t *load_linked(struct tiled_assets *assets, const char *path, const char *kind,
                           const char *needed_key)
{
    struct error *error = error_of(assets);
    if (assets->tilesets.count + assets->templates.count >= LOAD_LINKED_FILE_LIMIT) {
        error_set(error, "a map may use at most %d tilesets and templates", LOAD_LINKED_FILE_LIMIT);
        return NULL;
    }
    if (!file_exists(path)) {
        error_set(error,
                  "the %s %s is missing, and it may say what is solid; put it there, or "
                  "export the map with its %ss embedded",
                  kind, path, kind);
        return NULL;
    }
    json_t *document = document_load(path, &assets->budget, error);
    if (document &&
        (!json_object_get(document, needed_key) || json_object_get(document, "orientation"))) {
        error_set(error, "%s is not a %s", path, kind);
        json_decref(document);
        return NULL;
    }
    return document;
}

static const struct tileset *linked_tileset(struct tiled_assets *assets, const char *path)
{
    struct file_identity identity = identify(path);
    struct hash_key key = bytes_key(&identity, sizeof identity);
    const struct tileset *known = hash_map_get(&assets->linked_tilesets, key);
    if (known) {
        return known;
    }
    json_t *document = load_linked(assets, path, "tileset", "tilewidth");
    if (!document) {
        return NULL;
    }
    struct tileset *tileset = add_tileset(assets, document);
    hash_map_put(&assets->linked_tilesets, key, tileset);
    if (!tileset) {
        error_prefix(error_of(assets), "%s", path);
    }
    json_decref(document);
    return tileset;
}

// The tiles of Tiled's automapping rules are built into the editor, and have no marks or shapes.
static const struct tileset *built_in_tileset(const char *source)
{
    static const struct tileset automapping = {
        .plain = {.tags.cost = COST_UNSET,
                  .tags_without_defaults.cost = COST_UNSET,
                  .size = {32, 32}},
        .anchor = {0, 1},
    };
    bool is_automapping =
        strcmp(source, ":/automap-tiles.tsx") == 0 || strcmp(source, "qrc:/automap-tiles.tsx") == 0;
    return is_automapping ? &automapping : NULL;
}

// `base` is the file that holds the node.
static bool add_ref(struct tiled_assets *assets, const json_t *node, const char *base,
                    tileset_refs *refs)
{
    int64_t first_gid = 1;
    int64_t lowest = refs->count > 0 ? ARRAY_LAST(*refs).first_gid : 1;
    if (!node_integer(node, "firstgid", lowest, GID_TILE_MASK, &first_gid, error_of(assets))) {
        return node_blame(node, "tileset", error_of(assets));
    }
    const char *source = node_text(node, "source");
    char *path = file_resolve(base, source);
    const struct tileset *tileset = built_in_tileset(source);
    if (!tileset) {
        tileset = source[0] ? linked_tileset(assets, path) : add_tileset(assets, node);
    }
    free(path);
    ARRAY_PUSH(*refs, (struct tileset_ref){(uint32_t)max_i64(first_gid, lowest), tileset});
    return tileset != NULL;
}

bool assets_read(struct tiled_assets *assets, const json_t *map)
{
    const json_t *list = json_object_get(map, "tilesets");
    bool read = node_check_list(map, "tilesets", error_of(assets));
    for (size_t i = 0; read && i < json_array_size(list); i++) {
        read = add_ref(assets, json_array_get(list, i), assets->tag_reader->level->path,
                       &assets->refs);
    }
    return read;
}

static const struct tiled_template *add_template(struct tiled_assets *assets, const char *path,
                                                 struct hash_key key)
{
    json_t *document = load_linked(assets, path, "template", "object");
    if (!document) {
        return NULL;
    }
    struct tiled_template *template = memory_alloc(1, sizeof *template);
    hash_map_put(&assets->templates, key, template);
    template->object = json_incref(json_object_get(document, "object"));
    const json_t *tileset = json_object_get(document, "tileset");
    bool read = (marks_read(&assets->tag_reader->project, template->object, &template->marks) &&
                 (!tileset || add_ref(assets, tileset, path, &template->refs))) ||
                error_prefix(error_of(assets), "%s", path);
    json_decref(document);
    return read ? template : NULL;
}

const struct tiled_template *assets_template(struct tiled_assets *assets, const char *source)
{
    char *path = file_resolve(assets->tag_reader->level->path, source);
    struct file_identity identity = identify(path);
    struct hash_key key = bytes_key(&identity, sizeof identity);
    const struct tiled_template *template = hash_map_get(&assets->templates, key);
    template = template ? template : add_template(assets, path, key);
    free(path);
    return template;
}

void assets_finish(struct tiled_assets *assets)
{
    for (size_t i = 0; i < assets->tilesets.count; i++) {
        struct tileset *tileset = assets->tilesets.items[i];
        for (size_t j = 0; j < tileset->tiles.count; j++) {
            tiled_shapes_finish(&tileset->tiles.items[j].shapes);
            tiled_shapes_finish(&tileset->tiles.items[j].selected_shapes);
        }
        ARRAY_FREE(tileset->tiles);
        free(tileset);
    }
    for (size_t i = 0; i < assets->templates.count; i++) {
        struct tiled_template *template = assets->templates.entries[i].pointer;
        json_decref(template->object);
        ARRAY_FREE(template->refs);
    }
    ARRAY_FREE(assets->refs);
    ARRAY_FREE(assets->tilesets);
    hash_map_finish(&assets->linked_tilesets, NULL);
    hash_map_finish(&assets->templates, free);
}

// Returns the last tileset that begins at or before the tile's number, or NULL.
static const struct tileset_ref *find_ref(const tileset_refs *refs, uint32_t number)
{
    size_t after = 0;
    ARRAY_BISECT(*refs, after, refs->items[after].first_gid <= number);
    return after > 0 ? &refs->items[after - 1] : NULL;
}

const struct tile *tile_find(const tileset_refs *refs, uint32_t gid, const struct tileset **tileset)
{
    static const struct tileset none = {
        .plain = {.tags.cost = COST_UNSET, .tags_without_defaults.cost = COST_UNSET},
        .anchor = {0, 1},
    };
    uint32_t number = gid & GID_TILE_MASK;
    const struct tileset_ref *ref = find_ref(refs, number);
    const struct tileset *found = ref ? ref->tileset : &none;
    *tileset = found;
    if (!ref || found->tiles.count == 0) {
        return &found->plain;
    }
    const struct tile key = {.id = number - ref->first_gid};
    const struct tile *tile =
        bsearch(&key, found->tiles.items, found->tiles.count, sizeof key, compare_tiles);
    return tile ? tile : &found->plain;
}

bool tile_is_unknown(const tileset_refs *refs, uint32_t gid)
{
    const struct tileset *tileset = NULL;
    const struct tile *tile = tile_find(refs, gid, &tileset);
    // A collection of images may have gaps in its ids, but it lists every tile.
    if (tile != &tileset->plain || tileset->tile_count == 0) {
        return false;
    }
    uint32_t number = gid & GID_TILE_MASK;
    return number - find_ref(refs, number)->first_gid >= tileset->tile_count;
}

struct tiled_point tile_turn_size(uint32_t gid, struct tiled_point size)
{
    return gid & GID_FLIP_DIAGONAL ? (struct tiled_point){size.y, size.x} : size;
}

// `size` is that of the flipped tile.
static struct tiled_transform flip_of(uint32_t gid, struct tiled_point size)
{
    struct tiled_transform flip = transform_scale(1, 1);
    if (gid & GID_FLIP_DIAGONAL) {
        flip = (struct tiled_transform){.xy = 1, .yx = 1};
    }
    if (gid & GID_FLIP_X) {
        flip = transform_then(flip, (struct tiled_transform){.xx = -1, .yy = 1, .shift.x = size.x});
    }
    if (gid & GID_FLIP_Y) {
        flip = transform_then(flip, (struct tiled_transform){.xx = 1, .yy = -1, .shift.y = size.y});
    }
    return flip;
}

struct tile_fit tile_fit_box(const struct tileset *tileset, const struct tile *tile, uint32_t gid,
                             struct tiled_point box)
{
    struct tiled_point natural = tile_turn_size(gid, tile->size);
    struct tiled_point scale = {natural.x >= 1 ? box.x / natural.x : 1,
                                natural.y >= 1 ? box.y / natural.y : 1};
    struct tiled_point size = box;
    if (tileset->keeps_aspect && natural.x >= 1 && natural.y >= 1 && scale.x != scale.y) {
        scale.x = scale.y = fmin(scale.x, scale.y);
        size = (struct tiled_point){natural.x * scale.x, natural.y * scale.y};
    }
    return (struct tile_fit){
        .transform = transform_then(flip_of(gid, natural), transform_scale(scale.x, scale.y)),
        .size = size,
        .scale = scale,
        .margin = {(box.x - size.x) / 2, (box.y - size.y) / 2},
    };
}
