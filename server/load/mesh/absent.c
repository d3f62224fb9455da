#include "load/mesh/mesh_file.h"

static const char ABSENT[] =
    "this build of Wend cannot read meshes; build it with -Dmeshes=enabled";

bool mesh_read_level(const struct level_file *level)
{
    return error_set(level->error, "%s", ABSENT);
}

bool mesh_read_piece(struct field piece, const char *world_path, struct world *world)
{
    (void)world_path;
    (void)world;
    return field_fail(field_key(&piece, "mesh"), "%s", ABSENT);
}

bool mesh_read_shape(struct field owner, const char *world_path, struct world *world,
                     struct shape **shape)
{
    *shape = NULL;
    return mesh_read_piece(owner, world_path, world);
}
