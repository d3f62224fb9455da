// A heap is a place where many loose surfaces lie over each other, as in straw or a bush. Cutting
// each of them by all the others would take quadratic time. So their faces become blockers, and
// only the floor beneath is cut. That can lose ground, but opens no way that was closed.
#include "ground/steps.h"

enum {
    // A face is in a heap if this many loose faces lie over or under its middle, within
    // half of the headroom.
    HEAP_DEPTH = 24
};

struct heap_search {
    const struct import *import;
    const bool *is_loose;
};

static bool is_in_heap(const struct heap_search *heaps, const struct plane *plane,
                       struct fine_point middle, int64_t *work)
{
    const struct import *import = heaps->import;
    struct volume column = volume_grown(volume_around(middle, plane_height(plane, middle)), 0,
                                        import->headroom_mm / 2, import->headroom_mm / 2);
    struct volume_search search = volume_search_begin(&import->face_tree, column, work);
    int depth = 0;
    for (uint32_t other = 0; depth < HEAP_DEPTH && volume_search_next(&search, &other);
         *work += 1) {
        struct fine_point corners[3];
        depth += heaps->is_loose[other] &&
                 convex_holds(face_plan(&import->faces.items[other], corners), middle);
    }
    return depth == HEAP_DEPTH;
}

static bool try_face(const void *context, uint32_t index, struct point3 *place, int64_t *work)
{
    const struct heap_search *heaps = context;
    const struct face *face = &heaps->import->faces.items[index];
    *place = face->corners[0];
    if (!heaps->is_loose[index]) {
        return false;
    }
    struct fine_point corners[3];
    struct plane plane = face_plane(face);
    return is_in_heap(heaps, &plane, convex_middle(face_plan(face, corners)), work);
}

void demote_heaps(struct import *import, const bool *is_loose)
{
    const struct heap_search heaps = {import, is_loose};
    index_array found =
        stage_select("finding heaps", import->faces.count, &heaps, try_face, import->effort);
    for (size_t i = 0; i < found.count; i++) {
        import->faces.items[found.items[i]].kind = FACE_BLOCKER;
    }
    if (found.count > 0) {
        note_crowded(import->ground, import->faces.items[found.items[0]].corners[0], found.count);
    }
    ARRAY_FREE(found);
}
