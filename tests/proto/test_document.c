// Holds docs/protocol.md to the code: its tables of fields, and the bytes of its examples.
#include "proto/schema.h"
#include "tests/proto/samples.h"
#include "tests/support/test.h"

#include <stdio.h>
#include <string.h>

enum {
    DOCUMENT_SIZE = 64 * 1024,
    ROW_SIZE = 512,
};

static char document[DOCUMENT_SIZE];

static void expect_in_document(const char *text)
{
    if (!strstr(document, text)) {
        fail_msg("docs/protocol.md lacks: %s", text);
    }
}

static void each_message_has_its_row_of_fields(void **state)
{
    (void)state;
    size_t rows = 0;
    for (unsigned type = 0; type < UINT8_MAX; type++) {
        const struct schema *schema = schema_of(type);
        if (!schema) {
            continue;
        }
        char row[ROW_SIZE];
        int length = sprintf(row, "| %u | `%s` |", type, schema->name);
        for (size_t i = 0; i < schema->count; i++) {
            length += sprintf(row + length, "%s %s%s", i > 0 ? "," : "", schema->fields[i].name,
                              schema->fields[i].optional ? "?" : "");
        }
        sprintf(row + length, " |");
        expect_in_document(row);
        rows++;
    }
    assert_int_equal(rows, SAMPLE_COUNT);
}

static void each_example_has_the_bytes_that_the_encoder_writes(void **state)
{
    (void)state;
    for (size_t i = 0; i < SAMPLE_COUNT; i++) {
        struct batch batch = {0};
        batch_add(&batch, &SAMPLES[i]);
        struct bytes bytes = batch_bytes(&batch);
        char row[ROW_SIZE];
        int length = sprintf(row, "| `");
        // The examples leave out the batch's own first byte.
        for (size_t j = 1; j < bytes.size; j++) {
            length +=
                sprintf(row + length, "%02x%s", bytes.data[j], j + 1 < bytes.size ? " " : "`");
        }
        batch_finish(&batch);
        expect_in_document(row);
    }
}

static void the_worked_path_is_where_the_document_says(void **state)
{
    (void)state;
    const struct message *sample = SAMPLES;
    while (sample->type != MESSAGE_PATH) {
        sample++;
    }
    struct motion motion = {0};
    motion_set_path(&motion, sample->path.motion);
    const int64_t times_ms[] = {5000, 6000, 7000, 8000};
    for (size_t i = 0; i < COUNT_OF(times_ms); i++) {
        struct point3 at = motion_position(&motion, times_ms[i]);
        char row[ROW_SIZE];
        sprintf(row, "| %d | [%d, %d, %d] |", (int)times_ms[i], at.x, at.y, at.z);
        expect_in_document(row);
    }
    motion_finish(&motion);
}

int main(int argc, char **argv)
{
    FILE *file = argc == 2 ? fopen(argv[1], "r") : NULL;
    if (!file) {
        fprintf(stderr, "pass the path of docs/protocol.md\n");
        return 1;
    }
    document[fread(document, 1, sizeof document - 1, file)] = '\0';
    fclose(file);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_message_has_its_row_of_fields),
        cmocka_unit_test(each_example_has_the_bytes_that_the_encoder_writes),
        cmocka_unit_test(the_worked_path_is_where_the_document_says),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
