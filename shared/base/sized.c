#include "shared/base/sized.h"

#include <string.h>

bool sized_struct_read(void *known, size_t known_size, const void *given, struct error *error)
{
    memset(known, 0, known_size);
    size_t given_size = given ? *(const size_t *)given : 0;
    if (given_size == 0 || given_size % sizeof given_size != 0) {
        return error_set(error, "pass a struct whose `size` is its sizeof");
    }
    for (size_t i = known_size; i < given_size; i++) {
        if (((const char *)given)[i] != 0) {
            return error_set(error, "the struct sets a field that this library is too old for");
        }
    }
    memcpy(known, given, given_size < known_size ? given_size : known_size);
    return true;
}
