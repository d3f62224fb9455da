#include "load/tiled/layout.h"

#include "shared/cli/suggest.h"

enum {
    TILE_PIXEL_LIMIT = 1 << 16,
    LEAST_HEXAGON_CELLS = 2,
    MOST_HEXAGON_CELLS = 8,
    FARTHEST_CELL = 1 << 29,
};

// The rows of regular hexagons lie this share of their width apart.
static const double HEXAGON_ROW_SHARE = 0.8660254037844386;

struct tiled_transform isometric_projection(struct tiled_point tile)
{
    double across = tile.x / tile.y / 2;
    return (struct tiled_transform){across, -across, 0.5, 0.5, {0, 0}};
}

bool layout_is_staggered(const struct tiled_layout *layout, int32_t index)
{
    return (index % 2 != 0) != layout->staggers_even;
}

// An absent key takes the first choice.
static bool read_choice(const json_t *map, const char *key, const char *const *choices, int *index,
                        struct error *error)
{
    const char *text = node_text(map, key);
    return text[0] == '\0' || suggest_find(key, text, choices, index, error);
}

// Tiled halves in whole pixels, so a tile of odd size loses one.
static bool read_stagger(const json_t *map, struct tiled_layout *layout, struct error *error)
{
    int axis = 0;
    int index = 0;
    int64_t side = 0;
    if (!read_choice(map, "staggeraxis", WORDS("y", "x"), &axis, error) ||
        !read_choice(map, "staggerindex", WORDS("odd", "even"), &index, error) ||
        (layout->orientation == ORIENTATION_HEXAGONAL &&
         !node_integer(map, "hexsidelength", 0,
                       (int64_t)(axis == 1 ? layout->tile.x : layout->tile.y), &side, error))) {
        return false;
    }
    layout->staggers_columns = axis == 1;
    layout->staggers_even = index == 1;
    struct tiled_point sides = {axis == 1 ? (double)side : 0, axis == 1 ? 0 : (double)side};
    struct tiled_point tip = {floor((layout->tile.x - sides.x) / 2),
                              floor((layout->tile.y - sides.y) / 2)};
    layout->step = (struct tiled_point){tip.x + sides.x, tip.y + sides.y};
    layout->tile = (struct tiled_point){layout->step.x + tip.x, layout->step.y + tip.y};
    return (layout->step.x > 0 && layout->step.y > 0) ||
           error_set(error, "a staggered tile must be at least 2 pixels wide and high");
}

// `top` is the top corner of tile 0, 0 in screen pixels.
static void lay_diamonds(struct tiled_layout *layout, struct tiled_point top)
{
    double across = layout->tile.y / layout->tile.x;
    layout->cell = (struct tiled_point){layout->tile.y, layout->tile.y};
    layout->screen_to_plan = transform_then(
        transform_shift(-top.x, -top.y), (struct tiled_transform){across, 1, -across, 1, {0, 0}});
}

// Returns how many cells apart hexagons must lie for every side to be a cell long, as a square's
// is. A character that passes between squares then passes between hexagons.
static int32_t cells_between_hexagons(const struct tiled_layout *layout)
{
    double step = layout->staggers_columns ? layout->step.x : layout->step.y;
    double side = 2 * step - (layout->staggers_columns ? layout->tile.x : layout->tile.y);
    double cells = side > 0 ? ceil(step / (side * HEXAGON_ROW_SHARE)) : 0;
    return (int32_t)fmax(LEAST_HEXAGON_CELLS, fmin(MOST_HEXAGON_CELLS, cells));
}

// The rows lie whole millimetres apart, so that the maps of one world meet exactly.
static void lay_hexagons(struct tiled_layout *layout, int32_t cell_mm, int32_t cells_apart)
{
    double rows_in_cell = cell_mm / round(cell_mm * HEXAGON_ROW_SHARE) / cells_apart;
    double halves_in_cell = 2.0 / cells_apart;
    layout->cells_apart = cells_apart;
    layout->cell.x = layout->step.x * (layout->staggers_columns ? rows_in_cell : halves_in_cell);
    layout->cell.y = layout->step.y * (layout->staggers_columns ? halves_in_cell : rows_in_cell);
}

bool layout_read(const json_t *map, int32_t cell_mm, bool is_cell_given,
                 struct tiled_layout *layout, struct error *error)
{
    int orientation = 0;
    int64_t width = 0;
    int64_t height = 0;
    int64_t rows = 0;
    if (!read_choice(map, "orientation", WORDS("orthogonal", "isometric", "staggered", "hexagonal"),
                     &orientation, error) ||
        !node_integer(map, "tilewidth", 1, TILE_PIXEL_LIMIT, &width, error) ||
        !node_integer(map, "tileheight", 1, TILE_PIXEL_LIMIT, &height, error) ||
        !node_integer(map, "height", 0, INT32_MAX, &rows, error)) {
        return false;
    }
    if (width * height == 0) {
        return error_set(error, "the map needs a tilewidth and a tileheight");
    }
    *layout = (struct tiled_layout){
        .orientation = (enum tiled_orientation)orientation,
        .tile = {(double)width, (double)height},
        .cell = {(double)width, (double)height},
        .cells_apart = 1,
        .object_to_screen = transform_scale(1, 1),
        .screen_to_plan = transform_scale(1, 1),
    };
    if (orientation == ORIENTATION_ISOMETRIC) {
        layout->object_to_screen = isometric_projection(layout->tile);
        layout->picture_origin.x = (double)rows * layout->tile.x / 2;
        lay_diamonds(layout, (struct tiled_point){0, 0});
    } else if (orientation != ORIENTATION_ORTHOGONAL && !read_stagger(map, layout, error)) {
        return false;
    } else if (orientation == ORIENTATION_STAGGERED) {
        layout->picture_origin = layout_tile_corner(layout, (struct point2){0, 0});
        layout->picture_origin.x += layout->step.x;
        lay_diamonds(layout, layout->picture_origin);
    } else if (orientation == ORIENTATION_HEXAGONAL) {
        lay_hexagons(layout, cell_mm, is_cell_given ? 1 : cells_between_hexagons(layout));
    }
    return true;
}

bool layouts_agree(const struct tiled_layout *a, const struct tiled_layout *b)
{
    return a->cell.x == b->cell.x && a->cell.y == b->cell.y &&
           a->screen_to_plan.xx == b->screen_to_plan.xx &&
           a->screen_to_plan.xy == b->screen_to_plan.xy;
}

struct tiled_point layout_tile_corner(const struct tiled_layout *layout, struct point2 tile)
{
    double column = tile.x;
    double row = tile.z;
    if (layout->orientation == ORIENTATION_ORTHOGONAL) {
        return (struct tiled_point){column * layout->tile.x, row * layout->tile.y};
    }
    if (layout->orientation == ORIENTATION_ISOMETRIC) {
        return (struct tiled_point){(column - row - 1) * layout->tile.x / 2,
                                    (column + row) * layout->tile.y / 2};
    }
    if (layout->staggers_columns) {
        row = 2 * row + layout_is_staggered(layout, tile.x);
    } else {
        column = 2 * column + layout_is_staggered(layout, tile.z);
    }
    return (struct tiled_point){column * layout->step.x, row * layout->step.y};
}

void layout_add_outline(const struct tiled_layout *layout, tiled_shape_array *shapes)
{
    struct tiled_point size = layout->tile;
    if (layout->orientation == ORIENTATION_ORTHOGONAL) {
        tiled_shapes_add_box(shapes, size);
        return;
    }
    struct tiled_point tip = {size.x / 2, size.y / 2};
    if (layout->orientation == ORIENTATION_HEXAGONAL) {
        tip = (struct tiled_point){size.x - layout->step.x, size.y - layout->step.y};
    }
    // This is an octagon, of which two or four sides have no length.
    const struct tiled_point corners[] = {{0, tip.y},
                                          {0, size.y - tip.y},
                                          {tip.x, size.y},
                                          {size.x - tip.x, size.y},
                                          {size.x, size.y - tip.y},
                                          {size.x, tip.y},
                                          {size.x - tip.x, 0},
                                          {tip.x, 0}};
    struct tiled_shape shape = {.kind = TILED_AREA};
    for (size_t i = 0; i < COUNT_OF(corners); i++) {
        struct tiled_point next = corners[(i + 1) % COUNT_OF(corners)];
        if (corners[i].x != next.x || corners[i].y != next.y) {
            ARRAY_PUSH(shape.points, corners[i]);
        }
    }
    ARRAY_PUSH(*shapes, shape);
}

static struct tiled_point tile_centre(const struct tiled_layout *layout, struct point2 tile)
{
    struct tiled_point corner = layout_tile_corner(layout, tile);
    return transform_point(
        layout->screen_to_plan,
        (struct tiled_point){corner.x + layout->tile.x / 2, corner.y + layout->tile.y / 2});
}

struct point2 layout_cell_of(const struct tiled_layout *layout, struct point2 tile)
{
    return layout->orientation == ORIENTATION_STAGGERED
               ? layout_cell_at(layout, tile_centre(layout, tile))
               : tile;
}

// The outermost tile along a diagonal is at a corner, or beside it in the other stagger.
struct bounds layout_cells_of(const struct tiled_layout *layout, struct bounds tiles)
{
    const int32_t columns[] = {tiles.min.x, tiles.min.x + (tiles.min.x < tiles.max.x),
                               tiles.max.x - (tiles.min.x < tiles.max.x), tiles.max.x};
    const int32_t rows[] = {tiles.min.z, tiles.min.z + (tiles.min.z < tiles.max.z),
                            tiles.max.z - (tiles.min.z < tiles.max.z), tiles.max.z};
    struct point2 cells[COUNT_OF(columns) * COUNT_OF(rows)];
    for (size_t i = 0; i < COUNT_OF(cells); i++) {
        struct point2 tile = {columns[i % COUNT_OF(columns)], rows[i / COUNT_OF(columns)]};
        cells[i] = layout_cell_of(layout, tile);
    }
    return bounds_of_points(cells, COUNT_OF(cells));
}

struct tiled_point layout_cell_centre(const struct tiled_layout *layout, struct point2 cell)
{
    if (layout->orientation == ORIENTATION_HEXAGONAL) {
        return tile_centre(layout, cell);
    }
    return (struct tiled_point){(cell.x + 0.5) * layout->cell.x, (cell.z + 0.5) * layout->cell.y};
}

static int32_t whole_steps(double pixels, double step)
{
    return (int32_t)fmax(-FARTHEST_CELL, fmin(FARTHEST_CELL, floor(pixels / step)));
}

// A hexagon is taken as a brick whose long sides halve its tips.
struct point2 layout_cell_at(const struct tiled_layout *layout, struct tiled_point pixel)
{
    if (layout->orientation != ORIENTATION_HEXAGONAL) {
        return (struct point2){whole_steps(pixel.x, layout->cell.x),
                               whole_steps(pixel.y, layout->cell.y)};
    }
    struct tiled_point step = layout->step;
    if (layout->staggers_columns) {
        int32_t column = whole_steps(pixel.x - (layout->tile.x - step.x) / 2, step.x);
        return (struct point2){
            column,
            whole_steps(pixel.y - layout_is_staggered(layout, column) * step.y, 2 * step.y)};
    }
    int32_t row = whole_steps(pixel.y - (layout->tile.y - step.y) / 2, step.y);
    return (struct point2){
        whole_steps(pixel.x - layout_is_staggered(layout, row) * step.x, 2 * step.x), row};
}
