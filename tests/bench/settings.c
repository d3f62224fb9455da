#include "settings.h"

#include "engine.h"
#include "shared/base/error.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void bench_fail(const char *cause)
{
    fprintf(stderr, "%s\n", cause);
    exit(2);
}

const char *settings_text(struct settings *settings, const char *name)
{
    for (char **word = settings->words; *word; word++) {
        if (strncmp(*word, name, strlen(name)) == 0 && (*word)[strlen(name)] == '=') {
            settings->used++;
            return *word + strlen(name) + 1;
        }
    }
    return NULL;
}

double settings_number(struct settings *settings, const char *name, double usual, double least)
{
    const double most = 1e6;
    const char *text = settings_text(settings, name);
    if (!text) {
        return usual;
    }
    char *end = NULL;
    double value = strtod(text, &end);
    if (end == text || *end || !(value >= least && value <= most)) {
        struct error error;
        error_set(&error, "%s must be a number from %g to %.0f", name, least, most);
        bench_fail(error.text);
    }
    return value;
}

bool settings_are_known(const struct settings *settings)
{
    return settings->words[settings->used] == NULL;
}
