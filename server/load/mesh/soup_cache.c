#include "load/mesh/soup_cache.h"

enum {
    // A smaller file is parsed in a millisecond or two.
    LEAST_FILE_BYTES = 128 * 1024
};

bool soup_cache_serves(const struct soup_request *request)
{
    return request->cache_directory && !request->costs && request->text->count >= LEAST_FILE_BYTES;
}

struct cache_key soup_cache_key(const struct soup_request *request)
{
    const char *extension = strrchr(request->path, '.');
    const int32_t settings[] = {request->is_z_up, request->wants_navmesh, request->origin.x,
                                request->origin.y, request->origin.z};
    struct cache_key key = cache_key_for("soup 1");
    cache_key_add(&key, extension, extension ? strlen(extension) : 0);
    cache_key_add(&key, settings, sizeof settings);
    cache_key_add(&key, &request->scale, sizeof request->scale);
    CACHE_KEY_ADD_ARRAY(&key, *request->text);
    return key;
}

static void code_soup(struct cache_stream *stream, void *subject)
{
    struct soup *soup = subject;
    CACHE_VALUE(stream, soup->min);
    CACHE_VALUE(stream, soup->max);
    CACHE_VALUE(stream, soup->differs_from_first_release);
    CACHE_ARRAY(stream, soup->corners);
    CACHE_ARRAY(stream, soup->double_sided);
}

bool soup_cache_load(const char *directory, struct cache_key key, struct soup *soup)
{
    struct soup mapped = {0};
    struct file_mapping mapping = {0};
    if (!cache_map(directory, key, code_soup, &mapped, &mapping)) {
        return false;
    }
    *soup = (struct soup){.min = mapped.min,
                          .max = mapped.max,
                          .differs_from_first_release = mapped.differs_from_first_release};
    ARRAY_APPEND(soup->corners, mapped.corners.items, mapped.corners.count);
    ARRAY_APPEND(soup->double_sided, mapped.double_sided.items, mapped.double_sided.count);
    file_mapping_finish(&mapping);
    return true;
}

void soup_cache_save(const char *directory, struct cache_key key, struct soup *soup)
{
    cache_save(directory, key, code_soup, soup);
}
