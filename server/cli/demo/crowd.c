#include "cli/demo/crowd.h"

#include "shared/cli/units.h"

static struct wend_point in_metres(struct point3 point)
{
    return (struct wend_point){milli_to_number(point.x), milli_to_number(point.y),
                               milli_to_number(point.z)};
}

void demo_crowd_join(struct demo_crowd *crowd, struct wend_client *host)
{
    for (int32_t i = 0; i < DEMO_CROWD_SIZE; i++) {
        struct demo_walker walker = demo_walker(i);
        struct wend_point start = in_metres(walker.start);
        struct wend_settings settings = {sizeof settings, .keys = &walker.keys};
        struct wend_join_options options = {sizeof options, &start,
                                            .speed = milli_to_number(walker.speed_mm_s),
                                            .settings = &settings};
        crowd->join_requests[i] = wend_client_join(host, &options);
    }
}

void demo_crowd_start(const struct demo_crowd *crowd, struct wend_client *host,
                      const struct wend_event *joined)
{
    const struct wend_move_options options = {sizeof options, .loop = true};
    for (int32_t i = 0; i < DEMO_CROWD_SIZE; i++) {
        if (crowd->join_requests[i] == joined->request) {
            wend_client_move_with(host, joined->character, in_metres(demo_walker(i).goal),
                                  &options);
        }
    }
}
