// Writes a top-down map as SVG, with X to the right and Z downwards.
//
// Each element has one of a fixed set of styles. The page around the map has a title, rulers in
// metres, and a legend of the styles that were used.
#pragma once

#include "shared/base/error.h"
#include "shared/geometry/geometry.h"

#include <stdio.h>

// The legend lists the styles in this order.
enum svg_style {
    STYLE_GROUND,
    STYLE_UPPER_GROUND,
    STYLE_CHEAP_GROUND,
    STYLE_COSTLY_GROUND,
    STYLE_ISLAND,
    STYLE_LOWER_STOREY,
    STYLE_MARGIN,
    // The background.
    STYLE_VOID,
    STYLE_WALL,
    STYLE_STATIC,
    STYLE_DYNAMIC,
    STYLE_DYNAMIC_MARGIN,
    STYLE_LOCKED,
    STYLE_LAYERED,
    STYLE_SENSOR,
    STYLE_PATROL,
    STYLE_LINK,
    STYLE_AIRBORNE_LINK,
    STYLE_LOCKED_LINK,
    STYLE_LINK_NODE,
    STYLE_SPAWN,
    STYLE_NEAR_MISS,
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
    // The area that the map shows. Anything outside it is clipped.
    struct bounds view;
    double pixels_per_mm;
    FILE *body;
    char *body_text;
    size_t body_size;
    bool used[STYLE_COUNT];
    // The style of the open element, and whether it has any content. An empty one is not written.
    enum svg_style style;
    bool started;
};

// Begins a map that shows at least `content`. The struct must not move until svg_save.
void svg_init(struct svg *svg, struct bounds content);
// Writes the file, and frees the map whether or not that succeeds.
bool svg_save(struct svg *svg, const char *title, const char *caption, const char *path,
              struct error *error);

// The lines and dots between these two calls form one element. Areas fill by the non-zero rule.
void svg_begin(struct svg *svg, enum svg_style style);
void svg_end(struct svg *svg);
// Ends an area with a tint of its style's colour, from 0 (palest) to 100 (full).
void svg_end_shaded(struct svg *svg, int percent);

void svg_move(struct svg *svg, struct point2 to);
void svg_line(struct svg *svg, struct point2 to);
void svg_close(struct svg *svg);
void svg_ring(struct svg *svg, const struct point2 *points, size_t count);
void svg_rect(struct svg *svg, struct point2 min, struct point2 max);
void svg_polyline(struct svg *svg, const point3_array *points);
void svg_dot(struct svg *svg, struct point2 at);
// Draws an arrowhead in the middle of a segment.
void svg_arrow(struct svg *svg, struct point2 from, struct point2 to);

// Writes any text on an object if it fits, or else below it. Call it between elements.
void svg_label(struct svg *svg, struct bounds object, const char *text);
// Writes digits in the middle of a square, at a size that fits the square.
void svg_number(struct svg *svg, struct point2 centre, int32_t side_mm, const char *digits);
// Writes a number on a dot of the style STYLE_NEAR_MISS.
void svg_mark_number(struct svg *svg, struct point2 centre, size_t number);
