// Prints the protocol as the code has it, a fact a line: its numbers, fields and test vectors.
#include "proto/batch.h"
#include "proto/schema.h"
#include "tests/proto/samples.h"

#include <inttypes.h>
#include <stdio.h>

#define ADA                       \
    {                             \
        (const uint8_t *)"Ada", 3 \
    }
#define PRINT_CONSTANT(name) printf("constant %s is %" PRId64 "\n", #name, (int64_t)(name))

static const struct point3 SPOT[] = {{1, 2, 3}};

// What the document's examples leave out: the last optional fields, a form, and two flags.
static const struct message RARITIES[] = {
    {MESSAGE_JOIN, 1, .join = {.data = ADA}},
    {MESSAGE_PUT, 2, .put = {"a", "model", .has_data = true, .data = ADA}},
    {MESSAGE_PUT, 3, .put = {"a", .form = {SHAPE_SPEC_CYLINDER, .size_mm = {500, 900, 0}}}},
    {MESSAGE_VIEW, 4, .view.everything = true},
    {MESSAGE_CHARACTER, .character = {7, .radius_mm = 400, .data = ADA}},
    {MESSAGE_CHARACTER_GONE, .character = {7, .out_of_view = true, .time_ms = 5000}},
    {MESSAGE_PATH, .path = {7, 1, REASON_TELEPORT, .teleport = true, .motion = {9, 0, SPOT, 1}}},
    {MESSAGE_PATH, .path = {7, 2, REASON_STOP, .motion = {9, 0, SPOT, 1}, .interim = true}},
    {MESSAGE_OBJECT, .object = {3, "a", .data = ADA}},
    {MESSAGE_OBJECT_GONE, .object = {3, .out_of_view = true}},
    {MESSAGE_POINT, 5, .point.found = false},
};

static void print_fields(unsigned type, const struct schema *schema)
{
    printf("message %s is %u\n", schema->name, type);
    for (size_t i = 0; i < schema->count; i++) {
        const struct schema_field *field = &schema->fields[i];
        printf("field %s.%s is at %zu%s", schema->name, field->name, i + 1,
               field->optional ? ", optional" : "");
        if (field->max != 0) {
            printf(", from %" PRId64 " to %" PRId64, field->min, field->max);
        }
        putchar('\n');
    }
}

static void print_vectors(const struct message *messages, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        struct batch batch = {0};
        batch_add(&batch, &messages[i]);
        struct bytes bytes = batch_bytes(&batch);
        printf("vector %s is", message_type_name(messages[i].type));
        for (size_t j = 0; j < bytes.size; j++) {
            printf(" %02x", bytes.data[j]);
        }
        putchar('\n');
        batch_finish(&batch);
    }
}

int main(void)
{
    for (unsigned type = 0; type < UINT8_MAX; type++) {
        if (schema_of(type)) {
            print_fields(type, schema_of(type));
        }
    }
    for (unsigned reason = 0; reason <= REASON_TELEPORT; reason++) {
        printf("reason %s is %u\n", path_reason_name((enum path_reason)reason), reason);
    }
    for (unsigned status = 0; status <= STATUS_NO_START; status++) {
        printf("status %s is %u\n", path_status_name((enum path_status)status), status);
    }
    PRINT_CONSTANT(PROTO_VERSION);
    PRINT_CONSTANT(PROTO_DEFAULT_PORT);
    PRINT_CONSTANT(PROTO_CLIENT_BATCH_LIMIT);
    PRINT_CONSTANT(PROTO_SERVER_BATCH_LIMIT);
    PRINT_CONSTANT(PROTO_NAME_LIMIT);
    PRINT_CONSTANT(PROTO_DATA_LIMIT);
    PRINT_CONSTANT(PROTO_PATROL_LIMIT);
    PRINT_CONSTANT(PROTO_DISCONNECT_BEHIND);
    PRINT_CONSTANT(PROTO_DISCONNECT_MOVING);
    PRINT_CONSTANT(PROTO_CLOSE_MOVING);
    print_vectors(SAMPLES, SAMPLE_COUNT);
    print_vectors(RARITIES, COUNT_OF(RARITIES));
    return 0;
}
