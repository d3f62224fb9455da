#include "shared/base/text.h"

#include <stdint.h>
#include <string.h>

// Returns the length of the first character, or 0 if it is NUL, overlong, a surrogate or cut short.
static size_t character_length(const uint8_t *text, size_t length)
{
    static const uint32_t smallest[] = {0, 1, 0x80, 0x800, 0x10000};
    if (text[0] < 0x80) {
        return text[0] != 0;
    }
    size_t count = text[0] >= 0xf0 ? 4 : 2 + (text[0] >= 0xe0);
    if (text[0] < 0xc0 || text[0] >= 0xf8 || count > length) {
        return 0;
    }
    uint32_t code = text[0] & (0x7fU >> count);
    for (size_t i = 1; i < count; i++) {
        if ((text[i] & 0xc0) != 0x80) {
            return 0;
        }
        code = code << 6 | (text[i] & 0x3fU);
    }
    bool is_surrogate = code >= 0xd800 && code <= 0xdfff;
    return code < smallest[count] || code > 0x10ffff || is_surrogate ? 0 : count;
}

size_t text_valid_length(const char *text, size_t length)
{
    size_t offset = 0;
    while (offset < length) {
        size_t count = character_length((const uint8_t *)text + offset, length - offset);
        if (count == 0) {
            break;
        }
        offset += count;
    }
    return offset;
}

bool text_is_valid(const char *text)
{
    size_t length = strlen(text);
    return text_valid_length(text, length) == length;
}

size_t text_control_length(const char *text)
{
    const uint8_t *bytes = (const uint8_t *)text;
    if (bytes[0] == 0xc2) {
        return bytes[1] >= 0x80 && bytes[1] <= 0x9f ? 2 : 0;
    }
    return (bytes[0] != 0 && bytes[0] < ' ') || bytes[0] == 0x7f;
}

void text_make_printable(char *text)
{
    for (const char *end = text + strlen(text); text < end;) {
        size_t length = character_length((const uint8_t *)text, (size_t)(end - text));
        if (length == 0 || text_control_length(text) > 0) {
            length += length == 0;
            memset(text, '?', length);
        }
        text += length;
    }
}
