// What svg.c, svg_inks.c and svg_sheet.c share.
#pragma once

#include "cli/svg/svg.h"

// In pixels.
enum {
    PLAN_WIDTH = 840,
    PLAN_HEIGHT_LIMIT = 840,
};

enum mark {
    MARK_AREA,
    MARK_LINE,
    MARK_DOT,
};

struct ink_style {
    // The element's class, for those who restyle a picture.
    const char *name;
    // NULL to stay out of the key.
    const char *meaning;
    enum mark mark;
    const char *fill;
    const char *stroke;
    double width;
    const char *dashes;
    double dot_radius;
};

extern const struct ink_style INK_STYLES[INK_COUNT];

struct svg_pixel {
    double x;
    double y;
};

struct svg_pixel svg_pixel_of(const struct svg *svg, struct point2 point);

// Ends the attribute that is open, and adds the style's.
void svg_write_style(FILE *stream, const struct ink_style *style);
// Draws round the point that was last moved to.
void svg_write_circle(FILE *stream, double radius);
// The text may be anything.
void svg_write_text(FILE *stream, const char *text);
