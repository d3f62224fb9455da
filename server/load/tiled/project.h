// The custom types of a Tiled project: its enums, and its classes with their members' defaults.
#pragma once

#include "load/tiled/marks.h"
#include "shared/base/hash_map.h"

struct custom_type {
    // This is the type as the project defines it.
    json_t *node;
    // Maps the name of each of a class's members to the name of its custom type, if it has one.
    json_t *member_types;
    // marks.c works out a class's defaults when it is first used.
    bool has_defaults;
    struct tiled_marks defaults;
};

// To start, set `level` and `budget`, and zero the other fields.
struct tiled_project {
    const struct level_file *level;
    struct json_budget *budget;
    bool was_sought;
    // This is true once the project has been found, or its absence warned of.
    bool is_accounted_for;
    ARRAY(struct custom_type *) types;
    // Each maps a name to the type that it means in that use.
    struct hash_map by_name[TYPE_USE_COUNT];
};

// Sets `*type` to the type of that name, or to NULL. The first name that is not empty makes this
// look for the project, so a map with no classes never depends on one.
bool project_find_type(struct tiled_project *project, const char *name, enum type_use use,
                       struct custom_type **type);
// Warns, once, if the map has a value of this class but no project that could give its defaults.
void project_expect(struct tiled_project *project, const char *class);
void project_finish(struct tiled_project *project);
