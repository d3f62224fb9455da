#include "load/mesh/soup.h"

#include "load/mesh/assimp_scene.h"
#include "load/mesh/gltf.h"
#include "load/mesh/obj.h"
#include "load/mesh/soup_cache.h"

static bool read_format(struct soup_builder *builder)
{
    static const struct {
        const char *extension;
        bool (*read)(struct soup_builder *builder);
    } formats[] = {
        {".obj", obj_read}, {".glb", gltf_read},    {".gltf", gltf_read},
        {".fbx", fbx_read}, {".dae", collada_read},
    };
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        if (file_has_extension(builder->request->path, formats[i].extension)) {
            return formats[i].read(builder);
        }
    }
    return error_set(builder->error, "Wend reads meshes from .glb, .gltf, .obj, .fbx and .dae "
                                     "files; export it as one of those");
}

static bool measure(struct soup *soup, struct error *error)
{
    if (soup->corners.count == 0) {
        return error_set(error, "its scene has no faces, or only hidden ones");
    }
    soup->min = soup->corners.items[0];
    soup->max = soup->min;
    for (size_t i = 1; i < soup->corners.count; i++) {
        struct point3 at = soup->corners.items[i];
        soup->min = at_height(bounds_of(xz_of(soup->min), xz_of(at)).min,
                              (int32_t)min_i64(soup->min.y, at.y));
        soup->max = at_height(bounds_of(xz_of(soup->max), xz_of(at)).max,
                              (int32_t)max_i64(soup->max.y, at.y));
    }
    return true;
}

bool soup_read(const struct soup_request *request, struct soup *soup, struct error *error)
{
    bool is_cached = soup_cache_serves(request);
    struct cache_key key = is_cached ? soup_cache_key(request) : (struct cache_key){0};
    if (is_cached && soup_cache_load(request->cache_directory, key, soup)) {
        return true;
    }
    struct soup_builder builder;
    soup_builder_init(&builder, request, soup, error);
    bool ok = read_format(&builder) && measure(soup, error);
    // The key does not cover the other files that this one names.
    if (ok && is_cached && !builder.has_read_other_files) {
        soup_cache_save(request->cache_directory, key, soup);
    }
    soup_builder_finish(&builder);
    return ok;
}

void soup_finish(struct soup *soup)
{
    ARRAY_FREE(soup->corners);
    ARRAY_FREE(soup->double_sided);
    ARRAY_FREE(soup->costs);
}

void soup_normal(const struct point3 corners[3], double normal[3])
{
    double sides[2][3];
    for (int i = 0; i < 2; i++) {
        sides[i][0] = (corners[i + 1].x - corners[0].x) / 1e3;
        sides[i][1] = (corners[i + 1].y - corners[0].y) / 1e3;
        sides[i][2] = (corners[i + 1].z - corners[0].z) / 1e3;
    }
    for (int i = 0; i < 3; i++) {
        int j = (i + 1) % 3;
        int k = (i + 2) % 3;
        normal[i] = (sides[0][j] * sides[1][k] - sides[0][k] * sides[1][j]) / 2;
    }
}
