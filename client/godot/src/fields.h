// Reads the named arguments of a call out of a Dictionary, and reports one that is mistyped or
// unknown.
//
// Each reader removes its key. One that returns a pointer gives NULL if the key is absent or its
// value is null, and the pointer is valid until fields_finish. The others give zero.
#pragma once

#include "variant.h"

#include <wend/client.h>

enum {
    FIELDS_ERROR_SIZE = 256,
    // No call has so many arguments that it needs more.
    FIELDS_KEPT_LIMIT = 32,
};

struct fields {
    struct variant dictionary;
    // These own the memory that the readers have handed out.
    struct variant kept[FIELDS_KEPT_LIMIT];
    size_t kept_count;
    char error[FIELDS_ERROR_SIZE];
};

// Works on a copy of the dictionary.
void fields_init(struct fields *fields, const struct variant *dictionary);
void fields_finish(struct fields *fields);

// Sets the error to the name and the complaint, unless there is an error already.
void fields_fail(struct fields *fields, const char *name, const char *complaint);
// Returns true if every key has been read, and none was at fault.
bool fields_are_valid(struct fields *fields);

// Returns a String or a StringName as UTF-8, which is valid until fields_finish.
const char *fields_keep_text(struct fields *fields, struct variant *text);

const bool *fields_bool(struct fields *fields, const char *name);
const double *fields_number(struct fields *fields, const char *name);
const int32_t *fields_int32(struct fields *fields, const char *name);
const uint32_t *fields_uint32(struct fields *fields, const char *name);
const struct wend_point *fields_point(struct fields *fields, const char *name);
const struct wend_point *fields_points(struct fields *fields, const char *name, size_t *count);
const char *fields_text(struct fields *fields, const char *name);
// Takes a PackedByteArray, or a String as UTF-8.
const struct wend_data *fields_data(struct fields *fields, const char *name);
// Each takes a node's rotation about Y in radians, and gives Wend's yaw in degrees.
const double *fields_object_yaw(struct fields *fields, const char *name);
const double *fields_character_yaw(struct fields *fields, const char *name);

bool fields_bool_value(struct fields *fields, const char *name);
double fields_number_value(struct fields *fields, const char *name);
int32_t fields_int32_value(struct fields *fields, const char *name);
int64_t fields_int64_value(struct fields *fields, const char *name);
uint32_t fields_uint32_value(struct fields *fields, const char *name);
struct wend_point fields_point_value(struct fields *fields, const char *name);
struct wend_data fields_data_value(struct fields *fields, const char *name);
