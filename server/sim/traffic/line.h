// The line along which a character queues: a way round everyone's stand, with no regard to time.
//
// Choosing where first and when afterwards keeps people from milling about at a door. Ground that
// oncoming traffic has reserved costs double, which forms lanes.
#pragma once

#include "sim/traffic/lattice.h"

// The finding's way is timed at full speed. It is never empty.
void line_find(struct traveller *traveller, const struct task *task, struct timed_point from,
               struct finding *finding);
