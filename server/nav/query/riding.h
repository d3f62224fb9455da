// Taking links by a heading alone, as nav.h describes it. The setting is open.
#pragma once

#include "nav/query/setting.h"

struct nav_link_step riding_next(struct setting *setting, struct point3 from, struct point2 heading,
                                 int64_t length_mm);
bool riding_find_entrance(struct setting *setting, const struct nav_approach *approach,
                          struct nav_segment *turn_off);
