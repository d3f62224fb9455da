#include "cli/svg/svg.h"

#include "cli/svg/parts.h"

#include <jansson.h>
#include <string.h>

// In pixels.
enum {
    ARROW_SIZE = 6,
    LETTER_WIDTH = 6,
    LABEL_HEIGHT = 14,
};

static double to_hundredths(double value)
{
    // Adding zero turns -0 into 0.
    return round(value * 100) / 100 + 0.0;
}

struct svg_pixel svg_pixel_of(const struct svg *svg, struct point2 point)
{
    return (struct svg_pixel){
        to_hundredths(((double)point.x - svg->view.min.x) * svg->pixels_per_mm),
        to_hundredths(((double)point.z - svg->view.min.z) * svg->pixels_per_mm),
    };
}

void svg_init(struct svg *svg, struct bounds content)
{
    struct point2 size = point2_sub(content.max, content.min);
    int32_t border_mm = (int32_t)(max_i64(size.x, size.z) / 40 + 1);
    *svg = (struct svg){.view = bounds_grown(content, border_mm)};
    svg->pixels_per_mm = fmin(PLAN_WIDTH / (size.x + 2.0 * border_mm),
                              PLAN_HEIGHT_LIMIT / (size.z + 2.0 * border_mm));
    svg->used[INK_VOID] = true;
    svg->body = open_memstream(&svg->body_text, &svg->body_size);
    if (!svg->body) {
        abort();
    }
}

void svg_begin(struct svg *svg, enum ink ink)
{
    svg->ink = ink;
    svg->started = false;
}

static void step(struct svg *svg, char verb, struct svg_pixel to)
{
    if (!svg->started) {
        fprintf(svg->body, "<path class=\"%s\" d=\"", INK_STYLES[svg->ink].name);
        svg->started = true;
        svg->used[svg->ink] = true;
    }
    fprintf(svg->body, "%c%.10g %.10g", verb, to.x, to.y);
}

void svg_end(struct svg *svg)
{
    if (svg->started) {
        svg_write_style(svg->body, &INK_STYLES[svg->ink]);
        fputs("/>\n", svg->body);
    }
}

void svg_end_shaded(struct svg *svg, int percent)
{
    if (!svg->started) {
        return;
    }
    // From a tint of the ink's colour to the colour itself. Lower floors show through.
    unsigned long full = strtoul(INK_STYLES[svg->ink].fill + 1, NULL, 16);
    unsigned long strength = 25 + (unsigned long)percent * 3 / 4;
    fputs("\" fill=\"#", svg->body);
    for (int shift = 16; shift >= 0; shift -= 8) {
        fprintf(svg->body, "%02lx", 255 - (255 - (full >> shift & 255)) * strength / 100);
    }
    fputs("\" fill-opacity=\"0.8\"/>\n", svg->body);
}

void svg_move(struct svg *svg, struct point2 to)
{
    step(svg, 'M', svg_pixel_of(svg, to));
}

void svg_line(struct svg *svg, struct point2 to)
{
    step(svg, 'L', svg_pixel_of(svg, to));
}

void svg_close(struct svg *svg)
{
    fputc('Z', svg->body);
}

void svg_ring(struct svg *svg, const struct point2 *points, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        step(svg, i == 0 ? 'M' : 'L', svg_pixel_of(svg, points[i]));
    }
    svg_close(svg);
}

void svg_polyline(struct svg *svg, const point3_array *points)
{
    for (size_t i = 0; i < points->count; i++) {
        step(svg, i == 0 ? 'M' : 'L', svg_pixel_of(svg, plan_of(points->items[i])));
    }
}

void svg_write_circle(FILE *stream, double radius)
{
    fprintf(stream, "m%g 0a%g %g 0 1 0 %g 0a%g %g 0 1 0 %g 0Z", -radius, radius, radius, 2 * radius,
            radius, radius, -2 * radius);
}

void svg_dot(struct svg *svg, struct point2 at)
{
    svg_move(svg, at);
    svg_write_circle(svg->body, INK_STYLES[svg->ink].dot_radius);
}

void svg_arrow(struct svg *svg, struct point2 from, struct point2 to)
{
    double length = sqrt((double)distance_squared(from, to));
    if (length == 0) {
        return;
    }
    double x = (to.x - from.x) / length * ARROW_SIZE;
    double y = (to.z - from.z) / length * ARROW_SIZE;
    svg_move(svg, point2_between(from, to, 1, 2));
    fprintf(svg->body, "m%.1f %.1fl%.1f %.1fl%.1f %.1f", -x - y, x - y, x + y, y - x, y - x,
            -x - y);
}

// XML can hold no control character and no stray byte, even as a reference.
void svg_write_text(FILE *stream, const char *text)
{
    json_t *as_json = json_string(text);
    bool is_utf8 = as_json != NULL;
    json_decref(as_json);
    for (const unsigned char *at = (const unsigned char *)text; *at; at++) {
        bool is_noncharacter = is_utf8 && at[0] == 0xEF && at[1] == 0xBF && at[2] >= 0xBE;
        if (*at < ' ' || (*at >= 0x80 && !is_utf8) || is_noncharacter) {
            fputs("&#xFFFD;", stream);
            at += is_noncharacter ? 2 : 0;
        } else if (strchr("<>&\"'", *at)) {
            fprintf(stream, "&#%d;", *at);
        } else {
            fputc(*at, stream);
        }
    }
}

void svg_label(struct svg *svg, struct bounds thing, const char *text)
{
    struct svg_pixel min = svg_pixel_of(svg, thing.min);
    struct svg_pixel max = svg_pixel_of(svg, thing.max);
    bool fits = max.x - min.x > (double)strlen(text) * LETTER_WIDTH && max.y - min.y > LABEL_HEIGHT;
    fprintf(svg->body, "<text x=\"%.1f\" y=\"%.1f\" font-size=\"11\" text-anchor=\"middle\">",
            (min.x + max.x) / 2, fits ? (min.y + max.y) / 2 + 4 : max.y + LABEL_HEIGHT);
    svg_write_text(svg->body, text);
    fputs("</text>\n", svg->body);
}

void svg_number(struct svg *svg, struct point2 centre, int32_t side_mm, const char *digits)
{
    struct svg_pixel at = svg_pixel_of(svg, centre);
    double size =
        fmin(LABEL_HEIGHT, side_mm * svg->pixels_per_mm * 1.5 / fmax(3, (double)strlen(digits)));
    fprintf(svg->body,
            "<text class=\"number\" x=\"%.1f\" y=\"%.1f\" font-size=\"%.1f\" "
            "text-anchor=\"middle\" stroke=\"#ffffff\" stroke-width=\"%.1f\" "
            "paint-order=\"stroke\">%s</text>\n",
            at.x, at.y + size / 3, size, size / 4, digits);
}
