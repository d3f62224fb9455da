#include "cluster/showing.h"
#include "cluster/state.h"

enum {
    // The news of a character goes on until it is this far outside what is wanted.
    HYSTERESIS_MM = 8000,
    // Long enough for a node to ask for its client's character by name.
    COMMANDER_MS = 2000,
};

static void write_news(struct cluster *cluster, struct fellow *fellow, struct item news)
{
    // The character is about to be stopped, and that path will do.
    if (news.bytes.size <= CHARACTER_LIMIT_BYTES) {
        fellow_write(cluster, fellow, news);
    }
}

static void introduce(struct cluster *cluster, struct fellow *fellow, const struct ward *ward)
{
    batch_clear(&cluster->batch);
    authority_introduce(cluster->sim, ward->id, &cluster->batch);
    write_news(cluster, fellow,
               (struct item){ITEM_NEWS, ward->id, ward->epoch, batch_bytes(&cluster->batch),
                             .session = ward->session,
                             .node = ward->authority == AUTHORITY_ELSEWHERE ? ward->holder : 0});
}

static bool is_wanted(const struct cluster *cluster, const struct ward *ward,
                      const struct fellow *fellow, struct bounds ground)
{
    if (ward->told & fellow_bit(cluster, fellow)) {
        ground = bounds_grown(ground, HYSTERESIS_MM);
    }
    return wishes_cover(&fellow->wishes, ground) || wishes_name(&fellow->wishes, ward->id) ||
           (ward->commander == fellow->id && cluster->now_ms - ward->commanded_ms < COMMANDER_MS);
}

// Where it is, and will be until long after the next review. Returns false if it has no path yet.
static bool find_ground(const struct cluster *cluster, const struct ward *ward,
                        struct bounds *ground)
{
    struct authority_status sighting;
    if (!authority_status_of(cluster->sim, ward->id, &sighting)) {
        return false;
    }
    *ground = bounds_of(sighting.at, sighting.ahead);
    return true;
}

static void review_for(struct cluster *cluster, struct ward *ward, struct fellow *fellow,
                       struct bounds ground)
{
    fellow_set bit = fellow_bit(cluster, fellow);
    bool wanted = is_wanted(cluster, ward, fellow, ground);
    if (wanted && !(ward->told & bit)) {
        introduce(cluster, fellow, ward);
    } else if (!wanted && (ward->told | ward->unsure) & bit) {
        fellow_write(cluster, fellow, (struct item){ITEM_GONE, ward->id, ward->epoch, .yes = true});
    }
    ward->told = wanted ? ward->told | bit : ward->told & ~bit;
    ward->unsure &= ~bit;
}

void showing_review(struct cluster *cluster, struct ward *ward)
{
    struct bounds ground;
    if (!find_ground(cluster, ward, &ground)) {
        return;
    }
    for (size_t i = 0, left = cluster->fellows.count; left > 0; i++) {
        if (cluster->fellows.slots[i].id != 0) {
            review_for(cluster, ward, &cluster->fellows.slots[i], ground);
            left--;
        }
    }
    ward->unsure = 0;
}

void showing_pass_on(struct cluster *cluster, struct ward *ward, const struct message *message)
{
    bool is_gone = message->type == MESSAGE_CHARACTER_GONE;
    fellow_set audience = is_gone ? ward->told | ward->unsure : ward->told;
    struct item item = {is_gone ? ITEM_GONE : ITEM_NEWS, ward->id, .number = ward->epoch};
    if (audience != 0 && !is_gone) {
        item.bytes = cluster_pack(cluster, message);
    }
    for (size_t i = 0; i < NODE_LIMIT && audience >> i != 0; i++) {
        if (audience >> i & 1 && cluster->fellows.slots[i].id != 0) {
            write_news(cluster, &cluster->fellows.slots[i], item);
        }
    }
    if (message->type == MESSAGE_PATH) {
        showing_review(cluster, ward);
    }
}

void showing_serve(struct cluster *cluster, struct fellow *fellow, bool afresh)
{
    fellow_set forgotten = afresh ? fellow_bit(cluster, fellow) : 0;
    for (size_t i = 0; i < cluster->wards.list.count; i++) {
        struct ward *ward = cluster->wards.list.items[i];
        ward->unsure |= ward->told & forgotten;
        ward->told &= ~forgotten;
        struct bounds ground;
        if (ward->authority == AUTHORITY_HELD && find_ground(cluster, ward, &ground)) {
            review_for(cluster, ward, fellow, ground);
        }
    }
}

void showing_lend(struct cluster *cluster, struct fellow *fellow, uint32_t id)
{
    struct ward *ward = wards_find(cluster, id);
    struct bounds ground;
    if (!ward || ward->holder == fellow->id || ward->told & fellow_bit(cluster, fellow) ||
        !find_ground(cluster, ward, &ground)) {
        return;
    }
    if (ward->authority == AUTHORITY_HELD) {
        ward->commander = fellow->id;
        ward->commanded_ms = cluster->now_ms;
        ward->told |= fellow_bit(cluster, fellow);
    }
    introduce(cluster, fellow, ward);
}

void showing_forget_fellow(struct cluster *cluster, const struct fellow *fellow)
{
    for (size_t i = 0; i < cluster->wards.list.count; i++) {
        cluster->wards.list.items[i]->told &= ~fellow_bit(cluster, fellow);
    }
}
