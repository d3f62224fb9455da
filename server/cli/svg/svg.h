// A plan drawn as SVG: X runs right and Z down, as seen from above.
//
// Everything is drawn in one of a few inks. The sheet adds a heading, rulers in metres, and a key
// to the inks that were used.
#pragma once

#include "shared/base/error.h"
#include "shared/geometry/geometry.h"

#include <stdio.h>

// In the order of the key.
enum ink {
    INK_GROUND,
    INK_UPPER_GROUND,
    INK_CHEAP_GROUND,
    INK_DEAR_GROUND,
    INK_ISLAND,
    INK_MARGIN,
    // The background.
    INK_VOID,
    INK_WALL,
    INK_STATIC,
    INK_DYNAMIC,
    INK_DYNAMIC_MARGIN,
    INK_PATROL,
    INK_LINK,
    INK_LINK_NODE,
    INK_SPAWN,
    INK_ZONE_BORDER,
    INK_ZONE,
    INK_COARSE_ROUTE,
    INK_PORTAL,
    INK_ROUTE,
    INK_CROSSING,
    INK_MERGED,
    INK_IMPASSABLE,
    INK_WALK,
    INK_OLD_PATH,
    INK_PATH,
    INK_THIN_PATH,
    INK_WAYPOINT,
    INK_START,
    INK_GOAL,
    INK_CONTACT,
    INK_COUNT,
};

struct svg {
    // What the sheet shows. Anything outside it is cut off.
    struct bounds view;
    double pixels_per_mm;
    FILE *body;
    char *body_text;
    size_t body_size;
    bool used[INK_COUNT];
    // The element that is being drawn. Nothing is written for one that stays empty.
    enum ink ink;
    bool started;
};

// Shows at least `content`. The struct must stay in place until svg_save.
void svg_init(struct svg *svg, struct bounds content);
// Writes the file and releases the sheet, whether or not it succeeds.
bool svg_save(struct svg *svg, const char *title, const char *caption, const char *path,
              struct error *error);

// One element is any number of lines and dots between these two. Areas fill by the non-zero rule.
void svg_begin(struct svg *svg, enum ink ink);
void svg_end(struct svg *svg);
// Ends an area in a shade of its own: from 0, the palest, to 100.
void svg_end_shaded(struct svg *svg, int percent);

void svg_move(struct svg *svg, struct point2 to);
void svg_line(struct svg *svg, struct point2 to);
void svg_close(struct svg *svg);
void svg_ring(struct svg *svg, const struct point2 *points, size_t count);
void svg_polyline(struct svg *svg, const point3_array *points);
void svg_dot(struct svg *svg, struct point2 at);
// An arrowhead in the middle of a segment.
void svg_arrow(struct svg *svg, struct point2 from, struct point2 to);

// On a thing if it fits, or else under it. Call it between elements. The text may be anything.
void svg_label(struct svg *svg, struct bounds thing, const char *text);
// Digits in the middle of a square, at a size that fits it.
void svg_number(struct svg *svg, struct point2 centre, int32_t side_mm, const char *digits);
