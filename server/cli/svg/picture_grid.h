// What a picture shows of a grid that zones or the wave serve.
#pragma once

#include "cli/svg/svg.h"
#include "scene/scene.h"

// The cells as they now stand, shaded by their costs.
void picture_draw_cells(struct svg *svg, const struct scene *scene);

// The zones' borders and the coarse route, or the wave's numbers.
void picture_draw_zones(struct svg *svg, const struct scene *scene,
                        const struct nav_explanation *explanation);
void picture_draw_wave(struct svg *svg, const struct nav_explanation *explanation);
