// Plays one crowd scene with Detour Crowd, and prints its figures as JSON.
//
// A scene is a text file with one statement a line, in metres. Characters count from 0.
//   ground X0 Z0 X1 Z1             the floor, a rectangle
//   wall X0 Z0 X1 Z1               a solid rectangle
//   grid FILE                      a Moving AI map of 1 m cells, whose blocked cells are solid
//   character X Z RADIUS SPEED
//   move MS CHARACTER X Z          an order, at that millisecond
//   stop MS CHARACTER
//   near DISTANCE                  how close to its goal a character counts as arrived (0.5)
//   seconds LIMIT                  the run ends then, or once every last order is fulfilled (60)
//
// An overlap is looked for after each tick. The other figures are those of tests/sim/crowd_scene.h.
#include "detour_tiles.h"

#include <recastnavigation/DetourCommon.h>
#include <recastnavigation/DetourCrowd.h>
#include <recastnavigation/DetourNavMeshBuilder.h>
#include <recastnavigation/DetourNavMeshQuery.h>
#include <recastnavigation/Recast.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <fstream>
#include <map>
#include <sstream>
#include <string>
#include <vector>

namespace
{

const char *const USAGE =
    "usage: bench_detour_crowd scene FILE [hz=20] [acceleration=8] [separation=0] [cell=0.1]\n"
    "                          [range=12]   how far a character looks for others, in radii";
constexpr float MESH_RADIUS = 0.4F; // a crowd has one mesh, whatever its characters' sizes
constexpr float HEIGHT = 2;
constexpr int TILE_CELLS = 256;

using position3 = std::array<float, 3>;
using option_map = std::map<std::string, double>;

struct rectangle {
    float x0 = 0;
    float z0 = 0;
    float x1 = 0;
    float z1 = 0;
    bool holds(float x, float z) const
    {
        return x >= x0 && x < x1 && z >= z0 && z < z1;
    }
};

struct scene_character {
    position3 start{};
    float radius = 0;
    float speed = 0;
};

struct scene_order {
    double time = 0;
    size_t character = 0;
    bool is_move = false;
    position3 goal{};
};

struct crowd_scene {
    rectangle ground;
    std::vector<rectangle> walls;
    std::vector<std::string> grid;
    std::vector<scene_character> characters;
    std::vector<scene_order> orders; // by time
    double near = 0.5;
    double seconds = 60;
};

void insist(bool ok, const std::string &complaint)
{
    if (!ok) {
        fprintf(stderr, "%s\n", complaint.c_str());
        exit(1);
    }
}

double cpu_microseconds()
{
    timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return double(now.tv_sec) * 1e6 + double(now.tv_nsec) / 1e3;
}

// ---- Reading

std::vector<std::string> read_grid(const std::string &path)
{
    std::ifstream in(path);
    std::vector<std::string> rows;
    std::string word;
    while (in >> word && word != "map") {
    }
    while (in >> word) {
        rows.push_back(word);
    }
    insist(!rows.empty(), "cannot read the map " + path);
    return rows;
}

bool read_statement(const std::string &kind, std::istream &in, crowd_scene &scene)
{
    if (kind == "ground" || kind == "wall") {
        rectangle &r = kind == "ground" ? scene.ground : scene.walls.emplace_back();
        return in >> r.x0 >> r.z0 >> r.x1 >> r.z1 && r.x0 < r.x1 && r.z0 < r.z1;
    }
    if (kind == "character") {
        scene_character &c = scene.characters.emplace_back();
        return in >> c.start[0] >> c.start[2] >> c.radius >> c.speed && c.radius > 0 && c.speed > 0;
    }
    if (kind == "move" || kind == "stop") {
        scene_order &o = scene.orders.emplace_back();
        o.is_move = kind == "move";
        in >> o.time >> o.character;
        o.time /= 1000;
        if (o.is_move) {
            in >> o.goal[0] >> o.goal[2];
        }
        return in && o.character < scene.characters.size();
    }
    if (std::string path; kind == "grid" && in >> path) {
        scene.grid = read_grid(path);
        return true;
    }
    return (kind == "near" && in >> scene.near) ||
           (kind == "seconds" && in >> scene.seconds && scene.seconds > 0);
}

crowd_scene read_scene(const std::string &path)
{
    std::ifstream in(path);
    insist(in.good(), "cannot open " + path);
    crowd_scene scene;
    for (std::string line; getline(in, line);) {
        std::istringstream words(line);
        if (std::string kind; words >> kind) {
            insist(read_statement(kind, words, scene), "cannot understand: " + line);
        }
    }
    insist(scene.ground.x0 < scene.ground.x1 && !scene.characters.empty(),
           "a scene needs ground and a character");
    std::stable_sort(scene.orders.begin(), scene.orders.end(),
                     [](const scene_order &a, const scene_order &b) { return a.time < b.time; });
    return scene;
}

option_map read_options(int argc, char **argv)
{
    option_map options{{"hz", 20},    {"acceleration", 8}, {"separation", 0},
                       {"cell", 0.1}, {"range", 12},       {"trips", 0}};
    for (int i = 3; i < argc; i++) {
        std::istringstream word(argv[i]);
        std::string name;
        insist(getline(word, name, '=') && options.count(name) && word >> options[name], USAGE);
    }
    insist(options["hz"] > 0 && options["cell"] > 0 && options["range"] > 0, USAGE);
    return options;
}

// ---- The mesh

bool is_floor(const crowd_scene &scene, float x, float z)
{
    if (!scene.ground.holds(x, z)) {
        return false;
    }
    if (!scene.grid.empty()) {
        const size_t column = size_t(std::max(x, 0.F));
        const size_t row = size_t(std::max(z, 0.F));
        if (row >= scene.grid.size() || column >= scene.grid[row].size() ||
            std::string(".GS").find(scene.grid[row][column]) == std::string::npos) {
            return false;
        }
    }
    return std::none_of(scene.walls.begin(), scene.walls.end(),
                        [&](const rectangle &wall) { return wall.holds(x, z); });
}

void add_tile(dtNavMesh &mesh, const crowd_scene &scene, float cell, int tile_x, int tile_z)
{
    const float cell_height = 0.25F;
    const int headroom = int(HEIGHT / cell_height);
    const int climb = 1;
    const int erosion = int(std::lround(MESH_RADIUS / cell));
    const int border = erosion + 3;
    const int side = TILE_CELLS + 2 * border;
    const position3 low{scene.ground.x0 + float(tile_x * TILE_CELLS - border) * cell, -cell_height,
                        scene.ground.z0 + float(tile_z * TILE_CELLS - border) * cell};
    const position3 high{low[0] + float(side) * cell, 2 * HEIGHT, low[2] + float(side) * cell};

    rcContext context(false);
    rcHeightfield field;
    insist(rcCreateHeightfield(&context, field, side, side, low.data(), high.data(), cell,
                               cell_height),
           "no memory for a tile");
    for (int z = 0; z < side; z++) {
        for (int x = 0; x < side; x++) {
            if (is_floor(scene, low[0] + (float(x) + 0.5F) * cell,
                         low[2] + (float(z) + 0.5F) * cell)) {
                rcAddSpan(&context, field, x, z, 0, 1, RC_WALKABLE_AREA, climb);
            }
        }
    }
    rcCompactHeightfield compact;
    insist(rcBuildCompactHeightfield(&context, headroom, climb, field, compact),
           "cannot compact a tile");
    if (compact.spanCount == 0) {
        return;
    }
    rcContourSet contours;
    insist(rcErodeWalkableArea(&context, erosion, compact) &&
               rcBuildDistanceField(&context, compact) &&
               rcBuildRegions(&context, compact, border, 0, 400) &&
               rcBuildContours(&context, compact, 1.0F, 0, contours),
           "cannot outline a tile");
    if (contours.nconts == 0) {
        return;
    }
    rcPolyMesh polygons;
    insist(rcBuildPolyMesh(&context, contours, DT_VERTS_PER_POLYGON, polygons) &&
               polygons.npolys <= mesh.getParams()->maxPolys,
           "cannot mesh a tile");
    if (polygons.npolys == 0) {
        return;
    }
    dtNavMeshCreateParams tile = tile_settings(polygons, headroom, climb);
    tile.tileX = tile_x;
    tile.tileY = tile_z;
    tile.walkableRadius = MESH_RADIUS;
    unsigned char *bytes = nullptr;
    int size = 0;
    insist(dtCreateNavMeshData(&tile, &bytes, &size) &&
               dtStatusSucceed(mesh.addTile(bytes, size, DT_TILE_FREE_DATA, 0, nullptr)),
           "cannot add a tile");
}

void build_mesh(dtNavMesh &mesh, const crowd_scene &scene, float cell)
{
    const rectangle &ground = scene.ground;
    const float side = TILE_CELLS * cell;
    const int across = int(std::ceil((ground.x1 - ground.x0) / side));
    const int down = int(std::ceil((ground.z1 - ground.z0) / side));
    // A polygon's reference has 22 bits to share between its tile and itself.
    const int tile_bits = int(dtIlog2(dtNextPow2(across * down)));
    insist(tile_bits <= 14, "too many tiles: use a larger cell");
    const dtNavMeshParams layout{
        {ground.x0, 0, ground.z0}, side, side, across * down, 1 << (22 - tile_bits)};
    insist(dtStatusSucceed(mesh.init(&layout)), "cannot make the mesh");
    for (int z = 0; z < down; z++) {
        for (int x = 0; x < across; x++) {
            add_tile(mesh, scene, cell, x, z);
        }
    }
}

// ---- The run

// The settings are those of Recast's demo, with its best grade of avoidance.
void fill_crowd(dtCrowd &crowd, dtNavMesh &mesh, const crowd_scene &scene,
                const option_map &options)
{
    float largest = 0;
    for (const scene_character &c : scene.characters) {
        largest = std::max(largest, c.radius);
    }
    insist(crowd.init(int(scene.characters.size()), largest, &mesh), "cannot make the crowd");
    dtObstacleAvoidanceParams avoidance = *crowd.getObstacleAvoidanceParams(0);
    avoidance.velBias = 0.5F;
    avoidance.adaptiveDivs = 7;
    avoidance.adaptiveRings = 3;
    avoidance.adaptiveDepth = 3;
    crowd.setObstacleAvoidanceParams(0, &avoidance);

    for (const scene_character &c : scene.characters) {
        dtCrowdAgentParams agent{};
        agent.radius = c.radius;
        agent.height = HEIGHT;
        agent.maxSpeed = c.speed;
        agent.maxAcceleration = float(options.at("acceleration"));
        agent.separationWeight = float(options.at("separation"));
        agent.collisionQueryRange = float(options.at("range")) * c.radius;
        agent.pathOptimizationRange = 30 * c.radius;
        agent.updateFlags = DT_CROWD_ANTICIPATE_TURNS | DT_CROWD_OPTIMIZE_VIS |
                            DT_CROWD_OPTIMIZE_TOPO | DT_CROWD_OBSTACLE_AVOIDANCE |
                            (agent.separationWeight > 0 ? DT_CROWD_SEPARATION : 0);
        const int index = crowd.addAgent(c.start.data(), &agent);
        insist(index >= 0 && crowd.getAgent(index)->state == DT_CROWDAGENT_STATE_WALKING,
               "a character starts off the mesh");
    }
}

// One move, from when it is given until another order replaces it.
struct crowd_trip {
    bool active = false;
    position3 from{};
    position3 goal{};
    double began = 0;
    double arrived = -1;
};

class crowd_run
{
  public:
    crowd_run(const crowd_scene &scene, const option_map &options)
        : scene(scene), tick(1 / options.at("hz")), trips(scene.characters.size())
    {
        build_mesh(mesh, scene, float(options.at("cell")));
        insist(dtStatusSucceed(query.init(&mesh, 65535)), "cannot make a query");
        fill_crowd(crowd, mesh, scene, options);
    }

    void play()
    {
        size_t next = 0;
        for (long ticks = 1; now < scene.seconds; ticks++) {
            for (; next < scene.orders.size() && scene.orders[next].time <= now; next++) {
                give(scene.orders[next]);
            }
            const double before = cpu_microseconds();
            crowd.update(float(tick), nullptr);
            cpu += cpu_microseconds() - before;
            now = double(ticks) * tick;
            note_overlaps();
            if (note_arrivals() && next == scene.orders.size()) {
                break;
            }
        }
        for (size_t i = 0; i < trips.size(); i++) {
            note_pace(i);
        }
    }

    void print() const
    {
        int ordered = 0;
        int arrived = 0;
        double last = 0;
        for (const crowd_trip &trip : trips) {
            ordered += trip.active;
            arrived += trip.active && trip.arrived >= 0;
            last = trip.active ? std::max(last, trip.arrived) : last;
        }
        printf("{\"arrived\":%d,\"ordered\":%d,\"last_s\":%.2f,\"pace\":%.3f,"
               "\"worst_overlap_mm\":%.0f,\"us_per_char_s\":%.1f}\n",
               arrived, ordered, last, possible > 0 ? gained / possible : 0, worst_overlap * 1000,
               cpu / (double(trips.size()) * now));
    }

  private:
    const float *position(size_t i)
    {
        return crowd.getAgent(int(i))->npos;
    }

    // Moves the point onto the mesh, and returns its polygon.
    dtPolyRef locate(position3 &point) const
    {
        dtPolyRef polygon = 0;
        const position3 wanted = point;
        query.findNearestPoly(wanted.data(), crowd.getQueryHalfExtents(), crowd.getFilter(0),
                              &polygon, point.data());
        return polygon;
    }

    void give(const scene_order &order)
    {
        note_pace(order.character);
        crowd_trip &trip = trips[order.character];
        trip = {order.is_move, {}, order.goal, order.time};
        dtVcopy(trip.from.data(), position(order.character));
        const double before = cpu_microseconds();
        if (position3 goal = order.goal; order.is_move) {
            const dtPolyRef polygon = locate(goal);
            crowd.requestMoveTarget(int(order.character), polygon, goal.data());
        } else {
            crowd.resetMoveTarget(int(order.character));
        }
        cpu += cpu_microseconds() - before;
    }

    void note_pace(size_t i)
    {
        if (const crowd_trip &trip = trips[i]; trip.active) {
            const double distance = dtVdist2D(trip.from.data(), trip.goal.data());
            gained += distance - dtVdist2D(position(i), trip.goal.data());
            possible += std::min(distance, scene.characters[i].speed * (now - trip.began));
        }
    }

    // Returns whether everyone has arrived.
    bool note_arrivals()
    {
        bool all = true;
        for (size_t i = 0; i < trips.size(); i++) {
            if (crowd_trip &trip = trips[i]; trip.active && trip.arrived < 0) {
                if (dtVdist2D(position(i), trip.goal.data()) <= scene.near) {
                    trip.arrived = now;
                } else {
                    all = false;
                }
            }
        }
        return all;
    }

    void note_overlaps()
    {
        struct body_disc {
            float left;
            float x;
            float z;
            float radius;
        };
        std::vector<body_disc> discs;
        for (size_t i = 0; i < trips.size(); i++) {
            const float *at = position(i);
            const float radius = scene.characters[i].radius;
            discs.push_back({at[0] - radius, at[0], at[2], radius});
        }
        std::sort(discs.begin(), discs.end(),
                  [](const body_disc &a, const body_disc &b) { return a.left < b.left; });
        for (auto a = discs.begin(); a != discs.end(); ++a) {
            for (auto b = a + 1; b != discs.end() && b->left < a->x + a->radius; ++b) {
                const float depth = a->radius + b->radius - std::hypot(a->x - b->x, a->z - b->z);
                worst_overlap = std::max<double>(worst_overlap, depth);
            }
        }
    }

    const crowd_scene &scene;
    const double tick;
    std::vector<crowd_trip> trips;
    dtNavMesh mesh;
    dtNavMeshQuery query;
    dtCrowd crowd;
    double now = 0;
    double cpu = 0;
    double gained = 0;
    double possible = 0;
    double worst_overlap = 0;
};

} // namespace

int main(int argc, char **argv)
{
    use_huge_pages();
    insist(argc >= 3, USAGE);
    const option_map options = read_options(argc, argv);
    const crowd_scene scene = read_scene(argv[2]);
    crowd_run run(scene, options);
    run.play();
    run.print();
}
