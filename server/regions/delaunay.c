// Points go in by Lawson's flips and walls by Sloan's: flip the edges that cross a wall until none
// does, then flip whatever is no longer Delaunay.
#include "regions/delaunay.h"

static uint32_t next_of(const struct delaunay *mesh, uint32_t edge)
{
    return mesh->edges.items[edge].next;
}

static uint32_t previous_of(const struct delaunay *mesh, uint32_t edge)
{
    return next_of(mesh, next_of(mesh, edge));
}

static uint32_t origin_of(const struct delaunay *mesh, uint32_t edge)
{
    return mesh->edges.items[edge].origin;
}

static struct point2 tail_of(const struct delaunay *mesh, uint32_t edge)
{
    return mesh->points.items[origin_of(mesh, edge)];
}

static struct point2 head_of(const struct delaunay *mesh, uint32_t edge)
{
    return tail_of(mesh, edge ^ 1);
}

// The corner of an edge's triangle that is not on the edge.
static struct point2 apex_of(const struct delaunay *mesh, uint32_t edge)
{
    return head_of(mesh, next_of(mesh, edge));
}

static int64_t side_of(const struct delaunay *mesh, uint32_t edge, struct point2 point)
{
    return turn(tail_of(mesh, edge), head_of(mesh, edge), point);
}

static uint32_t add_vertex(struct delaunay *mesh, struct point2 point)
{
    ARRAY_PUSH(mesh->points, point);
    ARRAY_PUSH(mesh->leaving, 0);
    return (uint32_t)mesh->points.count - 1;
}

static uint32_t add_edge(struct delaunay *mesh, uint32_t from, uint32_t to)
{
    uint32_t edge = (uint32_t)mesh->edges.count;
    ARRAY_PUSH(mesh->edges, (struct delaunay_edge){.origin = from});
    ARRAY_PUSH(mesh->edges, (struct delaunay_edge){.origin = to});
    mesh->leaving.items[from] = edge;
    return edge;
}

static void make_triangle(struct delaunay *mesh, uint32_t a, uint32_t b, uint32_t c)
{
    mesh->edges.items[a].next = b;
    mesh->edges.items[b].next = c;
    mesh->edges.items[c].next = a;
}

static void fix_edge(struct delaunay *mesh, uint32_t edge)
{
    mesh->edges.items[edge].fixed = true;
    mesh->edges.items[edge ^ 1].fixed = true;
}

void delaunay_init(struct delaunay *mesh, struct bounds bounds)
{
    *mesh = (struct delaunay){0};
    add_vertex(mesh, (struct point2){bounds.min.x - 1, bounds.min.z - 1});
    add_vertex(mesh, (struct point2){bounds.min.x - 1, bounds.max.z + 1});
    add_vertex(mesh, (struct point2){bounds.max.x + 1, bounds.max.z + 1});
    add_vertex(mesh, (struct point2){bounds.max.x + 1, bounds.min.z - 1});
    uint32_t sides[DELAUNAY_FRAME_VERTICES];
    for (uint32_t i = 0; i < DELAUNAY_FRAME_VERTICES; i++) {
        sides[i] = add_edge(mesh, i, (i + 1) % DELAUNAY_FRAME_VERTICES);
        fix_edge(mesh, sides[i]);
    }
    uint32_t diagonal = add_edge(mesh, 2, 0);
    make_triangle(mesh, sides[0], sides[1], diagonal);
    make_triangle(mesh, sides[2], sides[3], diagonal ^ 1);
}

void delaunay_finish(struct delaunay *mesh)
{
    ARRAY_FREE(mesh->points);
    ARRAY_FREE(mesh->leaving);
    ARRAY_FREE(mesh->edges);
    ARRAY_FREE(mesh->suspects);
    ARRAY_FREE(mesh->crossing);
}

// Swaps an edge for the other diagonal of its two triangles.
static void flip(struct delaunay *mesh, uint32_t edge)
{
    uint32_t twin = edge ^ 1;
    uint32_t rim[] = {next_of(mesh, edge), previous_of(mesh, edge), next_of(mesh, twin),
                      previous_of(mesh, twin)};
    mesh->leaving.items[origin_of(mesh, twin)] = rim[0];
    mesh->leaving.items[origin_of(mesh, edge)] = rim[2];
    mesh->edges.items[twin].origin = origin_of(mesh, rim[1]);
    mesh->edges.items[edge].origin = origin_of(mesh, rim[3]);
    make_triangle(mesh, edge, rim[1], rim[2]);
    make_triangle(mesh, twin, rim[3], rim[0]);
    for (size_t i = 0; i < COUNT_OF(rim); i++) {
        ARRAY_PUSH(mesh->suspects, rim[i]);
    }
}

// Is the apex across the edge strictly inside the circle round the edge's own triangle?
static bool breaks_delaunay(const struct delaunay *mesh, uint32_t edge)
{
    struct point2 across = apex_of(mesh, edge ^ 1);
    struct point2 a = point2_sub(tail_of(mesh, edge), across);
    struct point2 b = point2_sub(head_of(mesh, edge), across);
    struct point2 c = point2_sub(apex_of(mesh, edge), across);
    int128 determinant = (int128)dot(a, a) * cross(b, c) + (int128)dot(b, b) * cross(c, a) +
                         (int128)dot(c, c) * cross(a, b);
    return determinant > 0;
}

static void restore_delaunay(struct delaunay *mesh)
{
    while (mesh->suspects.count > 0) {
        uint32_t edge = mesh->suspects.items[--mesh->suspects.count];
        if (!mesh->edges.items[edge].fixed && breaks_delaunay(mesh, edge)) {
            flip(mesh, edge);
        }
    }
}

// Returns an edge of a triangle that covers the point. In a Delaunay triangulation, a walk that
// crosses any edge with the point beyond it never goes round in a circle.
static uint32_t locate(const struct delaunay *mesh, struct point2 point)
{
    uint32_t edge = ARRAY_LAST(mesh->leaving);
    if (side_of(mesh, edge, point) < 0) {
        edge ^= 1;
    }
    for (;;) {
        if (side_of(mesh, next_of(mesh, edge), point) < 0) {
            edge = next_of(mesh, edge) ^ 1;
        } else if (side_of(mesh, previous_of(mesh, edge), point) < 0) {
            edge = previous_of(mesh, edge) ^ 1;
        } else {
            return edge;
        }
    }
}

uint32_t delaunay_add_point(struct delaunay *mesh, struct point2 point)
{
    uint32_t found = locate(mesh, point);
    uint32_t rim[] = {found, next_of(mesh, found), previous_of(mesh, found)};
    uint32_t vertex = add_vertex(mesh, point);
    uint32_t spokes[3];
    for (size_t i = 0; i < 3; i++) {
        spokes[i] = add_edge(mesh, vertex, origin_of(mesh, rim[i]));
    }
    for (size_t i = 0; i < 3; i++) {
        make_triangle(mesh, spokes[i], rim[i], spokes[(i + 1) % 3] ^ 1);
    }
    for (size_t i = 0; i < 3; i++) {
        // A point on an edge leaves a triangle with no area, which the flip removes.
        if (side_of(mesh, rim[i], point) == 0) {
            flip(mesh, rim[i]);
        } else {
            ARRAY_PUSH(mesh->suspects, rim[i]);
        }
    }
    restore_delaunay(mesh);
    return vertex;
}

// Finds the edge from a vertex that points at `target`, or else the last one to the right of it.
static uint32_t edge_towards(const struct delaunay *mesh, uint32_t vertex, struct point2 target)
{
    uint32_t edge = mesh->leaving.items[vertex];
    for (;;) {
        uint32_t following = previous_of(mesh, edge) ^ 1;
        if (side_of(mesh, edge, target) >= 0 && side_of(mesh, following, target) < 0) {
            return edge;
        }
        edge = following;
    }
}

// Lists the edges that the line crosses, from `edge` on, until it meets a vertex.
static bool list_crossing(struct delaunay *mesh, uint32_t edge, struct point2 from,
                          struct point2 to)
{
    mesh->crossing.count = 0;
    while (!mesh->edges.items[edge].fixed) {
        ARRAY_PUSH(mesh->crossing, edge);
        int64_t side = turn(from, to, apex_of(mesh, edge ^ 1));
        if (side == 0) {
            return true;
        }
        edge = side > 0 ? next_of(mesh, edge ^ 1) : previous_of(mesh, edge ^ 1);
    }
    return false;
}

static bool straddles(const struct delaunay *mesh, uint32_t edge, struct point2 a, struct point2 b)
{
    return sign_of(turn(a, b, tail_of(mesh, edge))) * sign_of(turn(a, b, head_of(mesh, edge))) < 0;
}

static void flip_crossing(struct delaunay *mesh, struct point2 from, struct point2 to)
{
    while (mesh->crossing.count > 0) {
        size_t kept = 0;
        for (size_t i = 0; i < mesh->crossing.count; i++) {
            uint32_t edge = mesh->crossing.items[i];
            if (straddles(mesh, edge, apex_of(mesh, edge), apex_of(mesh, edge ^ 1))) {
                flip(mesh, edge);
            }
            if (straddles(mesh, edge, from, to)) {
                mesh->crossing.items[kept++] = edge;
            } else {
                ARRAY_PUSH(mesh->suspects, edge);
            }
        }
        mesh->crossing.count = kept;
    }
}

bool delaunay_add_wall(struct delaunay *mesh, uint32_t from, uint32_t to)
{
    struct point2 target = mesh->points.items[to];
    while (from != to) {
        uint32_t edge = edge_towards(mesh, from, target);
        if (side_of(mesh, edge, target) == 0) {
            fix_edge(mesh, edge);
            mesh->edges.items[edge].walls++;
            mesh->edges.items[edge ^ 1].walls--;
            from = origin_of(mesh, edge ^ 1);
            restore_delaunay(mesh);
        } else if (list_crossing(mesh, next_of(mesh, edge), mesh->points.items[from], target)) {
            flip_crossing(mesh, mesh->points.items[from], target);
        } else {
            return false;
        }
    }
    return true;
}
