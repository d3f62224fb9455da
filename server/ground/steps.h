// The steps of an import, in their order, and the state that they share. docs/meshes.md describes
// the method.
//
// A piece is a convex part of a ground face that has room to stand on it. Pieces of one floor do
// not overlap. Each stretch of a piece's edge is either a seam, which leads to another piece, or a
// rim, which does not.
#pragma once

#include "ground/faces.h"
#include "ground/stages.h"
#include "world/mesh_ground.h"

// A zeroed struct is empty.
struct pieces {
    struct convex_list plans;
    // This is the face on which each piece lies.
    index_array faces;
};

struct seam {
    struct point2 from;
    struct point2 to;
    uint32_t other_piece;
};

// The piece lies on the rim's left.
struct rim {
    struct fine_point from;
    struct fine_point to;
    uint32_t piece;
    // This is the wall that stands for it, or MESH_NONE.
    uint32_t wall;
};

// The seams of piece i are those from `first_seam[i]` up to `first_seam[i + 1]`, and its rims
// likewise. Of two pieces that meet, at least one has a seam to the other.
struct stitching {
    volume_tree piece_tree;
    // For each face, the piece that is the whole of it, or MESH_NONE.
    index_array whole_pieces;
    ARRAY(struct seam) seams;
    ARRAY(struct rim) rims;
    index_array first_seam;
    index_array first_rim;
};

struct island {
    index_array pieces;
    // It has no room for a character of the default radius.
    bool is_ledge;
};

struct import {
    // This is the world's height, less the slack.
    int32_t headroom_mm;
    int32_t default_radius_mm;
    // These are all the radii of the world, in ascending order.
    const int32_t *radii_mm;
    size_t radius_count;
    // These two are as in `struct world_mesh`, and hold for all the faces.
    bool is_navmesh;
    int32_t inset_mm;
    // This is the highest climb of any face.
    int32_t climb_mm;
    // Some face allows drops.
    bool has_drops;
    struct effort *effort;

    face_array faces;
    // This tree and these twins leave out the fillers, which come last.
    volume_tree face_tree;
    index_array twins;
    // For each of the level's faces, whether other ground lies on some of it.
    bool *is_covered;
    struct pieces pieces;
    struct stitching stitching;
    ARRAY(struct island) islands;
    // For each piece, its island. A piece that is no ground after all has one of the two below.
    index_array piece_islands;
    // For each piece and one more, the number of its first facet.
    index_array first_facets;
    // The result is appended to this.
    struct mesh_ground *ground;
};

#define ISLAND_TOO_SMALL (UINT32_MAX - 1)
#define ISLAND_IN_SOLID UINT32_MAX

static inline size_t piece_count(const struct import *import)
{
    return import->pieces.faces.count;
}

static inline struct convex piece_plan(const struct import *import, uint32_t piece)
{
    return convex_list_get(&import->pieces.plans, piece);
}

static inline const struct face *piece_face(const struct import *import, uint32_t piece)
{
    return &import->faces.items[import->pieces.faces.items[piece]];
}

static inline struct plane piece_plane(const struct import *import, uint32_t piece)
{
    return face_plane(piece_face(import, piece));
}

static inline struct volume piece_volume(const struct import *import, uint32_t piece)
{
    struct plane plane = piece_plane(import, piece);
    return plane_volume(&plane, piece_plan(import, piece));
}

static inline bool piece_is_ground(const struct import *import, uint32_t piece)
{
    return import->piece_islands.items[piece] < ISLAND_TOO_SMALL;
}

static inline void note_crowded(struct mesh_ground *ground, struct point3 place, size_t count)
{
    ground->crowded_at = ground->crowded_count > 0 ? ground->crowded_at : place;
    ground->crowded_count += (uint32_t)count;
}

// Makes blockers of the upward faces that form no surface large enough for a foot. Returns, for
// each face, whether it is loose: still upward, but in a small surface. Release that with free().
bool *demote_crumbs(struct import *import, const uint32_t *vertices, size_t vertex_count);

// Makes blockers of the loose faces that lie among very many others.
void demote_heaps(struct import *import, const bool *is_loose);

void find_bevels(struct import *import);

// Appends a whole piece for each ground face that does not cost 0, from `first_face` on.
void pieces_add_faces(struct pieces *pieces, const face_array *faces, size_t first_face);
void pieces_append(struct pieces *pieces, const struct pieces *more);
void pieces_finish(struct pieces *pieces);
// Replaces the pieces with what the faces in a tree leave of them.
void pieces_cut(struct import *import, struct pieces *pieces, const volume_tree *cutters);

// Replaces the import's stitching. Pieces may only have been added since it was last made.
void stitch_pieces(struct import *import);
void stitching_finish(struct stitching *stitching);

// Appends a filler's two faces for each crack between the rims.
void fill_cracks(struct import *import);

// Finds the islands, less those that are too small or lie inside a solid.
void find_islands(struct import *import);
volume_tree index_rims(const struct import *import);
// Does a point of a piece keep a radius from the rims of its island? `rims` is from index_rims.
bool piece_has_room_at(const struct import *import, const volume_tree *rims, uint32_t piece,
                       struct fine_point point, int32_t radius_mm, int64_t *work);
// Is the space above a piece enclosed by the backs of faces?
bool piece_is_in_solid(const struct import *import, uint32_t piece, int64_t *work);
// Is an island the whole inside of a closed shell that stands on other ground, double-sided or not?
bool island_is_in_block(const struct import *import, const struct island *island, int64_t *work);

// Chains the rims and simplifies them into the ground's walls.
void make_walls(struct import *import);

// Adds the ground's drops.
void find_drops(struct import *import);

// Adds the ground's facets, twins and fringes.
void make_facets(struct import *import);
// Fills in the twins. `wholes` has the facet that is the whole of each face, or MESH_NONE if other
// ground lies on that face.
void join_facets(const struct import *import, const uint32_t *wholes);

// Divides each island into sheets, and adds those and their borders to the ground.
void make_sheets(struct import *import);

// Renumbers the facets, once every import is done and before any tree of them is built.
void order_facets(struct mesh_ground *ground);
