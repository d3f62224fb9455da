#include "sim/core/paints.h"

#include "sim/core/events.h"

bool paints_meet_path(const struct paints *paints, uint64_t after_number, const struct path *path,
                      int32_t radius_mm)
{
    for (size_t i = paints->list.count; i-- > 0 && paints->list.items[i].number > after_number;) {
        if (path_meets(path, path->motion.start_ms,
                       bounds_grown(paints->list.items[i].cells.area, radius_mm))) {
            return true;
        }
    }
    return false;
}

bool paints_meet_bounds(const struct paints *paints, uint64_t after_number, struct bounds bounds)
{
    for (size_t i = paints->list.count; i-- > 0 && paints->list.items[i].number > after_number;) {
        if (bounds_meet(paints->list.items[i].cells.area, bounds)) {
            return true;
        }
    }
    return false;
}

void paints_record(struct paints *paints, struct message_cells cells)
{
    size_t kept = 0;
    for (size_t i = 0; i < paints->list.count; i++) {
        if (!bounds_cover(cells.area, paints->list.items[i].cells.area)) {
            paints->list.items[kept++] = paints->list.items[i];
        }
    }
    paints->list.count = kept;
    paints_append(paints, cells);
}

void paints_append(struct paints *paints, struct message_cells cells)
{
    paints->last_number++;
    ARRAY_PUSH(paints->list, (struct paint){cells, paints->last_number});
}

void paints_describe(const struct sim *sim, uint32_t peer)
{
    for (size_t i = 0; i < sim->paints.list.count; i++) {
        emit_message(sim, peer,
                     (struct message){MESSAGE_CELLS, .cells = sim->paints.list.items[i].cells});
    }
}
