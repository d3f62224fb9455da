#include "nav/obstacles/depth_scan.h"

#include "nav/sort.h"
#include "world/box_tree.h"

#include <string.h>

enum {
    SIDE_SECTORS = 64,
    ALL_SECTORS = SCAN_SIDE_COUNT * SIDE_SECTORS,
    // The first band is 2 to this power millimetres deep.
    FIRST_BAND_SHIFT = 12,
    FIRST_STAGE_BANDS = 3,
    LATER_STAGE_BANDS = 2,
    // The ground under a piece's outline is sampled no more closely than this.
    SAMPLE_SPACING_MM = 250,
};

// The sectors from `first` anticlockwise, which may wrap round.
struct sector_run {
    int first;
    int count;
};

// The part of one side that a gather serves: some sectors, at depths over `near_mm` and up to
// `far_mm`.
struct band {
    int side;
    uint64_t sectors;
    int64_t near_mm;
    int64_t far_mm;
};

static int64_t depth_of(struct point2 offset)
{
    return max_i64(abs(offset.x), abs(offset.z));
}

// Sectors are numbered anticlockwise, and side 0 faces +X. This has no branch, since none could be
// predicted.
static inline int sector_of(struct point2 offset)
{
    int32_t faces_z = abs(offset.z) > abs(offset.x);
    int32_t swap = -faces_z & (offset.x ^ -offset.z);
    int64_t ahead = offset.x ^ swap;
    int64_t aside = (int64_t)(-offset.z ^ swap) * (1 - 2 * faces_z);
    int side = faces_z + 2 * (ahead < 0);
    int64_t share = (ahead + aside) * (SIDE_SECTORS / 2) / (ahead + (ahead == 0));
    return (side * SIDE_SECTORS + (int)share) & (ALL_SECTORS - 1);
}

static struct sector_run run_of(const struct heading_range *headings)
{
    if (!headings) {
        return (struct sector_run){0, ALL_SECTORS};
    }
    int first = sector_of(headings->right);
    return (struct sector_run){first,
                               ((sector_of(headings->left) - first) & (ALL_SECTORS - 1)) + 1};
}

// Returns the bits below `count`, which may be any number.
static uint64_t low_bits(int count)
{
    uint64_t bits = (UINT64_C(1) << (count & (SIDE_SECTORS - 1))) - 1;
    return (bits | -(uint64_t)(count >= SIDE_SECTORS)) & -(uint64_t)(count > 0);
}

// Returns the part of a run that is on one side. The run is all the sectors, or at most three
// sides.
static inline uint64_t sectors_on(struct sector_run run, int side)
{
    int first =
        ((run.first - (side + 1) * SIDE_SECTORS) & (ALL_SECTORS - 1)) + SIDE_SECTORS - ALL_SECTORS;
    return run.count == ALL_SECTORS ? UINT64_MAX : low_bits(first + run.count) & ~low_bits(first);
}

static int64_t band_depth_mm(int band)
{
    return (int64_t)1 << (FIRST_BAND_SHIFT + band);
}

static int band_of(int64_t depth_mm)
{
    uint64_t bands = (uint64_t)max_i64(0, depth_mm - 1) >> FIRST_BAND_SHIFT;
    return bands == 0 ? 0 : 64 - __builtin_clzll(bands);
}

void depth_scan_reset(struct depth_scan *scan, const uint32_t *parts, bool is_thorough)
{
    scan->parts = parts;
    scan->is_thorough = is_thorough;
    scan->covered = BOUNDS_EMPTY;
    scan->heights.count = 0;
    piece_set_clear(&scan->measured);
}

void depth_scan_finish(struct depth_scan *scan)
{
    for (int side = 0; side < SCAN_SIDE_COUNT; side++) {
        ARRAY_FREE(scan->sides[side].shadows);
    }
    ARRAY_FREE(scan->tangents);
    ARRAY_FREE(scan->seen_through);
    piece_set_finish(&scan->measured);
    ARRAY_FREE(scan->heights);
    ARRAY_FREE(scan->pieces);
    ARRAY_FREE(scan->places);
}

void depth_scan_begin(struct depth_scan *scan, struct place origin)
{
    scan->origin = origin.at;
    scan->part = scan->parts[origin.cell];
    scan->far_mm = -1;
    scan->has_seen_through = false;
    for (int i = 0; i < SCAN_SIDE_COUNT; i++) {
        struct scan_side *side = &scan->sides[i];
        if (side->grounded[0] != 0) {
            memset(side->grounded, 0, sizeof side->grounded);
        }
        side->open = 0;
        side->shadows.count = 0;
    }
}

void depth_scan_want(struct depth_scan *scan, const struct heading_range *headings)
{
    struct sector_run run = run_of(headings);
    for (int side = 0; side < SCAN_SIDE_COUNT; side++) {
        scan->sides[side].open |= sectors_on(run, side);
    }
}

bool depth_scan_next_stage(struct depth_scan *scan)
{
    uint64_t open = 0;
    for (int side = 0; side < SCAN_SIDE_COUNT; side++) {
        scan->sides[side].was_open = scan->sides[side].open;
        open |= scan->sides[side].open;
    }
    scan->near_mm = scan->far_mm;
    scan->far_mm =
        scan->far_mm < 0 ? band_depth_mm(FIRST_STAGE_BANDS - 1) : scan->far_mm << LATER_STAGE_BANDS;
    scan->tangents.count = 0;
    scan->seen_through.count = 0;
    return open != 0;
}

bool depth_scan_looks_past(const struct depth_scan *scan, const struct heading_range *headings,
                           struct point2 a, struct point2 b)
{
    struct box_line line = box_line_of(a, point2_sub(b, a));
    if (!box_meets(bounds_of(a, b), &line, bounds_within(xz_of(scan->origin), scan->far_mm))) {
        return false;
    }
    struct sector_run run = run_of(headings);
    uint64_t sectors = 0;
    for (int side = 0; side < SCAN_SIDE_COUNT; side++) {
        sectors |= sectors_on(run, side) & scan->sides[side].open;
    }
    return sectors != 0;
}

void depth_scan_add_ground(struct depth_scan *scan, const struct heading_range *headings,
                           int64_t depth_mm)
{
    struct sector_run run = run_of(headings);
    int band = band_of(depth_mm);
    for (int i = 0; i < SCAN_SIDE_COUNT; i++) {
        struct scan_side *side = &scan->sides[i];
        uint64_t sectors = side->open == 0 ? 0 : sectors_on(run, i) & side->open;
        // A sector that has a band has all the nearer ones.
        for (int j = band; j >= 0 && (sectors & ~side->grounded[j]) != 0; j--) {
            side->grounded[j] |= sectors;
        }
    }
}

// Narrows the heights to those that are nearer to a floor that the piece reaches at this point than
// to one that it misses. A thorough scan lets it miss none. Returns how far the floor could rise or
// fall and still be reached, or 0 if the point does not have exactly one floor.
static int64_t measure_at(struct depth_scan *scan, struct world_view *view,
                          const struct obstacle_piece *piece, struct point2 point,
                          struct scan_heights *heights)
{
    scan->places.count = 0;
    view->terrain->locate(view->terrain, point, &scan->places);
    budget_spend(view->budget, 1);
    int floor_count = 0;
    int64_t margin_mm = -1;
    for (size_t i = 0; i < scan->places.count; i++) {
        if (scan->parts[scan->places.items[i].cell] != scan->part) {
            continue;
        }
        floor_count++;
        int32_t y = scan->places.items[i].at.y;
        int64_t halfway_y = ((int64_t)y + piece->base_y) / 2;
        if (view_reaches(view, piece, y, y)) {
            margin_mm = min_i64(piece->top_y - y, (int64_t)y + view->headroom_mm - piece->base_y);
        } else if (scan->is_thorough) {
            heights->low_y = INT64_MAX;
        } else if (y < piece->base_y) {
            heights->low_y = max_i64(heights->low_y, halfway_y);
        } else {
            heights->high_y = min_i64(heights->high_y, halfway_y);
        }
    }
    if (floor_count > 0 && margin_mm < 0) {
        heights->low_y = INT64_MAX;
    }
    return floor_count == 1 ? margin_mm : 0;
}

// A quick scan spaces its samples so that a slope of 45 degrees cannot leave the piece's reach
// between them.
static struct scan_heights measure(struct depth_scan *scan, struct world_view *view,
                                   const struct obstacle_piece *piece)
{
    struct scan_heights heights = {scan->part, INT64_MIN, INT64_MAX};
    int64_t along_mm = 0;
    for (uint32_t i = 0; i < piece->count; i++) {
        struct point2 from = piece->points[i];
        struct point2 to = piece_point(piece, i + 1);
        int64_t length_mm = fixed_sqrt(distance_squared(from, to));
        while (along_mm < length_mm && heights.low_y <= heights.high_y) {
            struct point2 point = point2_between(from, to, along_mm, length_mm);
            int64_t margin_mm = measure_at(scan, view, piece, point, &heights);
            along_mm += max_i64(SAMPLE_SPACING_MM, scan->is_thorough ? 0 : 2 * margin_mm);
        }
        along_mm = scan->is_thorough ? 0 : along_mm - length_mm;
    }
    return heights;
}

bool depth_scan_is_opaque(struct depth_scan *scan, struct world_view *view,
                          const struct obstacle_piece *piece)
{
    if (view->terrain->is_flat) {
        return view_reaches(view, piece, scan->origin.y, scan->origin.y);
    }
    struct piece_slot *slot = piece_set_find(&scan->measured, piece);
    if (!slot) {
        piece_set_add(&scan->measured, piece);
        slot = piece_set_find(&scan->measured, piece);
        slot->first = (uint32_t)scan->heights.count;
        ARRAY_PUSH(scan->heights, (struct scan_heights){.part = ~scan->part});
    }
    struct scan_heights *heights = &scan->heights.items[slot->first];
    if (heights->part != scan->part) {
        *heights = measure(scan, view, piece);
    }
    return heights->low_y <= scan->origin.y && scan->origin.y <= heights->high_y;
}

// Lists a tangent if it is in the band. Returns its sector.
static inline int add_tangent(struct depth_scan *scan, const struct band *band,
                              const struct obstacle_piece *piece, uint32_t index)
{
    struct point2 offset = point2_sub(piece->points[index], xz_of(scan->origin));
    int64_t depth_mm = depth_of(offset);
    int sector = sector_of(offset);
    uint64_t is_in_band = (uint64_t)((depth_mm > band->near_mm) & (depth_mm <= band->far_mm) &
                                     (sector / SIDE_SECTORS == band->side)) &
                          band->sectors >> sector % SIDE_SECTORS;
    ARRAY_PUSH(scan->tangents, (struct scan_tangent){piece, index});
    scan->tangents.count -= 1 - is_in_band;
    return sector;
}

// Both ends of an edge that is in line with the origin are tangents. This lists those that do not
// also end an edge that faces the origin.
static void add_edges_in_line(struct depth_scan *scan, const struct band *band,
                              const struct obstacle_piece *piece)
{
    struct point2 origin = xz_of(scan->origin);
    int64_t before = turn(origin, piece->points[piece->count - 1], piece->points[0]);
    for (uint32_t i = 0; i < piece->count; i++) {
        int64_t after = turn(origin, piece->points[i], piece_point(piece, i + 1));
        if (min_i64(before, after) == 0) {
            add_tangent(scan, band, piece, i);
        }
        before = after;
    }
}

// The edges of a piece that face the origin run from the point `left` to the point `right`. The two
// are equal if no edge does.
struct silhouette {
    uint32_t left;
    uint32_t right;
    bool has_edge_in_line;
};

static inline struct silhouette silhouette_of(const struct obstacle_piece *piece,
                                              struct point2 origin)
{
    struct silhouette silhouette = {0};
    uint32_t index = piece->count - 1;
    struct point2 at = point2_sub(piece->points[index], origin);
    // These two have all their bits set for an edge that faces the origin.
    uint32_t before = -(uint32_t)(cross(point2_sub(piece->points[index - 1], origin), at) < 0);
    for (uint32_t next = 0; next < piece->count; index = next++) {
        struct point2 onward = point2_sub(piece->points[next], origin);
        uint32_t after = -(uint32_t)(cross(at, onward) < 0);
        silhouette.left |= index & after & ~before;
        silhouette.right |= index & before & ~after;
        silhouette.has_edge_in_line |= cross(at, onward) == 0;
        before = after;
        at = onward;
    }
    return silhouette;
}

// Lists the piece's tangents that are in the band, and casts its shadow.
static void add_piece(struct depth_scan *scan, struct world_view *view, const struct band *band,
                      const struct obstacle_piece *piece)
{
    struct silhouette silhouette = silhouette_of(piece, xz_of(scan->origin));
    if (silhouette.has_edge_in_line) {
        add_edges_in_line(scan, band, piece);
    }
    if (silhouette.left == silhouette.right) {
        return;
    }
    int right = add_tangent(scan, band, piece, silhouette.right);
    int left = add_tangent(scan, band, piece, silhouette.left);
    int64_t shadow_mm = max_i64(depth_scan_depth_mm(scan, piece->points[silhouette.right]),
                                depth_scan_depth_mm(scan, piece->points[silhouette.left]));
    struct sector_run run = {right + 1, ((left - right) & (ALL_SECTORS - 1)) - 1};
    uint64_t sectors = sectors_on(run, band->side) & band->sectors;
    // On flat ground the test for opacity costs less than a branch that cannot be predicted.
    if (!view->terrain->is_flat && sectors == 0) {
        return;
    }
    if (depth_scan_is_opaque(scan, view, piece)) {
        struct scan_side *side = &scan->sides[band->side];
        ARRAY_PUSH(side->shadows, (struct scan_shadow){sectors, shadow_mm});
        side->shadows.count -= sectors == 0;
    } else if (!view->terrain->is_flat) {
        scan->has_seen_through = true;
    }
}

static uint64_t shaded_beyond(const struct scan_side *side, int64_t depth_mm)
{
    uint64_t sectors = 0;
    for (size_t i = 0; i < side->shadows.count; i++) {
        struct scan_shadow shadow = side->shadows.items[i];
        sectors |= shadow.sectors & -(uint64_t)(shadow.depth_mm <= depth_mm);
    }
    return sectors;
}

// Returns a rectangle round a band whose sectors follow one another.
static struct bounds band_bounds(const struct depth_scan *scan, const struct band *band)
{
    int64_t first = __builtin_ctzll(band->sectors) - SIDE_SECTORS / 2;
    int64_t end = SIDE_SECTORS / 2 - __builtin_clzll(band->sectors);
    int64_t right = min_i64(first * band->near_mm, first * band->far_mm) / (SIDE_SECTORS / 2) - 1;
    int64_t left = max_i64(end * band->near_mm, end * band->far_mm) / (SIDE_SECTORS / 2) + 1;
    int64_t sign = band->side < 2 ? 1 : -1;
    int64_t limit_mm = COORDINATE_LIMIT_MM;
    struct point2 corners[2];
    for (int i = 0; i < 2; i++) {
        int64_t ahead = sign * (i == 0 ? band->near_mm : band->far_mm);
        int64_t aside = sign * (i == 0 ? right : left);
        int64_t x = scan->origin.x + (band->side % 2 == 0 ? ahead : -aside);
        int64_t z = scan->origin.z - (band->side % 2 == 0 ? aside : ahead);
        corners[i] = (struct point2){(int32_t)clamp_i64(x, -2 * limit_mm, 2 * limit_mm),
                                     (int32_t)clamp_i64(z, -2 * limit_mm, 2 * limit_mm)};
    }
    return bounds_of(corners[0], corners[1]);
}

// Gathering by a rectangle gives the same pieces whatever edits came before.
static void scan_band(struct depth_scan *scan, struct world_view *view, const struct band *band)
{
    struct bounds bounds = band_bounds(scan, band);
    if (!bounds_meet(bounds, view->terrain->bounds)) {
        return;
    }
    bounds = bounds_overlap(bounds, view->terrain->bounds);
    scan->covered = bounds_union(scan->covered, bounds);
    view_gather_bounds(view, bounds, &scan->pieces);
    for (size_t i = 0; i < scan->pieces.count; i++) {
        const struct obstacle_piece *piece = scan->pieces.items[i];
        add_piece(scan, view, band, piece);
        if (!view->terrain->is_flat && !depth_scan_is_opaque(scan, view, piece)) {
            ARRAY_PUSH(scan->seen_through, piece);
        }
        budget_spend(view->budget, piece_ticks(piece));
    }
}

static void scan_side(struct depth_scan *scan, struct world_view *view, int number)
{
    struct scan_side *side = &scan->sides[number];
    int64_t near_mm = max_i64(0, scan->near_mm);
    int index = band_of(near_mm + 1);
    for (side->open &= side->grounded[index]; side->open != 0 && near_mm < scan->far_mm; index++) {
        int64_t far_mm = band_depth_mm(index);
        for (uint64_t rest = side->open; rest != 0;) {
            // Adding the lowest bit clears the first run of bits.
            uint64_t later = rest & (rest + (rest & -rest));
            scan_band(scan, view, &(struct band){number, rest ^ later, near_mm, far_mm});
            rest = later;
        }
        side->open &= side->grounded[index + 1] & ~shaded_beyond(side, far_mm);
        near_mm = far_mm;
    }
}

static bool is_shaded(const struct depth_scan *scan, int sector, int64_t depth_mm)
{
    const struct scan_side *side = &scan->sides[sector / SIDE_SECTORS];
    return (shaded_beyond(side, depth_mm - 1) | ~side->was_open) >> sector % SIDE_SECTORS & 1;
}

bool depth_scan_may_see(const struct depth_scan *scan, struct point2 point)
{
    struct point2 offset = point2_sub(point, xz_of(scan->origin));
    int64_t depth_mm = depth_of(offset);
    return scan->near_mm < depth_mm && depth_mm <= scan->far_mm &&
           (depth_mm == 0 || !is_shaded(scan, sector_of(offset), depth_mm));
}

static int128 tangent_key(struct scan_tangent tangent)
{
    return (int128)piece_key(tangent.piece) << 32 | tangent.index;
}

void depth_scan_run_stage(struct depth_scan *scan, struct world_view *view)
{
    for (int side = 0; side < SCAN_SIDE_COUNT; side++) {
        scan_side(scan, view, side);
    }
    size_t kept = 0;
    for (size_t i = 0; i < scan->tangents.count; i++) {
        struct scan_tangent tangent = scan->tangents.items[i];
        scan->tangents.items[kept] = tangent;
        kept += depth_scan_may_see(scan, tangent.piece->points[tangent.index]);
    }
    budget_spend(view->budget, (int64_t)scan->tangents.count / 2);
    scan->tangents.count = kept;
    ARRAY_SHELL_SORT(scan->tangents, struct scan_tangent, tangent_key);
    pieces_sort(&scan->seen_through);
}
