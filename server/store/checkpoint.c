#include "store/checkpoint.h"

#include "sim/state/snapshot.h"

static void code_heading(struct codec *codec, struct checkpoint_heading *heading)
{
    size_t opened = codec_open(codec);
    codec_time(codec, &heading->time_ms);
    heading->level = codec_number(codec, heading->level, 1, INT64_MAX);
    heading->planner =
        (enum nav_planner)codec_number(codec, heading->planner, NAV_PLANNER_AUTO, NAV_PLANNER_WAVE);
    codec_fixed_text(codec, heading->release, sizeof heading->release);
    codec_time(codec, &heading->epoch_ms);
    codec_close(codec, opened);
}

bool checkpoint_write(struct entry *entry, struct sim *sim, enum nav_planner planner,
                      int64_t epoch_ms)
{
    struct codec codec = codec_writer(&entry->data);
    struct checkpoint_heading heading = {entry->time_ms, entry->level, planner, WEND_VERSION,
                                         epoch_ms};
    code_heading(&codec, &heading);
    snapshot_settle(sim);
    snapshot_code(&codec, sim);
    return !codec.failed;
}

// The row's own columns have no checksum.
bool checkpoint_read_heading(const struct entry *entry, struct checkpoint_heading *heading)
{
    struct codec codec = codec_reader(bytes_of(&entry->data));
    *heading = (struct checkpoint_heading){0};
    code_heading(&codec, heading);
    return !codec.failed && heading->time_ms == entry->time_ms && heading->level == entry->level;
}

bool checkpoint_restore(const struct entry *entry, struct sim *sim)
{
    struct codec codec = codec_reader(bytes_of(&entry->data));
    struct checkpoint_heading heading = {0};
    code_heading(&codec, &heading);
    snapshot_code(&codec, sim);
    return !codec.failed;
}
