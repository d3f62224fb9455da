// The sheet round a plan: its heading, its rulers and its key.
#include "cli/svg/parts.h"

#include <errno.h>
#include <string.h>

// In pixels.
enum {
    PLAN_LEFT = 56,
    PLAN_TOP = 58,
    SHEET_WIDTH = PLAN_LEFT + PLAN_WIDTH + 24,
    TICK_SPACING = 60,
    KEY_COLUMNS = 5,
    KEY_ROW_HEIGHT = 22,
};

// The smallest of 1, 2, 5, 10, 20... millimetres that leaves room for the numbers.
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
        double x = PLAN_LEFT + (along_x ? offset : 0);
        double y = PLAN_TOP + (along_x ? 0 : offset);
        fprintf(stream, "<path d=\"M%.1f %.1f%c-4\" stroke=\"#5b6572\"/>", x, y,
                along_x ? 'v' : 'h');
        fprintf(stream, "<text x=\"%.1f\" y=\"%.1f\">%s%.10g</text>\n", along_x ? x : x - 7,
                along_x ? y - 8 : y + 4, mm == first_mm ? axis : "", (double)mm / 1000);
    }
    fputs("</g>\n", stream);
}

static void write_key_entry(FILE *stream, struct ink_style style, int x, int y)
{
    fputs("<path d=\"", stream);
    if (style.mark == MARK_AREA) {
        fprintf(stream, "M%d %dh22v12h-22Z", x, y - 6);
        style.stroke = style.stroke ? style.stroke : INK_STYLES[INK_WALL].stroke;
        style.width = INK_STYLES[INK_WALL].width;
    } else if (style.mark == MARK_LINE) {
        fprintf(stream, "M%d %dh20", x + 1, y);
    } else {
        fprintf(stream, "M%d %d", x + 11, y);
        svg_write_circle(stream, style.dot_radius);
    }
    svg_write_style(stream, &style);
    fprintf(stream, "/><text x=\"%d\" y=\"%d\">%s</text>\n", x + 30, y + 4, style.meaning);
}

// Returns where the key ends. With no stream it only measures.
static int write_key(FILE *stream, const struct svg *svg, int top)
{
    int count = 0;
    for (size_t i = 0; i < INK_COUNT; i++) {
        if (!svg->used[i] || !INK_STYLES[i].meaning) {
            continue;
        }
        if (stream) {
            write_key_entry(stream, INK_STYLES[i],
                            PLAN_LEFT + count % KEY_COLUMNS * (PLAN_WIDTH / KEY_COLUMNS),
                            top + (count / KEY_COLUMNS + 1) * KEY_ROW_HEIGHT);
        }
        count++;
    }
    return top + ((count + KEY_COLUMNS - 1) / KEY_COLUMNS + 1) * KEY_ROW_HEIGHT;
}

static void write_sheet(FILE *stream, const struct svg *svg, const char *title, const char *caption)
{
    struct svg_pixel size = svg_pixel_of(svg, svg->view.max);
    int plan_bottom = PLAN_TOP + (int)size.y;
    int height = write_key(NULL, svg, plan_bottom);
    fprintf(stream,
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" "
            "viewBox=\"0 0 %d %d\" font-family=\"sans-serif\" font-size=\"12\" fill=\"#1c2430\" "
            "stroke-linejoin=\"round\" stroke-linecap=\"round\">\n"
            "<rect width=\"100%%\" height=\"100%%\" fill=\"#ffffff\"/>\n"
            "<text x=\"%d\" y=\"24\" font-size=\"15\"><tspan font-weight=\"bold\">",
            SHEET_WIDTH, height, SHEET_WIDTH, height, PLAN_LEFT);
    svg_write_text(stream, title);
    fputs("</tspan>: ", stream);
    svg_write_text(stream, caption);
    fprintf(stream,
            "</text>\n<svg x=\"%d\" y=\"%d\" width=\"%g\" height=\"%g\">\n"
            "<rect width=\"%g\" height=\"%g\" fill=\"%s\"/>\n",
            PLAN_LEFT, PLAN_TOP, size.x, size.y, size.x, size.y, INK_STYLES[INK_VOID].fill);
    fwrite(svg->body_text, 1, svg->body_size, stream);
    fputs("</svg>\n", stream);
    write_ruler(stream, svg, true);
    write_ruler(stream, svg, false);
    write_key(stream, svg, plan_bottom);
    fputs("</svg>\n", stream);
}

bool svg_save(struct svg *svg, const char *title, const char *caption, const char *path,
              struct error *error)
{
    FILE *stream = fclose(svg->body) == 0 ? fopen(path, "w") : NULL;
    bool saved = stream != NULL;
    if (stream) {
        write_sheet(stream, svg, title, caption);
        saved = !ferror(stream);
        saved = fclose(stream) == 0 && saved;
    }
    if (!saved) {
        error_set(error, "%s: cannot write: %s", path, strerror(errno));
    }
    free(svg->body_text);
    return saved;
}
