#include "load/mesh/mesh_file.h"

static const char ABSENT[] =
    "this build of Wend cannot read meshes; build it with -Dmeshes=enabled";

bool mesh_read_level(const struct level_file *level)
{
    return error_set(level->error, "%s", ABSENT);
}

bool mesh_read_piece(struct field piece, const struct level_file *world_file)
{
    (void)world_file;
    const char *key = field_key(&piece, "navmesh").value ? "navmesh" : "mesh";
    key = field_key(&piece, "heightmap").value ? "heightmap" : key;
    return field_fail(field_key(&piece, key), "%s", ABSENT);
}

bool mesh_read_shape(struct field owner, const char *world_path, struct world *world,
                     struct world_model *model)
{
    (void)model;
    return mesh_read_piece(owner, &(struct level_file){.path = world_path, .world = world});
}

bool mesh_find_ground(struct world *world, const char *world_path,
                      const struct baking_options *baking, struct error *error)
{
    (void)world;
    (void)world_path;
    (void)baking;
    (void)error;
    return true;
}
