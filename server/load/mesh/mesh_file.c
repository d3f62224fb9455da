#include "load/mesh/mesh_file.h"

#include "ground/import.h"
#include "load/load_limits.h"
#include "load/mesh/footprint.h"
#include "load/mesh/hints.h"
#include "load/mesh/named_costs.h"
#include "load/mesh/soup.h"
#include "load/terrain/terrain.h"
#include "shared/cli/output.h"

enum {
    CLIMB_LIMIT_MM = 100 * 1000,
    DROP_LIMIT_MM = 100 * 1000,
    LEAST_SLOPE_MDEG = 100,
    SLOPE_LIMIT_MDEG = 89000,
};

static const double SCALE_LIMIT = 1e6;
static const struct world_mesh DEFAULTS = {.slope_mdeg = MESH_DEFAULT_SLOPE_MDEG,
                                           .climb_mm = MESH_DEFAULT_CLIMB_MM};

// A mesh file that a world file names.
struct mesh_source {
    struct field name;
    char *path;
    file_text text;
    struct hash_map costs;
    struct soup soup;
    // This carries the path, the world and the error to add_ground and level_warn.
    struct level_file level;
};

static bool check_total(const struct level_file *level, const struct soup *soup)
{
    size_t triangles = soup->corners.count / 3;
    for (size_t i = 0; i < level->world->ground.count; i++) {
        const struct world_mesh *mesh = level->world->ground.items[i].mesh;
        triangles += mesh ? mesh_triangle_count(mesh) : 0;
    }
    return triangles <= LOAD_GROUND_TRIANGLE_LIMIT ||
           error_set(level->error, "a world's ground may have at most %d triangles in all",
                     LOAD_GROUND_TRIANGLE_LIMIT);
}

static bool check_extent(const struct world_mesh *mesh, struct error *error)
{
    struct point2 size = point2_sub(xz_of(mesh->max), xz_of(mesh->min));
    if (max_i64(max_i64(size.x, size.z), mesh->max.y - mesh->min.y) <= MESH_EXTENT_LIMIT_MM) {
        return true;
    }
    error_set(error, "a mesh may span at most %d m; correct its \"scale\"",
              MESH_EXTENT_LIMIT_MM / 1000);
    return hint_size(mesh, error);
}

// The new mesh takes the soup's triangles, and the rest from `settings`.
static bool add_ground(const struct level_file *level, struct soup *soup,
                       const struct world_mesh *settings)
{
    if (!check_total(level, soup)) {
        return false;
    }
    struct world_mesh *mesh = memory_copy(settings, 1, sizeof *mesh);
    mesh->corners = soup->corners;
    soup->corners = (point3_array){0};
    ARRAY_APPEND(mesh->double_sided, soup->double_sided.items, soup->double_sided.count);
    ARRAY_APPEND(mesh->costs, soup->costs.items, soup->costs.count);
    mesh->was_misread = soup->differs_from_first_release;
    mesh_measure(mesh);
    ARRAY_PUSH(level->world->ground,
               (struct world_ground){.kind = GROUND_MESH, .y = mesh->min.y, .mesh = mesh});
    return check_extent(mesh, level->error);
}

// A 3D file may have been exported in the wrong units, or the wrong way up.
static bool add_file_ground(const struct level_file *level, struct soup *soup,
                            const struct world_mesh *settings)
{
    struct error warning;
    bool added = add_ground(level, soup, settings);
    if (added && hint_warning(ARRAY_LAST(level->world->ground).mesh, &warning)) {
        level_warn(level, "%s", warning.text);
    }
    return added;
}

static const char *cache_directory_of(const struct level_file *level)
{
    return level->baking ? level->baking->cache_directory : NULL;
}

bool mesh_read_level(const struct level_file *level)
{
    struct soup_request request = {.path = level->path,
                                   .text = level->text,
                                   .scale = 1,
                                   .cache_directory = cache_directory_of(level)};
    struct soup soup = {0};
    bool ok = soup_read(&request, &soup, level->error) && add_file_ground(level, &soup, &DEFAULTS);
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
static bool open_source(struct mesh_source *source, const struct field *owner, const char *key,
                        const struct level_file *world_file)
{
    *source = (struct mesh_source){.name = field_key(owner, key)};
    struct soup_request request = {.text = &source->text,
                                   .scale = 1,
                                   .wants_navmesh = strcmp(key, "navmesh") == 0,
                                   .cache_directory = cache_directory_of(world_file)};
    const char *relative = NULL;
    struct field costs = field_key(owner, "costs");
    if (!field_text(source->name, &relative) || !read_placement(*owner, &request) ||
        (costs.value && !named_costs_read(costs, &source->costs))) {
        return false;
    }
    request.costs = source->costs.count > 0 ? &source->costs : NULL;
    source->path = file_resolve(world_file->path, relative);
    source->level = (struct level_file){
        .path = source->path, .world = world_file->world, .error = owner->error};
    request.path = source->path;
    return (file_read_linked(source->path, &source->text, owner->error) &&
            soup_read(&request, &source->soup, owner->error)) ||
           blame(source);
}

static void close_source(struct mesh_source *source)
{
    free(source->path);
    ARRAY_FREE(source->text);
    hash_map_finish(&source->costs, NULL);
    soup_finish(&source->soup);
}

static bool read_setting(struct field piece, const char *key, int32_t least, int32_t most,
                         int32_t *milli)
{
    struct field field = field_key(&piece, key);
    return !field.value || field_milli(field, least, most, milli);
}

static bool read_walking(struct field piece, struct world_mesh *settings)
{
    return read_setting(piece, "slope", LEAST_SLOPE_MDEG, SLOPE_LIMIT_MDEG,
                        &settings->slope_mdeg) &&
           read_setting(piece, "climb", 0, CLIMB_LIMIT_MM, &settings->climb_mm) &&
           read_setting(piece, "drop", 0, DROP_LIMIT_MM, &settings->drop_mm);
}

// "cell" and "cell_height" have no effect, but world files of format 1 may have them.
static bool read_mesh_settings(struct field piece, struct world_mesh *settings)
{
    static const char *const keys[] = {"mesh", MESH_MODEL_KEYS, "origin", "slope", "climb",
                                       "cell", "cell_height",   "costs",  "drop",  NULL};
    return field_object(piece, keys) && read_walking(piece, settings);
}

static bool read_navmesh_settings(struct field piece, const struct world *world,
                                  struct world_mesh *settings)
{
    static const char *const keys[] = {"navmesh", MESH_MODEL_KEYS, "origin",
                                       "radius",  "costs",         NULL};
    settings->is_navmesh = true;
    settings->inset_mm = world->default_radius_mm;
    return field_object(piece, keys) &&
           read_setting(piece, "radius", 0, RADIUS_LIMIT_MM, &settings->inset_mm);
}

static bool read_terrain_piece(struct field piece, const char *world_path, struct world *world)
{
    static const char *const keys[] = {"heightmap", "size",  "samples", "tolerance",  "origin",
                                       "slope",     "climb", "drop",    "byte_order", NULL};
    struct world_mesh settings = DEFAULTS;
    struct mesh_source source = {.name = field_key(&piece, "heightmap")};
    const char *relative = NULL;
    if (!field_object(piece, keys) || !read_walking(piece, &settings) ||
        !field_text(source.name, &relative)) {
        return false;
    }
    source.path = file_resolve(world_path, relative);
    source.level = (struct level_file){.path = source.path, .world = world, .error = piece.error};
    bool ok = terrain_read(piece, &source.level, &settings, &source.soup) &&
              (add_ground(&source.level, &source.soup, &settings) || blame(&source));
    close_source(&source);
    return ok;
}

bool mesh_read_piece(struct field piece, const struct level_file *world_file)
{
    struct world *world = world_file->world;
    if (field_key(&piece, "heightmap").value) {
        return read_terrain_piece(piece, world_file->path, world);
    }
    struct world_mesh settings = DEFAULTS;
    bool is_navmesh = field_key(&piece, "navmesh").value != NULL;
    if (is_navmesh ? !read_navmesh_settings(piece, world, &settings)
                   : !read_mesh_settings(piece, &settings)) {
        return false;
    }
    struct mesh_source source;
    bool ok = open_source(&source, &piece, is_navmesh ? "navmesh" : "mesh", world_file) &&
              (add_file_ground(&source.level, &source.soup, &settings) || blame(&source));
    close_source(&source);
    return ok;
}

bool mesh_read_shape(struct field owner, const char *world_path, struct world *world,
                     struct world_model *model)
{
    struct mesh_source source;
    bool is_hull = false;
    model->is_from_mesh = true;
    if (open_source(&source, &owner, "mesh",
                    &(struct level_file){.path = world_path, .world = world})) {
        model->was_misread = source.soup.differs_from_first_release;
        model->shape = footprint_shape(&source.soup, &is_hull, owner.error);
        if (!model->shape) {
            blame(&source);
        } else if (is_hull) {
            level_warn(&source.level, "its footprint is in several parts, so the model also blocks "
                                      "the ground between them; to avoid that, split it");
        }
    }
    close_source(&source);
    return model->shape != NULL;
}

// A heightmap gives way to the ground beneath it only within a step.
static void warn_of_buried_costs(struct world *world, const char *world_path)
{
    const struct world_mesh *loose = NULL;
    bool has_costs = false;
    for (size_t i = 0; i < world->ground.count; i++) {
        const struct world_mesh *mesh = world->ground.items[i].mesh;
        has_costs |= mesh && !mesh->is_navmesh && mesh->costs.count > 0;
        loose = mesh && mesh->tolerance_mm > mesh->climb_mm ? mesh : loose;
    }
    if (loose && has_costs) {
        level_warn(
            &(struct level_file){.path = world_path, .world = world},
            "a heightmap's tolerance of %g m is over its climb of %g m, so it may bury parts "
            "of a mesh that has costs; lower \"tolerance\", or price them with \"areas\"",
            loose->tolerance_mm / 1e3, loose->climb_mm / 1e3);
    }
}

bool mesh_find_ground(struct world *world, const char *world_path,
                      const struct baking_options *baking, struct error *error)
{
    if (!ground_import(world, baking, error)) {
        return false;
    }
    warn_of_buried_costs(world, world_path);
    const struct mesh_ground *ground = world->mesh_ground;
    if (ground && ground->crowded_count > 0) {
        level_warn(&(struct level_file){.path = world_path, .world = world},
                   "so many triangles overlap near %s that some ground there is left out",
                   point_text(ground->crowded_at).text);
    }
    for (size_t i = 0; ground && ground->sheets.count == 0; i++) {
        if (world->ground.items[i].mesh) {
            return hint_no_ground(world->ground.items[i].mesh, error);
        }
    }
    return true;
}
