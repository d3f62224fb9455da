#include "load/mesh/mesh_file.h"

#include "load/load_limits.h"
#include "load/mesh/footprint.h"
#include "load/mesh/hints.h"
#include "load/mesh/survey.h"

enum {
    LEAST_CELL_MM = 5,
    CELL_LIMIT_MM = 10 * 1000,
    CLIMB_LIMIT_MM = 100 * 1000,
    LEAST_SLOPE_MDEG = 100,
    SLOPE_LIMIT_MDEG = 89000,
};

static const double SCALE_LIMIT = 1e6;

// A mesh file that a world file names.
struct mesh_source {
    struct field name;
    char *path;
    file_text text;
    struct soup soup;
    // This carries the path, the world and the error to add_ground and level_warn.
    struct level_file level;
};

static bool check_total(const struct level_file *level, const struct soup *soup)
{
    size_t triangles = soup->corners.count / 3;
    for (size_t i = 0; i < level->world->ground.count; i++) {
        const struct world_mesh *mesh = level->world->ground.items[i].mesh;
        triangles += mesh ? mesh->triangles.count + mesh->walls.count : 0;
    }
    return triangles <= LOAD_GROUND_TRIANGLE_LIMIT ||
           error_set(level->error, "a world's ground may have at most %d triangles in all",
                     LOAD_GROUND_TRIANGLE_LIMIT);
}

static bool add_ground(const struct level_file *level, const struct soup *soup,
                       const struct survey_settings *settings)
{
    struct world_mesh *mesh =
        check_total(level, soup) ? survey_level(soup, settings, level->world, level->error) : NULL;
    if (!mesh) {
        return false;
    }
    ARRAY_PUSH(level->world->ground,
               (struct world_ground){.kind = GROUND_MESH, .y = soup->min.y, .mesh = mesh});
    struct error warning;
    if (hint_warning(soup, &warning)) {
        level_warn(level, "%s", warning.text);
    }
    return true;
}

bool mesh_read_level(const struct level_file *level)
{
    struct soup_request request = {.path = level->path, .text = level->text, .scale = 1};
    struct soup soup = {0};
    bool ok =
        soup_read(&request, &soup, level->error) && add_ground(level, &soup, &SURVEY_DEFAULTS);
    soup_finish(&soup);
    return ok;
}

static bool read_scale(struct field field, double *scale)
{
    if (!json_is_number(field.value)) {
        return field_mismatch(field, "a number");
    }
    *scale = json_number_value(field.value);
    return (*scale >= 1 / SCALE_LIMIT && *scale <= SCALE_LIMIT) ||
           field_fail(field, "must be from %g to %g, not %g", 1 / SCALE_LIMIT, SCALE_LIMIT, *scale);
}

static bool read_placement(struct field owner, struct soup_request *request)
{
    static const char *const axes[] = {"y", "z", NULL};
    struct field scale = field_key(&owner, "scale");
    struct field up = field_key(&owner, "up");
    struct field origin = field_key(&owner, "origin");
    int axis = 0;
    bool ok = (!scale.value || read_scale(scale, &request->scale)) &&
              (!up.value || field_choice(up, axes, &axis)) &&
              (!origin.value || field_point(origin, &request->origin));
    request->is_z_up = axis == 1;
    if (request->origin.y == POINT_TOPMOST) {
        request->origin.y = 0;
    }
    return ok;
}

static bool blame(const struct mesh_source *source)
{
    error_prefix(source->name.error, "%s", source->path);
    return field_blame(source->name);
}

// The caller closes the source whether or not this succeeds.
static bool open_source(struct mesh_source *source, const struct field *owner,
                        const char *world_path, struct world *world)
{
    *source = (struct mesh_source){.name = field_key(owner, "mesh")};
    struct soup_request request = {.text = &source->text, .scale = 1};
    const char *relative = NULL;
    if (!field_text(source->name, &relative) || !read_placement(*owner, &request)) {
        return false;
    }
    source->path = file_resolve(world_path, relative);
    source->level =
        (struct level_file){.path = source->path, .world = world, .error = owner->error};
    request.path = source->path;
    return (file_read_linked(source->path, &source->text, owner->error) &&
            soup_read(&request, &source->soup, owner->error)) ||
           blame(source);
}

static void close_source(struct mesh_source *source)
{
    free(source->path);
    ARRAY_FREE(source->text);
    soup_finish(&source->soup);
}

static bool read_setting(struct field piece, const char *key, int32_t least, int32_t most,
                         int32_t *milli)
{
    struct field field = field_key(&piece, key);
    return !field.value || field_milli(field, least, most, milli);
}

bool mesh_read_piece(struct field piece, const char *world_path, struct world *world)
{
    static const char *const keys[] = {MESH_PIECE_KEYS, "origin", "cell", NULL};
    struct survey_settings settings = SURVEY_DEFAULTS;
    if (!field_object(piece, keys) ||
        !read_setting(piece, "cell", LEAST_CELL_MM, CELL_LIMIT_MM, &settings.cell_mm) ||
        !read_setting(piece, "cell_height", LEAST_CELL_MM, CELL_LIMIT_MM,
                      &settings.cell_height_mm) ||
        !read_setting(piece, "slope", LEAST_SLOPE_MDEG, SLOPE_LIMIT_MDEG, &settings.slope_mdeg) ||
        !read_setting(piece, "climb", 0, CLIMB_LIMIT_MM, &settings.climb_mm)) {
        return false;
    }
    struct mesh_source source;
    bool ok = open_source(&source, &piece, world_path, world) &&
              (add_ground(&source.level, &source.soup, &settings) || blame(&source));
    close_source(&source);
    return ok;
}

bool mesh_read_shape(struct field owner, const char *world_path, struct world *world,
                     struct shape **shape)
{
    struct mesh_source source;
    bool is_hull = false;
    *shape = NULL;
    if (open_source(&source, &owner, world_path, world)) {
        *shape = footprint_shape(&source.soup, &is_hull, owner.error);
        if (!*shape) {
            blame(&source);
        } else if (is_hull) {
            level_warn(&source.level, "its footprint is in several parts, so the model also blocks "
                                      "the ground between them; to avoid that, split it");
        }
    }
    close_source(&source);
    return *shape != NULL;
}
