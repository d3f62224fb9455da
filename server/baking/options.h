// How slow work on a level is done. None of these options changes its result.
#pragma once

// A zeroed struct means no cache, one thread per core and no reports.
struct baking_options {
    // Where results are kept between runs, or NULL for nowhere.
    const char *cache_directory;
    // How many threads to use, or 0 for one thread per core.
    int threads;
    // Called now and then, on the caller's thread. May be NULL.
    void (*progress)(void *context, const char *stage, int percent);
    void *context;
};
