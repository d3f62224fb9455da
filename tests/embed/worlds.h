// Small worlds for the planner's library, whose shortest paths can be worked out by hand.
#pragma once

#include "tests/support/test.h"

#include <stdlib.h>
#include <string.h>
#include <wend/nav.h>

// Open ground, and a second piece that only a bridge reaches.
static const char FIELD[] =
    "{\"radii\": [0.5], \"ground\": [{\"rect\": [0, 0, 20, 20]}, {\"rect\": [30, 0, 40, 20]}],"
    " \"models\": {\"wall\": {\"box\": [2, 1, 6]},"
    "   \"span\": {\"graph\": {\"nodes\": [[-6, 0, 0], [0, 8, 0], [6, 0, 0]],"
    "     \"edges\": [{\"from\": 0, \"to\": 1}, {\"from\": 1, \"to\": 2}]}}},"
    " \"objects\": [{\"id\": \"bridge\", \"model\": \"span\", \"at\": [25, 0, 10]},"
    "   {\"id\": \"cart\", \"model\": \"wall\", \"at\": [10, 0, 3], \"dynamic\": true}]}";

static const char GRID[] = "type octile\nheight 3\nwidth 5\nmap\n.....\n.....\n.....\n";

static inline bool has_meshes(void)
{
    const char *setting = getenv("WEND_MESHES");
    return setting && strcmp(setting, "true") == 0;
}

static inline struct wend_nav_options options_for(const char *path, const char *text)
{
    return (struct wend_nav_options){
        .size = sizeof(struct wend_nav_options),
        .path = path,
        .bytes = text,
        .byte_count = strlen(text),
    };
}

static inline struct wend_nav *open_nav(struct wend_nav_options options)
{
    struct wend_nav *nav = wend_nav_create(&options);
    assert_string_equal(wend_nav_error(nav), "");
    return nav;
}

static inline struct wend_point on_ground(double x, double z)
{
    return (struct wend_point){x, WEND_TOPMOST, z};
}

// The length of the shortest way for a character with no width, or -1 if there is none.
static inline double shortest(struct wend_nav *nav, struct wend_point from, struct wend_point to)
{
    const struct wend_nav_path *path = wend_nav_find_route(nav, from, to, WEND_NO_RADIUS, true);
    return path && path->status == WEND_STATUS_REACHED ? path->length : -1;
}

// Through the middle of FIELD's first piece.
static inline double across(struct wend_nav *nav)
{
    return shortest(nav, on_ground(5, 10), on_ground(15, 10));
}

#define ASSERT_METRES(found, expected) assert_float_equal(found, expected, 0.005)
