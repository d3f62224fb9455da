// Wend's side of the benchmark.
#include "engine.h"

#include "nav/nav.h"
#include "world/large_array.h"

struct engine {
    struct nav_options options;
    struct nav *nav;
    struct shape *box;
    struct nav_request request;
    struct nav_path path;
    // An engine that shares another's bake has this in place of `nav`.
    struct nav_query *handle;
    // Two threads' engines must not write to one cache line.
    char padding[2 * CACHE_LINE_BYTES];
};

struct engine *engine_create(const struct engine_map *map, const struct engine_options *options)
{
    struct engine *engine = memory_alloc(1, sizeof *engine);
    struct error error;
    engine->options.baking.cache_directory = options->cache;
    engine->nav = nav_create(map->world, &engine->options);
    int32_t side_mm = options->box_side_mm;
    engine->box = shape_create_box((struct point3){side_mm, side_mm, side_mm}, &error);
    engine->request.agent.radius_mm = options->radius_mm;
    if (!engine->box || !nav_prepare(engine->nav, options->radius_mm, &error)) {
        bench_fail(error.text);
    }
    return engine;
}

struct engine *engine_share(struct engine *owner)
{
    struct engine *engine = memory_alloc(1, sizeof *engine);
    engine->request = owner->request;
    engine->handle = nav_query_create(owner->nav);
    return engine;
}

void engine_destroy(struct engine *engine)
{
    nav_query_destroy(engine->handle);
    nav_path_finish(&engine->path);
    nav_destroy(engine->nav);
    shape_release(engine->box);
    free(engine);
}

struct engine_facts engine_describe(const struct engine *engine)
{
    struct nav_report report = nav_report(engine->nav, engine->request.agent.radius_mm);
    return (struct engine_facts){
        .area_m2 = (double)report.area_mm2 / 1e6,
        .memory_bytes = report.memory_bytes,
        .from_cache = report.from_cache,
        .nodes = report.corners,
        .labelled = report.labelled,
    };
}

void engine_put(struct engine *engine, const struct engine_box *boxes, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        struct obstacle obstacle = {
            .shape = engine->box,
            .at = {boxes[i].x_mm, 0, boxes[i].z_mm},
            .yaw_mdeg = boxes[i].yaw_mdeg,
        };
        nav_put(engine->nav, boxes[i].id, &obstacle);
    }
}

static struct point3 in_millimetres(struct engine_point point)
{
    return (struct point3){(int32_t)lround(point.x * 1000), 0, (int32_t)lround(point.z * 1000)};
}

bool engine_query(struct engine *engine, struct engine_point from, struct engine_point to)
{
    engine->request.from = in_millimetres(from);
    engine->request.to = in_millimetres(to);
    if (engine->handle) {
        nav_query_plan(engine->handle, &engine->request, &engine->path);
    } else {
        nav_plan(engine->nav, &engine->request, NAV_UNLIMITED, &engine->path);
    }
    return engine->path.status == NAV_REACHED;
}

size_t engine_waypoint_count(const struct engine *engine)
{
    return engine->path.points.count;
}

struct engine_point engine_waypoint(const struct engine *engine, size_t index)
{
    struct point3 point = engine->path.points.items[index];
    return (struct engine_point){point.x / 1e3, point.z / 1e3};
}
