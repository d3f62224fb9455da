#include "load/load.h"

#include "load/level.h"
#include "load/load_limits.h"
#include "load/mesh/mesh_file.h"
#include "load/sections.h"

enum {
    WORLD_FILE_VERSION = 1,
};

static bool read_version(struct field version)
{
    int32_t number = WORLD_FILE_VERSION;
    if (version.value && !field_integer(version, 1, INT32_MAX, &number)) {
        return false;
    }
    return number == WORLD_FILE_VERSION ||
           field_fail(version, "the file is in format %d, but this Wend reads format %d", number,
                      WORLD_FILE_VERSION);
}

// Keeps the radii ascending and distinct.
static void add_radius(struct world *world, int32_t radius_mm)
{
    for (size_t i = 0; i < world->radii_mm.count; i++) {
        int32_t listed_mm = world->radii_mm.items[i];
        if (listed_mm == radius_mm) {
            return;
        }
        if (listed_mm > radius_mm) {
            world->radii_mm.items[i] = radius_mm;
            radius_mm = listed_mm;
        }
    }
    ARRAY_PUSH(world->radii_mm, radius_mm);
}

static bool read_radii(struct field list, struct world *world)
{
    if (!field_array(list, 1, LOAD_RADIUS_COUNT_LIMIT)) {
        return false;
    }
    world->radii_mm.count = 0;
    for (size_t i = 0; i < json_array_size(list.value); i++) {
        int32_t radius_mm = 0;
        if (!field_milli(field_item(&list, i), 0, RADIUS_LIMIT_MM, &radius_mm)) {
            return false;
        }
        if (i == 0) {
            world->default_radius_mm = radius_mm;
        }
        add_radius(world, radius_mm);
    }
    double second = json_number_value(json_array_get(list.value, 1));
    if (world->default_radius_mm == 0 && second > 1 && second == floor(second)) {
        ARRAY_PUSH(world->warnings,
                   memory_copy_text("radii: the first is 0; if a decimal comma split one number in "
                                    "two, write it with a point, as in 0.4"));
    }
    return true;
}

static bool read_spawns(struct field list, const struct ground_index *ground, struct world *world)
{
    // The world file's spawns replace any that its level files added.
    world->spawns.count = 0;
    if (!field_points(list, 0, LOAD_LIST_LIMIT, &world->spawns)) {
        return false;
    }
    for (size_t i = 0; i < world->spawns.count; i++) {
        ARRAY_PUSH(world->spawn_lacks_height, world->spawns.items[i].y == POINT_TOPMOST);
    }
    return load_resolve_heights(list, ground, &world->spawns);
}

// Reads the objects and spawns, which need the ground for their heights.
static bool read_contents(struct field root, const char *path, struct load_memo *memo,
                          struct world *world)
{
    struct field spawns = field_key(&root, "spawns");
    struct ground_index ground;
    ground_index_init(&ground, world);
    bool read = load_objects(root, path, &ground, memo, world) && load_drops(world, root.error) &&
                (!spawns.value || read_spawns(spawns, &ground, world));
    ground_index_finish(&ground);
    return read;
}

static bool read_solid(struct field solid, struct world *world)
{
    bool is_solid = true;
    bool is_valid = !solid.value || field_bool(solid, &is_solid);
    world->is_passable = !is_solid;
    return is_valid;
}

static bool read_ground(struct field list, const struct level_file *level, struct load_memo *memo)
{
    if (memo && memo->has_ground) {
        return true;
    }
    bool read = load_ground(list, level);
    if (read && memo) {
        load_memo_keep_ground(memo);
    }
    return read;
}

// `memo` may be NULL.
static bool read_root(struct field root, const struct level_file *level, struct load_memo *memo)
{
    const char *path = level->path;
    struct world *world = level->world;
    static const char *const keys[] = {"wend",    "radii",  "height", "ground", "models",
                                       "objects", "spawns", "solid",  "areas",  NULL};
    struct field radii = field_key(&root, "radii");
    struct field height = field_key(&root, "height");
    struct field ground = field_key(&root, "ground");
    struct field areas = field_key(&root, "areas");
    // The version comes first: a later format has keys that this one does not know.
    return read_version(field_key(&root, "wend")) && field_object(root, keys) &&
           (!radii.value || read_radii(radii, world)) &&
           (!height.value || field_milli(height, 1, LOAD_HEIGHT_LIMIT_MM, &world->height_mm)) &&
           read_solid(field_key(&root, "solid"), world) && read_ground(ground, level, memo) &&
           (!areas.value || load_areas(areas, world)) &&
           (mesh_find_ground(world, path, level->baking, root.error) || field_blame(ground)) &&
           read_contents(root, path, memo, world);
}

// Reads a JSON file as a level if it has the keys of one, and otherwise as a world file.
static bool read_json(const struct level_file *level)
{
    struct level_file parsed = *level;
    json_t *document = file_parse_json_within(level->text, &parsed.budget, level->error);
    parsed.document = document;
    bool read = false;
    const struct level_format *format = level_format_of_json(document);
    if (format) {
        read = level_read(&parsed, format);
    } else if (document) {
        read = read_root(field_root(document, level->error), level, NULL);
    }
    json_decref(document);
    return read;
}

// Explains that a scenario or a heightmap is no world. It would otherwise fail as broken JSON.
static bool check_kind(const char *path, struct error *error)
{
    if (file_is_raw_heightmap(path)) {
        return error_set(error, LEVEL_HEIGHTMAP_ADVICE);
    }
    return !file_has_extension(path, ".scen") ||
           error_set(error, "a scenario holds queries, not ground; give its .map file here, and "
                            "the scenario to --batch");
}

static bool read_any(const struct level_file *level)
{
    if (file_is_mesh(level->path)) {
        return mesh_read_level(level) &&
               mesh_find_ground(level->world, level->path, level->baking, level->error);
    }
    const struct level_format *format = level_format_of(level->path, level->text);
    return format ? level_read(level, format)
                  : check_kind(level->path, level->error) && read_json(level);
}

// Returns how many squares of LOAD_SQUARE_MM an object may cover, along its whole patrol.
static int64_t count_squares(const struct world_object *object, const struct shape *shape)
{
    int64_t across = 2 * (int64_t)shape->reach_mm / LOAD_SQUARE_MM + 1;
    int64_t loop_mm = 0;
    for (size_t i = 0; i < object->patrol.count; i++) {
        struct point3 from = object->patrol.items[i];
        struct point3 to = object->patrol.items[(i + 1) % object->patrol.count];
        loop_mm += llabs((int64_t)to.x - from.x) + llabs((int64_t)to.z - from.z);
    }
    return across * (across + loop_mm / LOAD_SQUARE_MM);
}

// Limits the memory that objects will take, since one short line can copy a large model.
static bool check_objects(const struct world *world, struct error *error)
{
    size_t points = 0;
    int64_t squares = 0;
    for (size_t i = 0; i < world->objects.count; i++) {
        const struct world_object *object = &world->objects.items[i];
        const struct shape *shape = world->models.items[object->model].shape;
        points += shape ? shape->outline.count : 0;
        squares += shape && object->dynamic ? count_squares(object, shape) : 0;
    }
    if (points > LOAD_PLACED_POINT_LIMIT) {
        return error_set(error, "its objects have %zu points in all, and the most is %d", points,
                         LOAD_PLACED_POINT_LIMIT);
    }
    return squares <= LOAD_COVERED_SQUARE_LIMIT ||
           error_set(error,
                     "its dynamic objects and their patrols cover %lld squares of %d m in all, and "
                     "the most is %d; make the large ones static",
                     (long long)squares, LOAD_SQUARE_MM / 1000, LOAD_COVERED_SQUARE_LIMIT);
}

static struct world *read_world(const file_text *text, const struct load_request *request,
                                struct error *error)
{
    const char *path = request->path;
    named_area_array named_areas = {0};
    const struct level_file level = {
        .path = path,
        .text = text,
        .world = world_create(),
        .named_areas = &named_areas,
        .error = error,
        .baking = request->baking,
        .cell_mm = LEVEL_DEFAULT_CELL_MM,
    };
    bool read = read_any(&level);
    if (read) {
        named_areas_add(&named_areas, level.world);
    }
    named_areas_truncate(&named_areas, 0);
    ARRAY_FREE(named_areas);
    if (read && check_objects(level.world, error)) {
        return level.world;
    }
    world_destroy(level.world);
    error_prefix(error, "%s", path);
    return NULL;
}

const struct world *load_world_again(const struct load_request *request, struct load_memo *memo,
                                     struct error *error)
{
    file_text text = {memory_copy(request->text, request->length, 1), request->length,
                      request->length};
    struct level_file level = {
        .path = request->path,
        .text = &text,
        .named_areas = &memo->named_areas,
        .error = error,
        .baking = request->baking,
    };
    json_t *document = file_parse_json(&text, error);
    bool read = document != NULL;
    if (read) {
        load_memo_rewind(memo, document);
        level.world = memo->world;
        read = read_root(field_root(document, error), &level, memo);
    }
    json_decref(document);
    ARRAY_FREE(text);
    if (read) {
        named_areas_add(&memo->named_areas, memo->world);
    }
    if (read && check_objects(memo->world, error)) {
        return memo->world;
    }
    error_prefix(error, "%s", request->path);
    return NULL;
}

struct world *load_world_with(const struct load_request *request, struct error *error)
{
    file_text text = {0};
    bool read = true;
    if (request->text) {
        text = (file_text){memory_copy(request->text, request->length, 1), request->length,
                           request->length};
    } else {
        read = file_read(request->path, &text, error) || error_prefix(error, "%s", request->path);
    }
    struct world *world = read ? read_world(&text, request, error) : NULL;
    ARRAY_FREE(text);
    return world;
}
