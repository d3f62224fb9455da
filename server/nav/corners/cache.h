// Describes a corner bake to the cache: the hash of all that decides it, and its parts.
//
// The links, entrances and islands are not kept. They are quick to find from the rest.
#pragma once

#include "baking/cache.h"
#include "nav/corners/corner_bake.h"

// `format` tells apart the files that are made for one world and radius.
struct cache_key corner_cache_key(const struct world *world, int32_t radius_mm, const char *format);

// This is a cache_coder for a `struct corner_bake`.
void corner_cache_code(struct cache_stream *stream, void *subject);

// This serves any graph that is built on a bake's navmesh and links.
void corner_cache_code_routing(struct cache_stream *stream, struct portals *portals,
                               struct graph *graph, struct labels *labels,
                               struct landmarks *landmarks);
