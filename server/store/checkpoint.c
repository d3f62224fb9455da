#include "store/checkpoint.h"

#include "sim/state/snapshot.h"

static void code_header(struct codec *codec, struct checkpoint_header *header)
{
    size_t opened = codec_open(codec);
    codec_time(codec, &header->time_ms);
    header->level = codec_number(codec, header->level, 1, INT64_MAX);
    header->planner =
        (enum nav_planner)codec_number(codec, header->planner, NAV_PLANNER_AUTO, NAV_PLANNER_WAVE);
    codec_fixed_text(codec, header->release, sizeof header->release);
    codec_time(codec, &header->epoch_ms);
    codec_close(codec, opened);
}

bool checkpoint_write(struct journal_entry *entry, struct sim *sim, enum nav_planner planner,
                      int64_t epoch_ms)
{
    struct codec codec = codec_writer(&entry->data);
    struct checkpoint_header header = {entry->time_ms, entry->level, planner, WEND_VERSION,
                                       epoch_ms};
    code_header(&codec, &header);
    snapshot_settle(sim);
    snapshot_code(&codec, sim);
    return !codec.failed;
}

// The row's time and level have no checksum, so they are compared with the copies in the header.
bool checkpoint_read_header(const struct journal_entry *entry, struct checkpoint_header *header)
{
    struct codec codec = codec_reader(bytes_of(&entry->data));
    *header = (struct checkpoint_header){0};
    code_header(&codec, header);
    return !codec.failed && header->time_ms == entry->time_ms && header->level == entry->level;
}

bool checkpoint_restore(const struct journal_entry *entry, struct sim *sim,
                        void (*read)(struct codec *codec, struct sim *sim))
{
    struct codec codec = codec_reader(bytes_of(&entry->data));
    struct checkpoint_header header = {0};
    code_header(&codec, &header);
    read(&codec, sim);
    return !codec.failed;
}
