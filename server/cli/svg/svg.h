// A plan drawn as SVG: X runs right and Z down, as seen from above.
//
// Everything is drawn in one of a few inks. The sheet adds a heading, rulers in metres, and a key
// to the inks that were used.
#pragma once

#include "shared/base/error.h"
#include "shared/geometry/geometry.h"

#include <stdio.h>

// In the order of the key.
enum svg_style {
    STYLE_GROUND,
    STYLE_UPPER_GROUND,
    STYLE_CHEAP_GROUND,
    STYLE_COSTLY_GROUND,
    STYLE_ISLAND,
    STYLE_MARGIN,
    // The background.
    STYLE_VOID,
    STYLE_WALL,
    STYLE_STATIC,
    STYLE_DYNAMIC,
    STYLE_DYNAMIC_MARGIN,
    STYLE_PATROL,
    STYLE_LINK,
    STYLE_LINK_NODE,
    STYLE_SPAWN,
    STYLE_ZONE_BORDER,
    STYLE_ZONE,
    STYLE_COARSE_ROUTE,
    STYLE_PORTAL,
    STYLE_ROUTE,
    STYLE_CROSSING,
    STYLE_MERGED,
    STYLE_IMPASSABLE,
    STYLE_WALK,
    STYLE_OLD_PATH,
    STYLE_PATH,
    STYLE_THIN_PATH,
    STYLE_WAYPOINT,
    STYLE_START,
    STYLE_GOAL,
    STYLE_CONTACT,
    STYLE_COUNT,
};

struct svg {
    // What the sheet shows. Anything outside it is cut off.
    struct bounds view;
    double pixels_per_mm;
    FILE *body;
    char *body_text;
    size_t body_size;
    bool used[STYLE_COUNT];
    // The element that is being drawn. Nothing is written for one that stays empty.
    enum svg_style style;
    bool started;
};

// Shows at least `content`. The struct must stay in place until svg_save.
void svg_init(struct svg *svg, struct bounds content);
// Writes the file and releases the sheet, whether or not it succeeds.
bool svg_save(struct svg *svg, const char *title, const char *caption, const char *path,
              struct error *error);

// One element is any number of lines and dots between these two. Areas fill by the non-zero rule.
void svg_begin(struct svg *svg, enum svg_style style);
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
void svg_label(struct svg *svg, struct bounds object, const char *text);
// Digits in the middle of a square, at a size that fits it.
void svg_number(struct svg *svg, struct point2 centre, int32_t side_mm, const char *digits);
