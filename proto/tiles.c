#include "proto/tiles.h"

#include "shared/base/varint.h"

enum {
    NUMBER_LIMIT_BYTES = 5,
    LINK_OPEN = 1,
    LINK_ONE_WAY = 2,
    LINK_STEP = 4,
    // The next bit says the same of the link's second end.
    LINK_FIRST_ENTRANCE = 8,
    LINK_KIND_SHIFT = 5,
    LINK_KIND_MASK = 7,
};

// Each point is written as its difference from the one before.
struct tile_writer {
    byte_array *out;
    struct point3 last;
};

static void put_number(struct tile_writer *writer, int64_t value)
{
    byte_array *out = writer->out;
    ARRAY_RESERVE(*out, out->count + VARINT_LIMIT_BYTES);
    out->count += varint_write(out->items + out->count, zigzag_encode(value));
}

static void put_point(struct tile_writer *writer, struct point3 point)
{
    put_number(writer, (int64_t)point.x - writer->last.x);
    put_number(writer, (int64_t)point.y - writer->last.y);
    put_number(writer, (int64_t)point.z - writer->last.z);
    writer->last = point;
}

static void put_direction(struct tile_writer *writer, struct point2 direction)
{
    put_number(writer, direction.x);
    put_number(writer, direction.z);
}

static void put_link(struct tile_writer *writer, const struct ground_link *link)
{
    put_number(writer, link->is_open * LINK_OPEN + link->is_one_way * LINK_ONE_WAY +
                           (link->number == GROUND_NO_LINK) * LINK_STEP +
                           (link->ends[0].is_entrance + 2 * link->ends[1].is_entrance) *
                               LINK_FIRST_ENTRANCE +
                           ((int64_t)link->kind << LINK_KIND_SHIFT));
    for (size_t i = 0; i < COUNT_OF(link->ends); i++) {
        put_point(writer, link->ends[i].at);
        put_number(writer, (int64_t)link->ends[i].ground_y - link->ends[i].at.y);
    }
    put_direction(writer, link->ascent);
    put_number(writer, link->speed_mm_s);
}

void tile_pack(byte_array *out, const struct ground_tile *tile)
{
    struct tile_writer writer = {out,
                                 at_height(ground_tile_bounds(tile->column, tile->row).min, 0)};
    put_number(&writer, (int64_t)tile->walls.count);
    for (size_t i = 0; i < tile->walls.count; i++) {
        put_point(&writer, tile->walls.items[i].from);
        put_point(&writer, tile->walls.items[i].to);
        put_direction(&writer, tile->walls.items[i].onward);
    }
    put_number(&writer, (int64_t)tile->facets.count);
    for (size_t i = 0; i < 3 * tile->facets.count; i++) {
        put_point(&writer, tile->facets.items[i / 3].corners[i % 3]);
    }
    put_number(&writer, (int64_t)tile->links.count);
    for (size_t i = 0; i < tile->links.count; i++) {
        put_link(&writer, &tile->links.items[i]);
    }
}

// After a fault, every number reads as the least that is allowed.
struct tile_reader {
    struct bytes rest;
    struct point3 last;
    struct bounds reach;
    bool is_faulty;
};

// Reads a number that must lie in a range once `base` has been added to it.
static int32_t take_number(struct tile_reader *reader, int32_t base, int32_t low, int32_t high)
{
    uint64_t zigzag = 0;
    size_t size = varint_read(reader->rest.data, reader->rest.size, NUMBER_LIMIT_BYTES, &zigzag);
    int64_t value = base + zigzag_decode(zigzag);
    reader->is_faulty = reader->is_faulty || size == 0 || value < low || value > high;
    if (reader->is_faulty) {
        return low;
    }
    reader->rest = (struct bytes){reader->rest.data + size, reader->rest.size - size};
    return (int32_t)value;
}

static int32_t take_height(struct tile_reader *reader)
{
    return take_number(reader, reader->last.y, -COORDINATE_LIMIT_MM, COORDINATE_LIMIT_MM);
}

static struct point3 take_point(struct tile_reader *reader)
{
    struct bounds reach = reader->reach;
    reader->last.x = take_number(reader, reader->last.x, reach.min.x, reach.max.x);
    reader->last.y = take_height(reader);
    reader->last.z = take_number(reader, reader->last.z, reach.min.z, reach.max.z);
    return reader->last;
}

static struct point2 take_direction(struct tile_reader *reader)
{
    struct point2 direction;
    direction.x = take_number(reader, 0, -GROUND_TILE_REACH_MM, GROUND_TILE_REACH_MM);
    direction.z = take_number(reader, 0, -GROUND_TILE_REACH_MM, GROUND_TILE_REACH_MM);
    return direction;
}

static struct ground_wall take_wall(struct tile_reader *reader)
{
    struct ground_wall wall;
    wall.from = take_point(reader);
    wall.to = take_point(reader);
    wall.onward = take_direction(reader);
    return wall;
}

static struct ground_facet take_facet(struct tile_reader *reader)
{
    struct ground_facet facet;
    for (size_t i = 0; i < COUNT_OF(facet.corners); i++) {
        facet.corners[i] = take_point(reader);
    }
    return facet;
}

static struct ground_link take_link(struct tile_reader *reader)
{
    uint32_t flags = (uint32_t)take_number(reader, 0, 0, INT32_MAX);
    struct ground_link link = {
        .is_open = flags & LINK_OPEN,
        .is_one_way = flags & LINK_ONE_WAY,
        .number = flags & LINK_STEP ? GROUND_NO_LINK : 0,
        .kind = flags >> LINK_KIND_SHIFT & LINK_KIND_MASK,
    };
    for (size_t i = 0; i < COUNT_OF(link.ends); i++) {
        link.ends[i].is_entrance = flags >> i & LINK_FIRST_ENTRANCE;
        link.ends[i].at = take_point(reader);
        link.ends[i].ground_y = take_height(reader);
    }
    link.ascent = take_direction(reader);
    link.speed_mm_s = take_number(reader, 0, 0, MOTION_SPEED_LIMIT_MM_S);
    return link;
}

// Every item takes several bytes, so no true count exceeds the bytes that are left.
static int32_t take_count(struct tile_reader *reader)
{
    return take_number(reader, 0, 0, (int32_t)reader->rest.size);
}

bool tile_unpack(struct bytes bytes, struct ground_tile *tile, struct error *error)
{
    struct bounds square = ground_tile_bounds(tile->column, tile->row);
    struct tile_reader reader = {bytes, at_height(square.min, 0),
                                 .reach = bounds_grown(square, GROUND_TILE_REACH_MM)};
    for (int32_t left = take_count(&reader); left > 0 && !reader.is_faulty; left--) {
        ARRAY_PUSH(tile->walls, take_wall(&reader));
    }
    for (int32_t left = take_count(&reader); left > 0 && !reader.is_faulty; left--) {
        ARRAY_PUSH(tile->facets, take_facet(&reader));
    }
    for (int32_t left = take_count(&reader); left > 0 && !reader.is_faulty; left--) {
        ARRAY_PUSH(tile->links, take_link(&reader));
    }
    return !reader.is_faulty ||
           error_set(error, "tile.contents: the bytes end too soon, or a number is out of range");
}
