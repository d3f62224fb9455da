// Draws a grid for the zone and wave planners.
#include "cli/svg/diagram.h"
#include "cli/svg/diagram_layers.h"
#include "nav/zones/zone.h"

enum {
    // Each shade stands for a doubling or halving of the cost, up to this many in each direction.
    SHADE_STEPS = 4,
    SHADE_BLOCKED = INT8_MAX,
    // Zones that would be drawn smaller than this many pixels are left out.
    SMALLEST_ZONE_PIXELS = 12,
};

// The shades of the cells in view. If cells are smaller than a pixel, it has every `step`th one.
struct grid_sample {
    const struct world_grid *grid;
    struct cell_rect rect;
    int32_t step;
    struct cell size;
    int8_t *shades;
};

static const struct world_grid *grid_of(const struct scene *scene)
{
    return &scene->world->ground.items[0].grid;
}

static struct point2 corner_of(const struct world_grid *grid, int64_t column, int64_t row)
{
    return (struct point2){grid->origin.x + (int32_t)min_i64(column, grid->columns) * grid->cell_mm,
                           grid->origin.z + (int32_t)min_i64(row, grid->rows) * grid->cell_mm};
}

static int8_t shade_of(int32_t cost)
{
    if (cost == 0) {
        return SHADE_BLOCKED;
    }
    double doublings = log2((double)cost / COST_PLAIN);
    return (int8_t)copysign(fmin(ceil(fabs(doublings)), SHADE_STEPS), doublings);
}

static struct grid_sample take_sample(const struct svg *svg, const struct scene *scene)
{
    const struct world_grid *grid = grid_of(scene);
    struct point2 min = point2_sub(svg->view.min, grid->origin);
    struct point2 max = point2_sub(svg->view.max, grid->origin);
    struct cell_rect rect = {{min.x / grid->cell_mm, min.z / grid->cell_mm},
                             {max.x / grid->cell_mm + 1, max.z / grid->cell_mm + 1}};
    struct grid_sample sample = {.grid = grid,
                                 .rect = cell_rect_clip(rect, grid->columns, grid->rows)};
    sample.step = (int32_t)fmax(1, 1 / (svg->pixels_per_mm * grid->cell_mm));
    if (!cell_rect_is_empty(sample.rect)) {
        struct cell span = cell_sub(sample.rect.end, sample.rect.min);
        sample.size =
            (struct cell){(span.column - 1) / sample.step + 1, (span.row - 1) / sample.step + 1};
    }
    sample.shades = memory_alloc((size_t)sample.size.column * (size_t)sample.size.row, 1);
    int8_t *shade = sample.shades;
    for (int32_t row = 0; row < sample.size.row; row++) {
        for (int32_t column = 0; column < sample.size.column; column++) {
            *shade++ =
                shade_of(nav_cell_cost(scene->nav, sample.rect.min.column + column * sample.step,
                                       sample.rect.min.row + row * sample.step));
        }
    }
    return sample;
}

static struct point2 sample_corner(const struct grid_sample *sample, int64_t column, int64_t row)
{
    return corner_of(sample->grid, sample->rect.min.column + column * sample->step,
                     sample->rect.min.row + row * sample->step);
}

static void draw_runs(struct svg *svg, const struct grid_sample *sample, int lowest, int highest)
{
    const int8_t *shades = sample->shades;
    for (int32_t row = 0; row < sample->size.row; row++, shades += sample->size.column) {
        for (int32_t column = 0; column < sample->size.column; column++) {
            int32_t first = column;
            while (column < sample->size.column && shades[column] >= lowest &&
                   shades[column] <= highest) {
                column++;
            }
            if (column > first) {
                svg_rect(svg, sample_corner(sample, first, row),
                         sample_corner(sample, column, row + 1));
            }
        }
    }
}

void diagram_draw_cells(struct svg *svg, const struct scene *scene)
{
    struct grid_sample sample = take_sample(svg, scene);
    svg_begin(svg, STYLE_GROUND);
    draw_runs(svg, &sample, -SHADE_STEPS, SHADE_STEPS);
    svg_end(svg);
    for (int shade = -SHADE_STEPS; shade <= SHADE_STEPS; shade++) {
        if (shade != 0) {
            svg_begin(svg, shade < 0 ? STYLE_CHEAP_GROUND : STYLE_COSTLY_GROUND);
            draw_runs(svg, &sample, shade, shade);
            svg_end_shaded(svg, abs(shade) * 100 / SHADE_STEPS);
        }
    }
    free(sample.shades);
}

static void draw_borders(struct svg *svg, const struct world_grid *grid, int64_t side)
{
    svg_begin(svg, STYLE_ZONE_BORDER);
    for (int64_t column = side; column < grid->columns; column += side) {
        svg_move(svg, corner_of(grid, column, 0));
        svg_line(svg, corner_of(grid, column, grid->rows));
    }
    for (int64_t row = side; row < grid->rows; row += side) {
        svg_move(svg, corner_of(grid, 0, row));
        svg_line(svg, corner_of(grid, grid->columns, row));
    }
    svg_end(svg);
}

void diagram_draw_zones(struct svg *svg, const struct scene *scene,
                        const struct nav_explanation *explanation)
{
    if (explanation->zones.count == 0) {
        return;
    }
    const struct world_grid *grid = grid_of(scene);
    int64_t side = ZONE_SIDE;
    while ((double)(side * grid->cell_mm) * svg->pixels_per_mm < SMALLEST_ZONE_PIXELS) {
        side <<= LEVEL_BITS;
    }
    draw_borders(svg, grid, side);
    svg_begin(svg, STYLE_ZONE);
    for (size_t i = 0; i < explanation->zones.count; i++) {
        struct bounds bounds = explanation->zones.items[i].bounds;
        svg_rect(svg, bounds.min, bounds.max);
    }
    svg_end(svg);
    svg_begin(svg, STYLE_COARSE_ROUTE);
    svg_polyline(svg, &explanation->coarse);
    svg_end(svg);
    svg_begin(svg, STYLE_PORTAL);
    for (size_t i = 1; i + 1 < explanation->coarse.count; i++) {
        svg_dot(svg, xz_of(explanation->coarse.items[i]));
    }
    svg_end(svg);
}

struct wave_text wave_text_of(struct nav_label label)
{
    struct wave_text shown;
    snprintf(shown.text, sizeof shown.text, "%.15g", round((double)label.number / 100) / 10);
    return shown;
}

void diagram_draw_wave(struct svg *svg, const struct nav_explanation *explanation)
{
    for (size_t i = 0; i < explanation->wave.count; i++) {
        struct nav_label label = explanation->wave.items[i];
        svg_number(svg, xz_of(label.at), explanation->cell_mm, wave_text_of(label).text);
    }
}
