// The Wend planner library: paths through a world, inside your own process and with no server.
//
//     wend_nav_create()       loads a world
//     wend_nav_bake()         prepares it for a size of character
//     wend_nav_find_route()   plans among the objects as they now stand
//     wend_nav_put() ...      edits, which the next query sees
//
// Lengths are metres with Y up, rounded to the millimetre, and angles are degrees about +Y. A call
// that fails returns false or NULL, changes nothing, and leaves its cause in wend_nav_error.
// Running out of memory aborts.
//
// Use each planner from one thread at a time. To query one planner from several threads, give each
// thread a `struct wend_nav_query`. Different planners may run on different threads.
// Only a bake starts threads, and they end before it returns.
//
// A struct that begins with `size` may gain fields at its end. To pass one in, zero it, set `size`
// to its sizeof, and fill in what you need: zero always means the default. One that is handed out
// has the library's sizeof there.
#ifndef WEND_NAV_H
#define WEND_NAV_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <wend/types.h>

#ifdef __cplusplus
extern "C" {
#endif

// As a radius: a character with no width. A radius of 0 means the world's first.
#define WEND_NO_RADIUS (-HUGE_VAL)

// The lock or the layer of an object that has none.
#define WEND_NONE (-1)

enum wend_planner {
    WEND_PLANNER_AUTO = 0,
    // Paths at any angle, on any ground.
    WEND_PLANNER_CORNERS = 1,
    // These two serve a world whose ground is one grid, and allow painting.
    WEND_PLANNER_ZONES = 2,
    WEND_PLANNER_WAVE = 3,
};

struct wend_nav_options {
    size_t size;
    // A world file, or a level file that stands for one.
    const char *path;
    // If not NULL, that file's contents. `path` still gives its format, its name in errors, and the
    // place from which the files that it refers to are found.
    const void *bytes;
    size_t byte_count;
    enum wend_planner planner;
    // In how many directions zones and the wave step: 4, or the default of 8.
    int32_t moves;
    // How many threads a bake uses, up to 1,024. The default is one a core.
    int32_t threads;
    // Where bakes are kept between runs. By default nothing is written.
    const char *cache_directory;
};

struct wend_nav;

// Loads a world, with its dynamic objects in place. No time passes, so a patrol stands at its `at`.
// It never returns NULL: after a failure, wend_nav_error has the cause, and every call fails with
// it.
struct wend_nav *wend_nav_create(const struct wend_nav_options *options);

// Accepts NULL.
void wend_nav_destroy(struct wend_nav *nav);

// Why the last call failed, or empty if it did not.
const char *wend_nav_error(const struct wend_nav *nav);

// What the world's author should hear of, counted from 0, and NULL after the last.
const char *wend_nav_warning(const struct wend_nav *nav, size_t index);

// Prepares for exactly this radius, up to 100 m, which can take seconds. A query does so itself if
// need be. A planner holds 32 radii: one more, and it drops them all and bakes each anew when
// asked.
bool wend_nav_bake(struct wend_nav *nav, double radius);

struct wend_nav_path {
    size_t size;
    enum wend_status status;
    // Along the points, in three dimensions.
    double length;
    // There are none with WEND_STATUS_NO_START.
    const struct wend_point *points;
    size_t point_count;
};

// `exact` asks for the optimum, whatever it costs. A goal that cannot be reached is no failure: see
// the status. The path is valid until the next call of this function.
const struct wend_nav_path *wend_nav_find_route(struct wend_nav *nav, struct wend_point from,
                                                struct wend_point to, double radius, bool exact);

struct wend_nav_request {
    size_t size;
    bool exact;
    // Bit N is key N, which passes every lock N.
    uint32_t keys;
    // The path heeds the objects of this layer, and those that have no layer.
    uint32_t layer;
    struct wend_point from;
    struct wend_point to;
    double radius;
};

// Does what wend_nav_find_route does, for a character with keys or in a layer. A path from either
// function is valid until the next call of either.
const struct wend_nav_path *wend_nav_find_route_with(struct wend_nav *nav,
                                                     const struct wend_nav_request *request);

// One thread's handle for querying a planner. All handles share the planner's bakes and objects.
//
// Any number of threads may create, use and destroy their own handles at the same time. While they
// do, no thread may call any other function on the planner, such as an edit or a bake. A query sees
// every edit that was made before it. Once a planner has had a handle, wend_nav_paint rebuilds the
// zones before it returns.
struct wend_nav_query;

// It never returns NULL. If the planner's world did not load, every query fails with that cause.
struct wend_nav_query *wend_nav_query_create(struct wend_nav *nav);
// Accepts NULL. It may be called before or after wend_nav_destroy.
void wend_nav_query_destroy(struct wend_nav_query *query);
// Why the handle's last query failed, or empty if it did not.
const char *wend_nav_query_error(const struct wend_nav_query *query);
// Gives the same answer as wend_nav_find_route, but fails if the radius is not baked. The path is
// valid until the handle's next query.
const struct wend_nav_path *wend_nav_query_find_route(struct wend_nav_query *query,
                                                      struct wend_point from, struct wend_point to,
                                                      double radius, bool exact);
const struct wend_nav_path *wend_nav_query_find_route_with(struct wend_nav_query *query,
                                                           const struct wend_nav_request *request);

// What is left NULL keeps its value. A new object needs `at`, and a model or a shape.
struct wend_nav_object {
    size_t size;
    // Its "id" in the world file, or a new one of up to 255 bytes.
    const char *name;
    const char *model;
    const struct wend_shape *shape;
    const struct wend_point *at;
    const double *yaw;
    // A sensor blocks nobody.
    const bool *sensor;
    // A lock is from 0 to 31. WEND_NONE takes the object's lock or layer away.
    const int32_t *lock;
    const int32_t *layer;
};

// Creates or changes a dynamic object.
bool wend_nav_put(struct wend_nav *nav, const struct wend_nav_object *object);
bool wend_nav_remove(struct wend_nav *nav, const char *name);
// Opens or closes an edge of a static object's graph.
bool wend_nav_set_edge(struct wend_nav *nav, const char *name, uint32_t index, bool passable);
// Gives a cost, from 0 (blocked) to 1000, to each cell that the rectangle in plan covers some of.
// Zones or the wave must serve the world.
bool wend_nav_paint(struct wend_nav *nav, struct wend_point min, struct wend_point max,
                    double cost);

#ifdef __cplusplus
}
#endif

#endif
