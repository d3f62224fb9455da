#include "cli/svg/svg.h"

#include "shared/base/text.h"

#include <assert.h>
#include <errno.h>
#include <string.h>

// These sizes are in pixels.
enum {
    MAP_WIDTH = 840,
    MAP_HEIGHT_LIMIT = 840,
    MAP_LEFT = 56,
    MAP_TOP = 58,
    PAGE_WIDTH = MAP_LEFT + MAP_WIDTH + 24,
    TICK_SPACING = 60,
    LEGEND_COLUMNS = 5,
    LEGEND_ROW_HEIGHT = 22,
    ARROW_SIZE = 6,
    LETTER_WIDTH = 6,
    LABEL_HEIGHT = 14,
};

enum svg_shape {
    SHAPE_AREA,
    SHAPE_LINE,
    SHAPE_DOT,
};

struct svg_look {
    // The element's CSS class, so that users can restyle a diagram.
    const char *name;
    // NULL leaves the style out of the legend.
    const char *legend_text;
    enum svg_shape shape;
    const char *fill;
    const char *stroke;
    double width;
    const char *dashes;
    double dot_radius;
};

struct svg_pixel {
    double x;
    double y;
};

// The styles also differ in lightness or dashes, for colour-blind readers.
static const struct svg_look LOOKS[STYLE_COUNT] = {
    [STYLE_GROUND] = {"ground", "walkable", SHAPE_AREA, .fill = "#ffffff"},
    [STYLE_UPPER_GROUND] = {"upper", "higher ground", SHAPE_AREA, .fill = "#86c5e0"},
    [STYLE_CHEAP_GROUND] = {"cheap", "costs less than 1", SHAPE_AREA, .fill = "#f2c200"},
    [STYLE_COSTLY_GROUND] = {"dear", "costs more than 1", SHAPE_AREA, .fill = "#4d9a6a"},
    [STYLE_ISLAND] = {"island", "other island", SHAPE_AREA, .fill = "#fbe9a6"},
    [STYLE_LOWER_STOREY] = {"lower", "lower storey", SHAPE_AREA, .fill = "#c9d0d8"},
    [STYLE_MARGIN] = {"margin", "too near a wall", SHAPE_AREA, .fill = "#e4e8ed"},
    [STYLE_VOID] = {"void", "wall or no ground", SHAPE_AREA, .fill = "#b8c0ca"},
    [STYLE_WALL] = {"wall", NULL, SHAPE_LINE, NULL, "#6b7684", .width = 0.7},
    [STYLE_STATIC] = {"static", "static object", SHAPE_AREA, "#8590a0", "#4a5462", .width = 0.8},
    [STYLE_DYNAMIC] = {"dynamic", "dynamic object", SHAPE_AREA, "#f0b273", "#a55d12", .width = 0.8},
    [STYLE_DYNAMIC_MARGIN] = {"dynamic-margin", NULL, SHAPE_AREA, .fill = "#fbe6cf"},
    [STYLE_LOCKED] = {"locked", "locked object", SHAPE_AREA, "#e58fb1", "#8f1d4c", .width = 0.8},
    [STYLE_LAYERED] = {"layered", "in one layer", SHAPE_AREA, "#fbe6cf", "#a55d12", 0.8,
                       .dashes = "3 2"},
    [STYLE_SENSOR] = {"sensor", "sensor", SHAPE_AREA, NULL, "#0e8f9c", 1.2, .dashes = "5 3"},
    [STYLE_PATROL] = {"patrol", "patrol", SHAPE_LINE, NULL, "#a55d12", 1.2, .dashes = "2 4"},
    [STYLE_LINK] = {"edge", "authored edge", SHAPE_LINE, NULL, "#9b6fd0", .width = 4.5},
    [STYLE_AIRBORNE_LINK] = {"jump", "jump or drop", SHAPE_LINE, NULL, "#5b2ca0", .width = 1.2},
    [STYLE_LOCKED_LINK] = {"locked-edge", "locked edge", SHAPE_LINE, NULL, "#8f1d4c", .width = 4.5},
    [STYLE_LINK_NODE] = {"node", NULL, SHAPE_DOT, "#ffffff", "#9b6fd0", 2, .dot_radius = 4.5},
    [STYLE_SPAWN] = {"spawn", "spawn", SHAPE_DOT, "#22a06b", "#ffffff", 1.2, .dot_radius = 4.5},
    [STYLE_NEAR_MISS] = {"near-miss", "near miss", SHAPE_DOT, "#d92d20", "#ffffff", 1.2,
                         .dot_radius = 8},
    [STYLE_ZONE_BORDER] = {"zone-border", "zone border", SHAPE_LINE, NULL, "#cdb8e8", .width = 0.6},
    [STYLE_ZONE] = {"zone", "zone on the way", SHAPE_LINE, NULL, "#9b6fd0", .width = 1.3},
    [STYLE_COARSE_ROUTE] = {"coarse", "coarse route", SHAPE_LINE, NULL, "#c2367a", 1.8,
                            .dashes = "3 4"},
    [STYLE_PORTAL] = {"portal", "portal", SHAPE_DOT, "#c2367a", "#ffffff", 1, .dot_radius = 4},
    [STYLE_ROUTE] = {"route", "route", SHAPE_LINE, NULL, "#39424e", 1.4, .dashes = "7 5"},
    [STYLE_CROSSING] = {"crossing", "crossing", SHAPE_DOT, "#ffffff", "#1c2430", 1.6,
                        .dot_radius = 4},
    [STYLE_MERGED] = {"merged", "merged outline", SHAPE_LINE, NULL, "#c2700f", .width = 2},
    [STYLE_IMPASSABLE] = {"impassable", "impassable edge", SHAPE_LINE, NULL, "#d92d20", 3,
                          .dashes = "4 6"},
    [STYLE_WALK] = {"walk", "outline walk", SHAPE_LINE, NULL, "#7fd6c2", .width = 7},
    [STYLE_OLD_PATH] = {"before", "path before", SHAPE_LINE, NULL, "#39424e", 1.8, .dashes = "7 5"},
    [STYLE_PATH] = {"path", "path", SHAPE_LINE, NULL, "#1560d4", .width = 2.6},
    [STYLE_THIN_PATH] = {"path", "path", SHAPE_LINE, NULL, "#1560d4", .width = 0.8},
    [STYLE_WAYPOINT] = {"waypoint", NULL, SHAPE_DOT, "#1560d4", .dot_radius = 3},
    [STYLE_START] = {"start", "start", SHAPE_DOT, "#1560d4", "#ffffff", 1.5, .dot_radius = 6},
    [STYLE_GOAL] = {"goal", "goal", SHAPE_DOT, "#ffffff", "#1560d4", 3, .dot_radius = 5},
    [STYLE_CONTACT] = {"contact", "contact", SHAPE_DOT, "#d92d20", "#ffffff", 1.5, .dot_radius = 6},
};

// Closes the open attribute, and appends the attributes for the fill and stroke.
static void write_look(FILE *stream, const struct svg_look *look)
{
    fprintf(stream, "\" fill=\"%s\"", look->fill ? look->fill : "none");
    if (look->stroke) {
        fprintf(stream, " stroke=\"%s\" stroke-width=\"%g\"", look->stroke, look->width);
    }
    if (look->dashes) {
        fprintf(stream, " stroke-dasharray=\"%s\"", look->dashes);
    }
}

static double to_hundredths(double value)
{
    // Adding zero turns -0 into 0.
    return round(value * 100) / 100 + 0.0;
}

static struct svg_pixel pixel_of(const struct svg *svg, struct point2 point)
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
    svg->pixels_per_mm =
        fmin(MAP_WIDTH / (size.x + 2.0 * border_mm), MAP_HEIGHT_LIMIT / (size.z + 2.0 * border_mm));
    svg->used[STYLE_VOID] = true;
    svg->body = open_memstream(&svg->body_text, &svg->body_size);
    if (!svg->body) {
        abort();
    }
}

void svg_begin(struct svg *svg, enum svg_style style)
{
    svg->style = style;
    svg->started = false;
}

static void write_command(struct svg *svg, char command, struct svg_pixel to)
{
    if (!svg->started) {
        fprintf(svg->body, "<path class=\"%s\" d=\"", LOOKS[svg->style].name);
        svg->started = true;
        svg->used[svg->style] = true;
    }
    fprintf(svg->body, "%c%.10g %.10g", command, to.x, to.y);
}

void svg_end(struct svg *svg)
{
    if (svg->started) {
        write_look(svg->body, &LOOKS[svg->style]);
        fputs("/>\n", svg->body);
    }
}

void svg_end_shaded(struct svg *svg, int percent)
{
    if (!svg->started) {
        return;
    }
    assert(LOOKS[svg->style].fill && percent >= 0 && percent <= 100);
    // Blend the style's colour with white. The area is translucent, so lower floors show through.
    unsigned long full = strtoul(LOOKS[svg->style].fill + 1, NULL, 16);
    unsigned long strength = 25 + (unsigned long)percent * 3 / 4;
    fputs("\" fill=\"#", svg->body);
    for (int shift = 16; shift >= 0; shift -= 8) {
        fprintf(svg->body, "%02lx", 255 - (255 - (full >> shift & 255)) * strength / 100);
    }
    fputs("\" fill-opacity=\"0.8\"/>\n", svg->body);
}

void svg_move(struct svg *svg, struct point2 to)
{
    write_command(svg, 'M', pixel_of(svg, to));
}

void svg_line(struct svg *svg, struct point2 to)
{
    write_command(svg, 'L', pixel_of(svg, to));
}

void svg_close(struct svg *svg)
{
    fputc('Z', svg->body);
}

void svg_ring(struct svg *svg, const struct point2 *points, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        write_command(svg, i == 0 ? 'M' : 'L', pixel_of(svg, points[i]));
    }
    svg_close(svg);
}

void svg_rect(struct svg *svg, struct point2 min, struct point2 max)
{
    const struct point2 ring[] = {min, {min.x, max.z}, max, {max.x, min.z}};
    svg_ring(svg, ring, COUNT_OF(ring));
}

void svg_polyline(struct svg *svg, const point3_array *points)
{
    for (size_t i = 0; i < points->count; i++) {
        write_command(svg, i == 0 ? 'M' : 'L', pixel_of(svg, xz_of(points->items[i])));
    }
}

// Appends a circle around the current point.
static void write_circle(FILE *stream, double radius)
{
    fprintf(stream, "m%g 0a%g %g 0 1 0 %g 0a%g %g 0 1 0 %g 0Z", -radius, radius, radius, 2 * radius,
            radius, radius, -2 * radius);
}

void svg_dot(struct svg *svg, struct point2 at)
{
    svg_move(svg, at);
    write_circle(svg->body, LOOKS[svg->style].dot_radius);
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

// Escapes text for XML, which cannot hold control characters or invalid UTF-8 even as references.
static void write_text(FILE *stream, const char *text)
{
    bool is_utf8 = text_is_valid(text);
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

void svg_label(struct svg *svg, struct bounds object, const char *text)
{
    struct svg_pixel min = pixel_of(svg, object.min);
    struct svg_pixel max = pixel_of(svg, object.max);
    bool fits = max.x - min.x > (double)strlen(text) * LETTER_WIDTH && max.y - min.y > LABEL_HEIGHT;
    fprintf(svg->body, "<text x=\"%.1f\" y=\"%.1f\" font-size=\"11\" text-anchor=\"middle\">",
            (min.x + max.x) / 2, fits ? (min.y + max.y) / 2 + 4 : max.y + LABEL_HEIGHT);
    write_text(svg->body, text);
    fputs("</text>\n", svg->body);
}

void svg_number(struct svg *svg, struct point2 centre, int32_t side_mm, const char *digits)
{
    struct svg_pixel at = pixel_of(svg, centre);
    double size =
        fmin(LABEL_HEIGHT, side_mm * svg->pixels_per_mm * 1.5 / fmax(3, (double)strlen(digits)));
    fprintf(svg->body,
            "<text class=\"number\" x=\"%.1f\" y=\"%.1f\" font-size=\"%.1f\" "
            "text-anchor=\"middle\" stroke=\"#ffffff\" stroke-width=\"%.1f\" "
            "paint-order=\"stroke\">%s</text>\n",
            at.x, at.y + size / 3, size, size / 4, digits);
}

void svg_mark_number(struct svg *svg, struct point2 centre, size_t number)
{
    struct svg_pixel at = pixel_of(svg, centre);
    fprintf(svg->body,
            "<text x=\"%.1f\" y=\"%.1f\" font-size=\"10\" font-weight=\"bold\" "
            "text-anchor=\"middle\" fill=\"#ffffff\">%zu</text>\n",
            at.x, at.y + 3.5, number);
}

// Returns the smallest step of 1, 2, 5, 10, 20... mm that leaves room for the ruler's numbers.
static int64_t tick_step_mm(const struct svg *svg)
{
    static const int64_t multiples[] = {1, 2, 5};
    for (int64_t power = 1;; power *= 10) {
        for (size_t i = 0; i < COUNT_OF(multiples); i++) {
            if ((double)(power * multiples[i]) * svg->pixels_per_mm >= TICK_SPACING) {
                return power * multiples[i];
            }
        }
    }
}

static void write_ruler(FILE *stream, const struct svg *svg, bool along_x)
{
    const char *axis = along_x ? "x " : "z ";
    int64_t step_mm = tick_step_mm(svg);
    int64_t min_mm = along_x ? svg->view.min.x : svg->view.min.z;
    int64_t max_mm = along_x ? svg->view.max.x : svg->view.max.z;
    int64_t first_mm = min_mm / step_mm * step_mm;
    first_mm += first_mm < min_mm ? step_mm : 0;
    fprintf(stream, "<g font-size=\"11\" fill=\"#5b6572\" text-anchor=\"%s\">\n",
            along_x ? "middle" : "end");
    for (int64_t mm = first_mm; mm <= max_mm; mm += step_mm) {
        double offset = (double)(mm - min_mm) * svg->pixels_per_mm;
        double x = MAP_LEFT + (along_x ? offset : 0);
        double y = MAP_TOP + (along_x ? 0 : offset);
        fprintf(stream, "<path d=\"M%.1f %.1f%c-4\" stroke=\"#5b6572\"/>", x, y,
                along_x ? 'v' : 'h');
        fprintf(stream, "<text x=\"%.1f\" y=\"%.1f\">%s%.10g</text>\n", along_x ? x : x - 7,
                along_x ? y - 8 : y + 4, mm == first_mm ? axis : "", (double)mm / 1000);
    }
    fputs("</g>\n", stream);
}

static void write_legend_entry(FILE *stream, struct svg_look look, int x, int y)
{
    fputs("<path d=\"", stream);
    if (look.shape == SHAPE_AREA) {
        fprintf(stream, "M%d %dh22v12h-22Z", x, y - 6);
        look.stroke = look.stroke ? look.stroke : LOOKS[STYLE_WALL].stroke;
        look.width = LOOKS[STYLE_WALL].width;
    } else if (look.shape == SHAPE_LINE) {
        fprintf(stream, "M%d %dh20", x + 1, y);
    } else {
        fprintf(stream, "M%d %d", x + 11, y);
        write_circle(stream, look.dot_radius);
    }
    write_look(stream, &look);
    fprintf(stream, "/><text x=\"%d\" y=\"%d\">%s</text>\n", x + 30, y + 4, look.legend_text);
}

// Returns the y coordinate of the legend's end. If `stream` is NULL, it only measures.
static int write_legend(FILE *stream, const struct svg *svg, int top)
{
    int count = 0;
    for (size_t i = 0; i < STYLE_COUNT; i++) {
        if (!svg->used[i] || !LOOKS[i].legend_text) {
            continue;
        }
        if (stream) {
            write_legend_entry(stream, LOOKS[i],
                               MAP_LEFT + count % LEGEND_COLUMNS * (MAP_WIDTH / LEGEND_COLUMNS),
                               top + (count / LEGEND_COLUMNS + 1) * LEGEND_ROW_HEIGHT);
        }
        count++;
    }
    return top + ((count + LEGEND_COLUMNS - 1) / LEGEND_COLUMNS + 1) * LEGEND_ROW_HEIGHT;
}

static void write_page(FILE *stream, const struct svg *svg, const char *title, const char *caption)
{
    struct svg_pixel size = pixel_of(svg, svg->view.max);
    int map_bottom = MAP_TOP + (int)size.y;
    int height = write_legend(NULL, svg, map_bottom);
    fprintf(stream,
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" "
            "viewBox=\"0 0 %d %d\" font-family=\"sans-serif\" font-size=\"12\" fill=\"#1c2430\" "
            "stroke-linejoin=\"round\" stroke-linecap=\"round\">\n"
            "<rect width=\"100%%\" height=\"100%%\" fill=\"#ffffff\"/>\n"
            "<text x=\"%d\" y=\"24\" font-size=\"15\"><tspan font-weight=\"bold\">",
            PAGE_WIDTH, height, PAGE_WIDTH, height, MAP_LEFT);
    write_text(stream, title);
    fputs("</tspan>: ", stream);
    write_text(stream, caption);
    fprintf(stream,
            "</text>\n<svg x=\"%d\" y=\"%d\" width=\"%g\" height=\"%g\">\n"
            "<rect width=\"%g\" height=\"%g\" fill=\"%s\"/>\n",
            MAP_LEFT, MAP_TOP, size.x, size.y, size.x, size.y, LOOKS[STYLE_VOID].fill);
    fwrite(svg->body_text, 1, svg->body_size, stream);
    fputs("</svg>\n", stream);
    write_ruler(stream, svg, true);
    write_ruler(stream, svg, false);
    write_legend(stream, svg, map_bottom);
    fputs("</svg>\n", stream);
}

bool svg_save(struct svg *svg, const char *title, const char *caption, const char *path,
              struct error *error)
{
    FILE *stream = fclose(svg->body) == 0 ? fopen(path, "w") : NULL;
    bool saved = stream != NULL;
    if (stream) {
        write_page(stream, svg, title, caption);
        saved = !ferror(stream);
        saved = fclose(stream) == 0 && saved;
    }
    if (!saved) {
        error_set(error, "%s: cannot write: %s", path, strerror(errno));
    }
    free(svg->body_text);
    return saved;
}
