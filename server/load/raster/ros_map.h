// ROS occupancy maps: a YAML description that names an image.
//
// ROS has z up. Its map point (x, y) is Wend's (x, -z), which keeps the map's handedness and its
// sense of yaw, and shows the image upright from above.
#pragma once

#include "load/level.h"

bool ros_map_read(const struct level *level);
