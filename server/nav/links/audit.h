// Finds what an author may not have meant by a graph, as nav.h describes it.
#pragma once

#include "nav/corners/atlas.h"

// `statics` has the static objects, by their index in the world.
void audit_graphs(struct atlas *atlas, struct object_hash *statics, nav_warnings *doubts);
