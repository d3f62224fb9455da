// Diagnoses the usual mistakes in exporting a level: a wrong scale, a wrong up axis, faces that
// point the wrong way, and a navmesh in place of a level.
#pragma once

#include "shared/base/error.h"
#include "world/mesh.h"

// Puts the level's size in front of an error. Returns false.
bool hint_size(const struct world_mesh *mesh, struct error *error);

// Sets an error that says why the level may have no walkable ground. Returns false.
bool hint_no_ground(const struct world_mesh *mesh, struct error *error);

// Returns true, and words a warning, if a level looks wrong.
bool hint_warning(const struct world_mesh *mesh, struct error *warning);
