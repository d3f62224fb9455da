#include "load/tiled/project.h"

#include "load/tiled/project_file.h"

#include <string.h>

static const char *const USE_NAMES[TYPE_USE_COUNT] = {
    [USE_PROPERTY] = "property", [USE_LAYER] = "layer",   [USE_TILESET] = "tileset",
    [USE_TILE] = "tile",         [USE_OBJECT] = "object",
};

// An enum has no "useAs", and nor has a class from Tiled 1.8. Both serve only as properties.
static bool is_used_as(const json_t *node, enum type_use use)
{
    const json_t *uses = json_object_get(node, "useAs");
    for (size_t i = 0; i < json_array_size(uses); i++) {
        const char *name = json_string_value(json_array_get(uses, i));
        if (name && strcmp(name, USE_NAMES[use]) == 0) {
            return true;
        }
    }
    return !json_is_array(uses) && use == USE_PROPERTY;
}

static bool add_type(struct tiled_project *project, json_t *node)
{
    struct error *error = project->level->error;
    if (!node_check_list(node, "members", error)) {
        return node_blame(node, "class", error);
    }
    struct custom_type *type = memory_alloc(1, sizeof *type);
    ARRAY_PUSH(project->types, type);
    type->node = json_incref(node);
    type->member_types = json_object();
    const json_t *members = json_object_get(node, "members");
    for (size_t i = 0; i < json_array_size(members); i++) {
        const json_t *member = json_array_get(members, i);
        json_object_set_new(type->member_types, node_text(member, "name"),
                            json_string(property_type_name(member)));
    }
    struct hash_key name = text_key(node_text(node, "name"));
    for (enum type_use use = 0; use < TYPE_USE_COUNT; use++) {
        if (is_used_as(node, use) && !hash_map_get(&project->by_name[use], name)) {
            hash_map_put(&project->by_name[use], name, type);
        }
    }
    return true;
}

// Up to Tiled 1.8, the classes of tiles and objects were "object types", in a file of their own.
static bool add_object_types(struct tiled_project *project, const char *path)
{
    struct error *error = project->level->error;
    if (!file_exists(path)) {
        level_warn(project->level,
                   "the project's object types, %s, are missing, and they may say what is solid",
                   path);
        return true;
    }
    json_t *document = document_load(path, project->budget, error);
    if (!document) {
        return false;
    }
    const json_t *list = json_is_array(document) ? document : json_object_get(document, "types");
    bool added = list || strcmp(node_text(document, "type"), "objecttypes") == 0 ||
                 error_set(error, "it holds no object types");
    for (size_t i = 0; added && i < json_array_size(list); i++) {
        const json_t *type = json_array_get(list, i);
        json_t *class = json_pack("{sssO*s[ss]}", "name", node_text(type, "name"), "members",
                                  json_object_get(type, "properties"), "useAs", "tile", "object");
        added = add_type(project, class);
        json_decref(class);
    }
    json_decref(document);
    return added || error_prefix(error, "%s", path);
}

static bool add_types(struct tiled_project *project, const struct project_file *file)
{
    struct error *error = project->level->error;
    const json_t *types = json_object_get(file->document, "propertyTypes");
    bool added = node_check_list(file->document, "propertyTypes", error);
    for (size_t i = 0; added && i < json_array_size(types); i++) {
        added = add_type(project, json_array_get(types, i));
    }
    const char *object_types = node_text(file->document, "objectTypesFile");
    if (added && object_types[0]) {
        char *path = file_resolve(file->path, object_types);
        added = add_object_types(project, path);
        free(path);
    }
    return added || error_prefix(error, "%s", file->path);
}

static bool seek(struct tiled_project *project)
{
    struct project_file file = {0};
    bool read = project_file_find(project->level, project->budget, &file) &&
                (!file.document || add_types(project, &file));
    project->was_sought = true;
    project->is_accounted_for = file.document || project->level->has_project;
    project_file_finish(&file);
    return read;
}

bool project_find_type(struct tiled_project *project, const char *name, enum type_use use,
                       struct custom_type **type)
{
    *type = NULL;
    if (name[0] == '\0') {
        return true;
    }
    if (!project->was_sought && !seek(project)) {
        return false;
    }
    *type = hash_map_get(&project->by_name[use], text_key(name));
    return true;
}

void project_expect(struct tiled_project *project, const char *class)
{
    if (class[0] && !project->is_accounted_for) {
        project->is_accounted_for = true;
        level_warn(project->level,
                   "no .tiled-project was found, so the defaults of the class \"%.100s\" are "
                   "unknown. Put it beside the map, or name it with \"project\" in a world file",
                   class);
    }
}

void project_finish(struct tiled_project *project)
{
    for (size_t i = 0; i < project->types.count; i++) {
        json_decref(project->types.items[i]->node);
        json_decref(project->types.items[i]->member_types);
        free(project->types.items[i]);
    }
    ARRAY_FREE(project->types);
    for (enum type_use use = 0; use < TYPE_USE_COUNT; use++) {
        hash_map_finish(&project->by_name[use], NULL);
    }
}
