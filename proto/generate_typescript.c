// Prints client/web/src/schema.ts: the protocol's constants, enums and messages for TypeScript. The
// file is kept in the repository, so that the npm package builds without a C compiler.
#include "proto/schema.h"
#include "shared/geometry/cost.h"
#include "shared/geometry/ground_tile.h"
#include "shared/geometry/outline.h"

#include <assert.h>
#include <ctype.h>
#include <stdio.h>

#define PRINT_CONSTANT(name) printf("export const %s = %d;\n", #name, (int)(name))

// For each wire type: its TypeScript type in a request, and the method of `Fields` that reads it.
// A type is left out if no message in that direction uses it.
static const char *const SENT_AS[] = {
    [WIRE_BOOL] = "boolean",    [WIRE_INT32] = "number",      [WIRE_UINT32] = "number",
    [WIRE_INT64] = "number",    [WIRE_NAME] = "string",       [WIRE_TEXT] = "string",
    [WIRE_DATA] = "Uint8Array", [WIRE_POINT] = "number[]",    [WIRE_PLACE] = "number[]",
    [WIRE_SHAPE] = "unknown[]", [WIRE_PLACES] = "number[][]", [WIRE_DIRECTION] = "number[]",
};
static const char *const READ_BY[] = {
    [WIRE_BOOL] = "flag",     [WIRE_INT32] = "integer",       [WIRE_UINT32] = "integer",
    [WIRE_INT64] = "integer", [WIRE_NAME] = "text",           [WIRE_TEXT] = "text",
    [WIRE_DATA] = "data",     [WIRE_POINT] = "millimetres",   [WIRE_PLACE] = "millimetres",
    [WIRE_SHAPE] = "shape",   [WIRE_WAYPOINTS] = "waypoints", [WIRE_DIRECTION] = "direction",
    [WIRE_MOTION] = "motion", [WIRE_PATH_FLAGS] = "integer",
};

static void print_camel_case(const char *name)
{
    for (; *name; name++) {
        putchar(*name == '_' ? toupper((unsigned char)*++name) : *name);
    }
}

// The session writes and reads a request's number itself, so the tables leave that field out.
static size_t first_field(const struct schema *schema)
{
    return schema->count > 0 && schema->fields[0].offset == offsetof(struct message, request);
}

static void print_number(unsigned type, const struct schema *schema)
{
    print_camel_case(schema->name);
    printf(": %u,", type);
}

static void print_tuple(unsigned type, const struct schema *schema)
{
    printf("%u: [", type);
    for (size_t i = first_field(schema); i < schema->count; i++) {
        const struct schema_field *field = &schema->fields[i];
        assert(field->type < COUNT_OF(SENT_AS) && SENT_AS[field->type]);
        print_camel_case(field->name);
        printf("%s: %s%s", field->optional ? "?" : "", SENT_AS[field->type],
               i + 1 < schema->count ? ", " : "");
    }
    printf("]; // %s", schema->name);
}

static void print_reader(unsigned type, const struct schema *schema)
{
    (void)type;
    print_camel_case(schema->name);
    printf(": (%s) => ({", first_field(schema) < schema->count ? "f: Fields" : "");
    for (size_t i = first_field(schema); i < schema->count; i++) {
        const struct schema_field *field = &schema->fields[i];
        assert(field->type < COUNT_OF(READ_BY) && READ_BY[field->type]);
        putchar(' ');
        print_camel_case(field->name);
        printf(field->optional ? ": f.present() ? f.%s() : undefined" : ": f.%s()",
               READ_BY[field->type]);
        putchar(i + 1 < schema->count ? ',' : ' ');
    }
    printf("}),");
}

static void print_table(const char *opening, bool from_client,
                        void (*print_row)(unsigned type, const struct schema *schema),
                        const char *closing)
{
    printf("\n// prettier-ignore\nexport %s {\n", opening);
    for (unsigned type = 0; type <= UINT8_MAX; type++) {
        if (schema_of(type) && message_is_from_client((enum message_type)type) == from_client) {
            printf("  ");
            print_row(type, schema_of(type));
            putchar('\n');
        }
    }
    printf("}%s\n", closing);
}

static void print_enum(const char *name, const char *type, struct schema_enum values)
{
    printf("// prettier-ignore\nexport const %s: %s[] = [", name, type);
    for (size_t i = 0; i < values.count; i++) {
        printf("'%s'%s", values.names[i], i + 1 < values.count ? ", " : "];\n");
    }
}

int main(void)
{
    puts("// Generated from proto/schema.c by `ninja -C build remake-typescript`. Do not edit.\n"
         "import type { Hit, LegKind, Reason, Refusal, Role, Status } from './types.ts';\n"
         "import type { Fields } from './wire.ts';\n");
    PRINT_CONSTANT(PROTO_VERSION);
    PRINT_CONSTANT(PROTO_CLIENT_BATCH_LIMIT);
    PRINT_CONSTANT(PROTO_CLOSE_MOVING);
    PRINT_CONSTANT(PROTO_PATROL_LIMIT);
    PRINT_CONSTANT(PROTO_RATE_LIMIT);
    PRINT_CONSTANT(PROTO_DURATION_LIMIT_MS);
    PRINT_CONSTANT(PROTO_NAME_LIMIT);
    PRINT_CONSTANT(PROTO_DATA_LIMIT);
    PRINT_CONSTANT(PROTO_NONE);
    PRINT_CONSTANT(KEY_COUNT);
    PRINT_CONSTANT(LAYER_LIMIT);
    PRINT_CONSTANT(COORDINATE_LIMIT_MM);
    PRINT_CONSTANT(RADIUS_LIMIT_MM);
    PRINT_CONSTANT(MOTION_SPEED_LIMIT_MM_S);
    PRINT_CONSTANT(MOTION_DEFAULT_SPEED_MM_S);
    PRINT_CONSTANT(GROUND_TILE_MM);
    PRINT_CONSTANT(COST_LIMIT);
    PRINT_CONSTANT(SHAPE_EXTENT_LIMIT_MM);
    PRINT_CONSTANT(SHAPE_POINT_LIMIT);
    PRINT_CONSTANT(PATH_FLAGS_STATUS);
    PRINT_CONSTANT(PATH_FLAG_TELEPORT);
    PRINT_CONSTANT(PATH_FLAG_INTERIM);
    PRINT_CONSTANT(PATH_FLAG_KEEPS_YAW);
    PRINT_CONSTANT(PATH_FLAGS_KIND_SHIFT);
    PRINT_CONSTANT(PATH_FLAGS_KIND_MASK);
    printf("export const SHAPE_KINDS = { box: %d, cylinder: %d, outline: %d };\n\n", SHAPE_SPEC_BOX,
           SHAPE_SPEC_CYLINDER, SHAPE_SPEC_OUTLINE);
    print_enum("ROLES", "Role", SCHEMA_ROLES);
    print_enum("REASONS", "Reason", SCHEMA_REASONS);
    print_enum("STATUSES", "Status", SCHEMA_STATUSES);
    print_enum("LEG_KINDS", "LegKind", SCHEMA_LEG_KINDS);
    print_enum("HIT_KINDS", "Hit['kind']", SCHEMA_HIT_KINDS);
    print_enum("REFUSALS", "Refusal", SCHEMA_REFUSALS);
    print_table("const SENT =", true, print_number, " as const;");
    print_table("interface SentFields", true, print_tuple, "");
    print_table("const RECEIVED =", false, print_number, " as const;");
    print_table("const READ =", false, print_reader, ";");
    return fflush(stdout) != 0;
}
