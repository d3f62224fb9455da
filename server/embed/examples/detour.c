// Plans across a world, drops a crate in the middle of the first leg, and plans again.
//
//     build/server/embed/detour docs/examples/yard.json
#include <stdio.h>
#include <wend/nav.h>

static const struct wend_nav_path *plan(struct wend_nav *nav)
{
    const struct wend_point from = {2, WEND_TOPMOST, 4};
    const struct wend_point to = {28, WEND_TOPMOST, 4};
    // A radius of 0 is the world's own.
    const struct wend_nav_path *path = wend_nav_find_route(nav, from, to, 0, false);
    if (!path) {
        return NULL;
    }
    printf("%s, %.2f m:", path->status == WEND_STATUS_REACHED ? "reached" : "not reached",
           path->length);
    for (size_t i = 0; i < path->point_count; i++) {
        printf(" (%.2f, %.2f)", path->points[i].x, path->points[i].z);
    }
    printf("\n");
    return path;
}

static bool drop_crate(struct wend_nav *nav, struct wend_point a, struct wend_point b)
{
    const struct wend_shape box = {.kind = WEND_SHAPE_BOX, .size = {1, 1, 1}};
    const struct wend_point at = {(a.x + b.x) / 2, (a.y + b.y) / 2, (a.z + b.z) / 2};
    const struct wend_nav_object crate = {
        .size = sizeof crate,
        .name = "dropped",
        .shape = &box,
        .at = &at,
    };
    return wend_nav_put(nav, &crate);
}

int main(int argc, char **argv)
{
    const struct wend_nav_options options = {
        .size = sizeof options,
        .path = argc > 1 ? argv[1] : "world.json",
    };
    struct wend_nav *nav = wend_nav_create(&options);
    const struct wend_nav_path *path = plan(nav);
    if (path && path->point_count > 1) {
        path = drop_crate(nav, path->points[0], path->points[1]) ? plan(nav) : NULL;
    }
    int status = path ? 0 : 1;
    if (!path) {
        fprintf(stderr, "%s\n", wend_nav_error(nav));
    }
    wend_nav_destroy(nav);
    return status;
}
