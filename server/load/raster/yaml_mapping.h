// Reads the subset of YAML that a ROS map needs: one mapping of scalars and lists of scalars.
#pragma once

#include "load/file.h"

enum {
    YAML_FILE_LIMIT_BYTES = 1 << 20,
    YAML_DEPTH_LIMIT = 32,
};

// Returns a JSON object whose scalars are all strings. A value of any other form becomes null.
// Returns NULL on an error, which gives the line.
json_t *yaml_mapping_read(const file_text *text, struct error *error);
