#include "load/mesh/node_role.h"

#include <string.h>
#include <strings.h>

// A suffix follows "-" or "_" at the end of a name, or "$" anywhere in it. Case does not matter,
// and nor does the number that a copy gets, as in "Wall-col.001".
static bool has_suffix(const char *name, const char *suffix)
{
    size_t length = strlen(suffix);
    for (const char *at = strchr(name, '$'); at; at = strchr(at + 1, '$')) {
        if (strncasecmp(at + 1, suffix, length) == 0) {
            return true;
        }
    }
    size_t end = strlen(name);
    while (end > 0 && strchr("0123456789._ \t", name[end - 1])) {
        end--;
    }
    return end > length && strchr("-_", name[end - length - 1]) &&
           strncasecmp(name + end - length, suffix, length) == 0;
}

enum node_role node_role_of(const char *name, bool has_mesh)
{
    if (has_suffix(name, "noimp")) {
        return NODE_LEFT_OUT;
    }
    if (!has_mesh) {
        return NODE_PLAIN;
    }
    if (has_suffix(name, "col") || has_suffix(name, "convcol") || has_suffix(name, "colonly") ||
        has_suffix(name, "convcolonly")) {
        return NODE_COLLIDER;
    }
    if (has_suffix(name, "navmesh")) {
        return NODE_NAVMESH;
    }
    return has_suffix(name, "occonly") ? NODE_LEFT_OUT : NODE_PLAIN;
}
