#include "tests/sim/tracks.h"

#include <math.h>

static const double SLICE_MS = 100;
static const double WIDEST_GAP_MM = 1000;
// Two bodies whose heights differ by the world's height, less this, are on different floors.
static const double HEADROOM_MM = 60;

static struct track *track_of(struct tracks *tracks, uint32_t id)
{
    while (tracks->by_id.count <= id) {
        ARRAY_PUSH(tracks->by_id, (struct track){0});
    }
    return &tracks->by_id.items[id];
}

static size_t index_after(const struct track *track, double time_ms)
{
    size_t index = 0;
    ARRAY_BISECT(track->points, index, track->points.items[index].time_ms <= time_ms);
    return index;
}

// The position at a time, on the leg that ends at the point `next`.
static struct track_point on_leg(const struct track *track, size_t next, double time_ms)
{
    struct track_point from = track->points.items[next > 0 ? next - 1 : 0];
    struct track_point to = track->points.items[next < track->points.count ? next : next - 1];
    double share =
        to.time_ms > from.time_ms ? (time_ms - from.time_ms) / (to.time_ms - from.time_ms) : 0;
    return (struct track_point){time_ms, from.x + (to.x - from.x) * share,
                                from.y + (to.y - from.y) * share, from.z + (to.z - from.z) * share};
}

struct track_point track_at(const struct track *track, double time_ms)
{
    return on_leg(track, index_after(track, time_ms), time_ms);
}

static void add_path(struct track *track, struct motion_spec motion)
{
    double time_ms = (double)motion.start_ms;
    if (track->points.count > 0) {
        struct track_point was = track_at(track, time_ms);
        track->points.count = index_after(track, time_ms);
        ARRAY_PUSH(track->points, was);
    }
    for (size_t i = 0; i < motion.count; i++) {
        struct point3 to = motion.points[i];
        struct point3 from = motion.points[i > 0 ? i - 1 : 0];
        double x = (double)to.x - from.x;
        double y = (double)to.y - from.y;
        double z = (double)to.z - from.z;
        time_ms +=
            i > 0 ? ceil(ceil(sqrt(x * x + y * y + z * z)) * 1e6 / motion.speed_mm_s) / 1e3 : 0;
        ARRAY_PUSH(track->points, (struct track_point){time_ms, to.x, to.y, to.z});
    }
}

static void set_exempt(struct track *track, bool is_exempt, double time_ms)
{
    if (is_exempt && !track->is_exempt) {
        ARRAY_PUSH(track->exemptions, (struct time_span){time_ms, INFINITY});
    } else if (!is_exempt && track->is_exempt) {
        ARRAY_LAST(track->exemptions).until_ms = time_ms;
    }
    track->is_exempt = is_exempt;
}

void tracks_see(struct tracks *tracks, const struct sim_event *event)
{
    const struct message *message = event->message;
    if (event->peer != SIM_EVERYONE) {
        return;
    }
    if (message->type == MESSAGE_PATH) {
        add_path(track_of(tracks, message->path.character), message->path.motion);
    } else if (message->type == MESSAGE_CHARACTER || message->type == MESSAGE_CHARACTER_GONE) {
        struct track *track = track_of(tracks, message->character.id);
        enum solidity solidity = message->character.solidity;
        bool is_gone = message->type == MESSAGE_CHARACTER_GONE;
        track->radius_mm = is_gone ? track->radius_mm : message->character.radius_mm;
        track->is_passable = is_gone || solidity == SOLIDITY_PASSABLE ||
                             (solidity == SOLIDITY_AS_WORLD && tracks->world->is_passable);
        set_exempt(track, track->is_passable, (double)event->time_ms);
        uint32_t layer = message->character.filter.layer;
        if (!is_gone && layer != (track->layers.count > 0 ? ARRAY_LAST(track->layers).layer : 0)) {
            ARRAY_PUSH(track->layers, (struct layer_change){(double)event->time_ms, layer});
        }
    }
}

void tracks_note_pins(struct tracks *tracks, const struct sim *sim, int64_t now_ms)
{
    for (uint32_t id = 1; id < tracks->by_id.count; id++) {
        struct track *track = &tracks->by_id.items[id];
        struct sim_pose pose;
        if (!track->is_passable && sim_pose_of(sim, id, &pose)) {
            // The pin came at some time since the last look.
            set_exempt(track, pose.pinned, (double)now_ms - (pose.pinned ? 5 : 0));
        }
    }
}

void tracks_finish(struct tracks *tracks)
{
    for (size_t i = 0; i < tracks->by_id.count; i++) {
        ARRAY_FREE(tracks->by_id.items[i].points);
        ARRAY_FREE(tracks->by_id.items[i].exemptions);
        ARRAY_FREE(tracks->by_id.items[i].layers);
    }
    ARRAY_FREE(tracks->by_id);
}

static bool is_exempt_in(const struct track *track, struct time_span span)
{
    for (size_t i = 0; i < track->exemptions.count; i++) {
        if (track->exemptions.items[i].from_ms < span.until_ms &&
            track->exemptions.items[i].until_ms > span.from_ms) {
            return true;
        }
    }
    return span.from_ms < track->points.items[0].time_ms;
}

static uint32_t layer_at(const struct track *track, double time_ms)
{
    size_t next = 0;
    ARRAY_BISECT(track->layers, next, track->layers.items[next].time_ms <= time_ms);
    return next > 0 ? track->layers.items[next - 1].layer : 0;
}

static bool share_layer(const struct track *a, const struct track *b, struct time_span span)
{
    return layer_at(a, span.from_ms) == layer_at(b, span.from_ms) &&
           layer_at(a, span.until_ms) == layer_at(b, span.until_ms);
}

// The least distance in plan of two bodies that each go straight, while they are level with each
// other.
static double least_distance_mm(struct track_point a0, struct track_point a1, struct track_point b0,
                                struct track_point b1, double height_mm)
{
    double y = a0.y - b0.y;
    double rise = a1.y - b1.y - y;
    double first = 0;
    double last = fabs(y) < height_mm ? 1 : -1;
    if (rise != 0) {
        first = fmax(fmin((-height_mm - y) / rise, (height_mm - y) / rise), 0);
        last = fmin(fmax((-height_mm - y) / rise, (height_mm - y) / rise), 1);
    }
    if (first > last) {
        return INFINITY;
    }
    double x = a0.x - b0.x;
    double z = a0.z - b0.z;
    double dx = a1.x - b1.x - x;
    double dz = a1.z - b1.z - z;
    double squared = dx * dx + dz * dz;
    double share = fmin(fmax(squared > 0 ? -(x * dx + z * dz) / squared : 0, first), last);
    return sqrt((x + dx * share) * (x + dx * share) + (z + dz * share) * (z + dz * share));
}

static void check_pair(const struct tracks *tracks, uint32_t first, uint32_t second,
                       struct time_span slice, struct closest_pair *closest)
{
    const struct track *a = &tracks->by_id.items[first];
    const struct track *b = &tracks->by_id.items[second];
    struct time_span span = {.until_ms = slice.from_ms};
    while (span.until_ms < slice.until_ms) {
        span.from_ms = span.until_ms;
        size_t i = index_after(a, span.from_ms);
        size_t j = index_after(b, span.from_ms);
        span.until_ms = fmin(i < a->points.count ? a->points.items[i].time_ms : INFINITY,
                             j < b->points.count ? b->points.items[j].time_ms : INFINITY);
        span.until_ms = fmin(span.until_ms, slice.until_ms);
        double gap_mm = least_distance_mm(on_leg(a, i, span.from_ms), on_leg(a, i, span.until_ms),
                                          on_leg(b, j, span.from_ms), on_leg(b, j, span.until_ms),
                                          tracks->world->height_mm - HEADROOM_MM) -
                        a->radius_mm - b->radius_mm;
        if (gap_mm < closest->gap_mm && !is_exempt_in(a, span) && !is_exempt_in(b, span) &&
            share_layer(a, b, span)) {
            *closest = (struct closest_pair){gap_mm, span.from_ms, first, second};
        }
    }
}

// The ground that a body covers in a slice of time, with half of the widest gap round it.
struct extent_in_slice {
    double min_x;
    double max_x;
    double min_z;
    double max_z;
    uint32_t id;
};

static struct extent_in_slice extent_of(const struct track *track, uint32_t id,
                                        struct time_span slice)
{
    struct track_point last = track_at(track, slice.until_ms);
    struct extent_in_slice extent = {last.x, last.x, last.z, last.z, id};
    struct track_point point = track_at(track, slice.from_ms);
    for (size_t i = index_after(track, slice.from_ms); point.time_ms <= slice.until_ms; i++) {
        extent =
            (struct extent_in_slice){fmin(extent.min_x, point.x), fmax(extent.max_x, point.x),
                                     fmin(extent.min_z, point.z), fmax(extent.max_z, point.z), id};
        point = i < track->points.count ? track->points.items[i]
                                        : (struct track_point){.time_ms = INFINITY};
    }
    double reach_mm = track->radius_mm + WIDEST_GAP_MM / 2;
    return (struct extent_in_slice){extent.min_x - reach_mm, extent.max_x + reach_mm,
                                    extent.min_z - reach_mm, extent.max_z + reach_mm, id};
}

static int compare_extents(const void *left, const void *right)
{
    const struct extent_in_slice *a = left;
    const struct extent_in_slice *b = right;
    return (a->min_x > b->min_x) - (a->min_x < b->min_x);
}

struct closest_pair tracks_closest(const struct tracks *tracks, double from_ms, double until_ms)
{
    struct closest_pair closest = {.gap_mm = WIDEST_GAP_MM};
    struct extent_in_slice *extents = memory_alloc(tracks->by_id.count + 1, sizeof *extents);
    for (int64_t number = 0; from_ms + (double)number * SLICE_MS < until_ms; number++) {
        double start_ms = from_ms + (double)number * SLICE_MS;
        struct time_span slice = {start_ms, fmin(start_ms + SLICE_MS, until_ms)};
        size_t count = 0;
        for (uint32_t id = 1; id < tracks->by_id.count; id++) {
            if (tracks->by_id.items[id].points.count > 0) {
                extents[count++] = extent_of(&tracks->by_id.items[id], id, slice);
            }
        }
        qsort(extents, count, sizeof *extents, compare_extents);
        for (size_t i = 0; i < count; i++) {
            for (size_t j = i + 1; j < count && extents[j].min_x <= extents[i].max_x; j++) {
                if (extents[j].min_z <= extents[i].max_z && extents[i].min_z <= extents[j].max_z) {
                    check_pair(tracks, extents[i].id, extents[j].id, slice, &closest);
                }
            }
        }
    }
    free(extents);
    return closest;
}
