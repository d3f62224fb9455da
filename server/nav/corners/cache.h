// Keeps the corner graph and its labels in the cache, under a hash of the navmesh and the links.
#pragma once

#include "baking/cache.h"
#include "nav/corners/corner_bake.h"

// Loads the graph and labels into a bake that has its navmesh and links. Returns false, with
// nothing changed, if there is no valid file.
bool corner_cache_load(struct corner_bake *bake, const char *directory);

void corner_cache_save(struct corner_bake *bake, const char *directory);

// These two serve any graph that is built on a bake's navmesh and links.
struct cache_key corner_cache_key(const struct corner_bake *bake, const char *format);
void corner_cache_code(struct cache_stream *stream, struct graph *graph, struct labels *labels,
                       struct landmarks *landmarks);
