// Finds the outline of what some cuts leave of a sheet, in whole millimetres.
#pragma once

#include "regions/convex.h"
#include "regions/overlay.h"

// Replaces `region`. The cuts must cover every wall of the sheet.
bool sheet_outline_find(struct overlay *overlay, const struct mesh_ground *ground,
                        const struct mesh_sheet *sheet, const struct convex_list *cuts,
                        struct region *region, struct error *error);
