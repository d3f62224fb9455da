// Keeps the triangles of large 3D files in the cache, so that a later start need not parse them.
#pragma once

#include "baking/cache.h"
#include "load/mesh/soup.h"

// Says whether a request has a cache, and is worth a file in it.
bool soup_cache_serves(const struct soup_request *request);

struct cache_key soup_cache_key(const struct soup_request *request);

// Returns false, and leaves the soup empty, if the cache lacks it.
bool soup_cache_load(const char *directory, struct cache_key key, struct soup *soup);
void soup_cache_save(const char *directory, struct cache_key key, struct soup *soup);
