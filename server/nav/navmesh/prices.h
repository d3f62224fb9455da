// Gives each cell of a navmesh its price, which is what a metre of it costs.
#pragma once

#include "nav/floors/cost_field.h"
#include "nav/navmesh/navmesh.h"

// Fills in the navmesh's `prices`. Returns true if any of them is not the plain cost.
bool navmesh_set_prices(struct navmesh *navmesh, const struct cost_field *field);
