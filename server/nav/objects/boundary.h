// The nearest point of a boundary that two tracers have walked all round.
#pragma once

#include "nav/objects/tracer.h"

// Finds the free place on the tracers' trails that is nearest to a point.
bool boundary_nearest(const struct tracer tracers[2], struct view *view, struct point2 point,
                      struct place *place);
