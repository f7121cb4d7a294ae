/* moonsteer's C interface. It is generated from the Rust source, and docs/c.md is its manual.
 *
 * - A function returns MOONSTEER_STATUS_OK, or else changes nothing and leaves its reason in
 *   moonsteer_last_error(). Its answer goes in its last argument, `out`.
 * - Text is UTF-8 and ends with a zero. A pointer may be NULL only where that is said. What you pass in is copied.
 * - Text, lists and pointers in an answer are lent. They last for this frame and the next, and always until this
 *   thread has called the same function 8 more times, or ends. Do not free them. A handle is yours to free.
 * - Start each struct from all zeros, and set its fields by name. */

#ifndef MOONSTEER_H
#define MOONSTEER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// In place of an agent's id, where there is none.
#define MOONSTEER_NO_AGENT 18446744073709551615ull

// A fingerprint of this header's declarations.
#define MOONSTEER_INTERFACE 1433112897

typedef enum MoonsteerStatus {
  MOONSTEER_STATUS_OK,
  // A null pointer, text that is not UTF-8, or a number that is not in its enum.
  MOONSTEER_STATUS_BAD_ARGUMENT,
  // A NaN, an unknown name, or something out of range or past a limit.
  MOONSTEER_STATUS_INVALID,
  // A pack or a scene has errors. `moonsteer_last_diagnostics` lists them.
  MOONSTEER_STATUS_FILES,
  MOONSTEER_STATUS_NO_SUCH_AGENT,
  MOONSTEER_STATUS_NO_SUCH_BEHAVIOUR,
  MOONSTEER_STATUS_NO_SUCH_OBSTACLE,
  MOONSTEER_STATUS_NO_SUCH_REGION,
  MOONSTEER_STATUS_NO_SUCH_LINK,
  MOONSTEER_STATUS_BAD_SAVE,
  // The system refused a file, a thread or a port.
  MOONSTEER_STATUS_IO,
  // Another thread, or the call that this callback came from, is using the handle.
  MOONSTEER_STATUS_BUSY,
  // A fault in moonsteer. All that can now be done with the handle is to free it.
  MOONSTEER_STATUS_PANICKED,
  // The header and the library are of different releases.
  MOONSTEER_STATUS_WRONG_RELEASE,
} MoonsteerStatus;

typedef enum MoonsteerValueKind {
  MOONSTEER_VALUE_KIND_NIL,
  MOONSTEER_VALUE_KIND_NUMBER,
  MOONSTEER_VALUE_KIND_BOOL,
  MOONSTEER_VALUE_KIND_TEXT,
  MOONSTEER_VALUE_KIND_VECTOR,
  MOONSTEER_VALUE_KIND_AGENT,
  MOONSTEER_VALUE_KIND_LIST,
  MOONSTEER_VALUE_KIND_RECORD,
} MoonsteerValueKind;

typedef enum MoonsteerAxes {
  // The same as moonsteer's.
  MOONSTEER_AXES_Z_UP,
  // A right-handed 3D game whose ground is x and z.
  MOONSTEER_AXES_Y_UP,
  // A 2D game whose y points down the screen.
  MOONSTEER_AXES_Y_DOWN,
  // As in Unity.
  MOONSTEER_AXES_Y_UP_LEFT_HANDED,
  // As in Unreal.
  MOONSTEER_AXES_Z_UP_LEFT_HANDED,
} MoonsteerAxes;

typedef enum MoonsteerSpace {
  // z stays 0, or follows the ground of a level.
  MOONSTEER_SPACE_PLANE,
  // z is free, for birds and fish.
  MOONSTEER_SPACE_VOLUME,
} MoonsteerSpace;

typedef enum MoonsteerEdge {
  // An agent stops, as at a wall.
  MOONSTEER_EDGE_SOLID,
  // An agent comes back on the other side.
  MOONSTEER_EDGE_WRAP,
} MoonsteerEdge;

typedef enum MoonsteerUp {
  // Y for a file, and Z for triangles.
  MOONSTEER_UP_USUAL,
  MOONSTEER_UP_Y,
  MOONSTEER_UP_Z,
  // As in Unity.
  MOONSTEER_UP_Y_LEFT_HANDED,
  // As in Unreal.
  MOONSTEER_UP_Z_LEFT_HANDED,
} MoonsteerUp;

// Something that scripts may do only if the game allows it.
typedef enum MoonsteerPower {
  MOONSTEER_POWER_SPAWN,
  MOONSTEER_POWER_DESPAWN,
  MOONSTEER_POWER_BECOME,
  MOONSTEER_POWER_PUSH,
} MoonsteerPower;

// Each names the fields of `MoonsteerEvent` that it fills. Pass over any kind that you do not know.
typedef enum MoonsteerEventKind {
  // `agent`, `name`, `value`
  MOONSTEER_EVENT_KIND_EMITTED,
  // `agent`, `from`, `to`
  MOONSTEER_EVENT_KIND_STATE_CHANGED,
  // `agent`, `behaviour`, `parent`
  MOONSTEER_EVENT_KIND_SPAWNED,
  // `agent`
  MOONSTEER_EVENT_KIND_DESPAWNED,
  // `agent`
  MOONSTEER_EVENT_KIND_STALLED,
  // `agent`, `goal`
  MOONSTEER_EVENT_KIND_UNREACHABLE,
  // `agent`, `link`
  MOONSTEER_EVENT_KIND_LINK_ENTERED,
  // `agent`, `link`
  MOONSTEER_EVENT_KIND_LINK_LEFT,
  MOONSTEER_EVENT_KIND_RELOADED,
  // `diagnostics`
  MOONSTEER_EVENT_KIND_RELOAD_FAILED,
  // `agent`, `diagnostics`
  MOONSTEER_EVENT_KIND_SCRIPT_ERROR,
  // `diagnostics`
  MOONSTEER_EVENT_KIND_CUE_FAILED,
  // `text`, and `agent` unless a file was loading
  MOONSTEER_EVENT_KIND_PRINTED,
  // `diagnostics`
  MOONSTEER_EVENT_KIND_RECORDING_FAILED,
} MoonsteerEventKind;

typedef enum MoonsteerPurpose {
  MOONSTEER_PURPOSE_PERCEPTION,
  MOONSTEER_PURPOSE_FEELER,
  MOONSTEER_PURPOSE_ROUTE,
  MOONSTEER_PURPOSE_SCRIPT,
} MoonsteerPurpose;

typedef enum MoonsteerShape {
  // From `at` to `to`.
  MOONSTEER_SHAPE_LINE,
  // Round `at`, with a `radius`.
  MOONSTEER_SHAPE_CIRCLE,
  MOONSTEER_SHAPE_POINT,
} MoonsteerShape;

typedef enum MoonsteerObstacleKind {
  // It has a `centre` and a `radius`.
  MOONSTEER_OBSTACLE_KIND_CIRCLE,
  // It runs `from` one point `to` another.
  MOONSTEER_OBSTACLE_KIND_WALL,
  // It is filled, and has `points`.
  MOONSTEER_OBSTACLE_KIND_POLYGON,
} MoonsteerObstacleKind;

// What an obstacle stops.
typedef enum MoonsteerBlocks {
  MOONSTEER_BLOCKS_BOTH,
  // It can be seen through.
  MOONSTEER_BLOCKS_WALKING,
  // It can be walked through.
  MOONSTEER_BLOCKS_SIGHT,
} MoonsteerBlocks;

typedef enum MoonsteerOrderKind {
  // It has no target.
  MOONSTEER_ORDER_KIND_IDLE,
  // The target is out of sight, and no route is ready.
  MOONSTEER_ORDER_KIND_PENDING,
  MOONSTEER_ORDER_KIND_FOLLOWING,
  MOONSTEER_ORDER_KIND_ARRIVED,
  MOONSTEER_ORDER_KIND_UNREACHABLE,
} MoonsteerOrderKind;

typedef enum MoonsteerObstructionKind {
  // It is getting on, or has nowhere to go.
  MOONSTEER_OBSTRUCTION_KIND_NONE,
  // There is no way to its target.
  MOONSTEER_OBSTRUCTION_KIND_NO_WAY,
  MOONSTEER_OBSTRUCTION_KIND_WAITING_FOR_ROUTE,
  // It waits at a link or in a crowd, behind `agent` if that is one.
  MOONSTEER_OBSTRUCTION_KIND_QUEUEING,
  // `agent` stands in its way.
  MOONSTEER_OBSTRUCTION_KIND_BLOCKED,
  // It presses against an obstacle or an edge, and has no route round that.
  MOONSTEER_OBSTRUCTION_KIND_OBSTACLE,
} MoonsteerObstructionKind;

// The walkable ground of a level. Any thread may use it, and several at once.
typedef struct MoonsteerBakedLevel MoonsteerBakedLevel;

// Building, checking and a scene that fails each use it up. It must still be freed.
typedef struct MoonsteerBuilder MoonsteerBuilder;

#if defined(MOONSTEER_PLAYGROUND)
// Plays the pack in the current folder. It lasts as long as its worker.
typedef struct MoonsteerPlayground MoonsteerPlayground;
#endif

// A world of agents. Many threads may ask at once, but a call that changes it must have it to itself.
typedef struct MoonsteerSimulation MoonsteerSimulation;

// What a recipe may ask about its agent. It lasts for one call, and stays on that call's thread.
typedef struct MoonsteerSituation MoonsteerSituation;

// The whole state, in memory.
typedef struct MoonsteerSnapshot MoonsteerSnapshot;

// Ids count up from 0 in spawn order.
typedef uint64_t MoonsteerAgentId;

// UTF-8 that ends with a zero.
typedef const char *MoonsteerText;

// Metres, with z up.
typedef struct MoonsteerVec3 {
  float x;
  float y;
  float z;
} MoonsteerVec3;

// Where to draw an agent. After `moonsteer_advance` it lies between the last two steps.
typedef struct MoonsteerPose {
  MoonsteerAgentId id;
  struct MoonsteerVec3 position;
  struct MoonsteerVec3 heading;
  struct MoonsteerVec3 up;
} MoonsteerPose;

// A body and its limits. docs/behaviours.md says what each means.
typedef struct MoonsteerVehicle {
  float max_speed;
  float max_force;
  float mass;
  float radius;
  float response_time;
  float turn_rate;
  float avoid_horizon;
  float drag;
  float turning_radius;
  float reverse_speed;
  float min_speed;
  float priority;
  bool solid;
} MoonsteerVehicle;

// `items` may be NULL if `count` is 0.
typedef struct MoonsteerListValue {
  const struct MoonsteerValue *items;
  size_t count;
} MoonsteerListValue;

// A Lua value. Only the field of its `kind` is read, and all zeros is nil.
typedef struct MoonsteerValue {
  enum MoonsteerValueKind kind;
  bool boolean;
  double number;
  MoonsteerAgentId agent;
  struct MoonsteerVec3 vector;
  MoonsteerText text;
  // Of a list, or of a record.
  struct MoonsteerListValue items;
  // Its key, where it is a field of a record.
  MoonsteerText name;
} MoonsteerValue;

// An agent, after the last step.
typedef struct MoonsteerAgent {
  MoonsteerAgentId id;
  MoonsteerText behaviour;
  // Its brain's innermost state, or NULL if it has no script.
  MoonsteerText state;
  MoonsteerText team;
  // The region that it is in, or NULL.
  MoonsteerText region;
  // The link that is carrying it, or NULL.
  MoonsteerText link;
  struct MoonsteerVec3 position;
  struct MoonsteerVec3 velocity;
  struct MoonsteerVec3 heading;
  struct MoonsteerPose pose;
  struct MoonsteerVehicle vehicle;
  // A vector, an agent or nil.
  struct MoonsteerValue target;
  uint64_t user_data;
  float speed_scale;
  // Seconds for which it has wanted to move and got nowhere.
  float stalled_for;
  // What it wants after avoidance and before its limit on force, for root motion.
  struct MoonsteerVec3 desired_velocity;
  // The seconds between its turns: 0 near a viewer, and infinite while it is suspended.
  double turn_interval;
  // It is too far from every viewer, or has no free ground.
  bool is_suspended;
} MoonsteerAgent;

// `items` may be NULL if `count` is 0.
typedef struct MoonsteerListAgentId {
  const MoonsteerAgentId *items;
  size_t count;
} MoonsteerListAgentId;

// `items` may be NULL if `count` is 0.
typedef struct MoonsteerListPose {
  const struct MoonsteerPose *items;
  size_t count;
} MoonsteerListPose;

// What a game needs to draw and animate an agent.
typedef struct MoonsteerSummary {
  struct MoonsteerPose pose;
  struct MoonsteerVec3 velocity;
  // Its brain's innermost state, or NULL if it has no script.
  MoonsteerText state;
  uint64_t user_data;
} MoonsteerSummary;

// `items` may be NULL if `count` is 0.
typedef struct MoonsteerListSummary {
  const struct MoonsteerSummary *items;
  size_t count;
} MoonsteerListSummary;

// `items` may be NULL if `count` is 0.
typedef struct MoonsteerListU8 {
  const uint8_t *items;
  size_t count;
} MoonsteerListU8;

// One file of a pack or a scene in memory.
typedef struct MoonsteerFile {
  // Such as `behaviours/deer.ron`.
  MoonsteerText path;
  struct MoonsteerListU8 bytes;
} MoonsteerFile;

// `items` may be NULL if `count` is 0.
typedef struct MoonsteerListFile {
  const struct MoonsteerFile *items;
  size_t count;
} MoonsteerListFile;

// The box that a world fits in. If both corners have one z, height is not limited.
typedef struct MoonsteerBounds {
  struct MoonsteerVec3 min;
  struct MoonsteerVec3 max;
  enum MoonsteerEdge edge;
} MoonsteerBounds;

// A grid of free and blocked cells.
typedef struct MoonsteerMap {
  size_t columns;
  // Row by row, from row 0. A cell is free if it is 0.
  struct MoonsteerListU8 blocked;
  // The corner of cell (0, 0).
  struct MoonsteerVec3 origin;
  // The side of a cell in metres, or NULL for 1.
  const float *cell;
} MoonsteerMap;

// `items` may be NULL if `count` is 0.
typedef struct MoonsteerListVec3 {
  const struct MoonsteerVec3 *items;
  size_t count;
} MoonsteerListVec3;

// `items` may be NULL if `count` is 0.
typedef struct MoonsteerListU32 {
  const uint32_t *items;
  size_t count;
} MoonsteerListU32;

// The triangles of a game's level. Each pointer may be NULL, for its default.
typedef struct MoonsteerLevel {
  // An OBJ, glTF or GLB file, in place of `vertices` and `triangles`.
  MoonsteerText file;
  struct MoonsteerListVec3 vertices;
  // Three indices for each.
  struct MoonsteerListU32 triangles;
  enum MoonsteerUp up;
  // Metres in one of its units: 1.
  const float *scale;
  // The highest step, in metres: 0.5.
  const float *climb;
  // The steepest ground, in radians: 0.79.
  const float *slope;
  // The lowest ceiling, in metres: 1.8.
  const float *headroom;
  // The triangles are already a navigation mesh.
  bool baked;
  // The name of the only node or object of `file` to read, or NULL for all.
  MoonsteerText node;
  // The width of a voxel, in metres: 0.1.
  const float *cell;
} MoonsteerLevel;

// Start from `moonsteer_default_limits`. docs/limits.md says what each means.
typedef struct MoonsteerLimits {
  uint64_t fuel;
  uint64_t step_fuel;
  uint64_t step_fuel_per_agent;
  // Seconds.
  double call_time;
  size_t script_memory;
  size_t call_depth;
  size_t events;
  size_t messages;
  size_t record_keys;
  size_t record_bytes;
  size_t queued_events;
  size_t script_bytes;
  size_t file_bytes;
  size_t files;
  size_t nesting;
  size_t entries;
  size_t agents;
  size_t spawned;
  size_t map_cells;
  size_t level_triangles;
  size_t level_bytes;
  size_t route_work;
} MoonsteerLimits;

// Something wrong in a file.
typedef struct MoonsteerDiagnostic {
  MoonsteerText file;
  // Counts from 1. It is 0 when the fault is the whole file's.
  size_t line;
  // The cause, in one line.
  MoonsteerText message;
  // All of it, with the line quoted.
  MoonsteerText text;
  bool is_warning;
} MoonsteerDiagnostic;

// `items` may be NULL if `count` is 0.
typedef struct MoonsteerListDiagnostic {
  const struct MoonsteerDiagnostic *items;
  size_t count;
} MoonsteerListDiagnostic;

// Fields that its kind does not fill are NULL, zero or `MOONSTEER_NO_AGENT`.
typedef struct MoonsteerEvent {
  enum MoonsteerEventKind kind;
  MoonsteerAgentId agent;
  MoonsteerAgentId parent;
  MoonsteerText name;
  MoonsteerText from;
  MoonsteerText to;
  MoonsteerText behaviour;
  MoonsteerText link;
  MoonsteerText text;
  struct MoonsteerValue value;
  struct MoonsteerVec3 goal;
  struct MoonsteerListDiagnostic diagnostics;
  // The end at which a link was entered, and the one at which it will be left.
  struct MoonsteerVec3 link_from;
  struct MoonsteerVec3 link_to;
} MoonsteerEvent;

// `items` may be NULL if `count` is 0.
typedef struct MoonsteerListEvent {
  const struct MoonsteerEvent *items;
  size_t count;
} MoonsteerListEvent;

typedef struct MoonsteerScoreReport {
  MoonsteerText state;
  // NULL if it gave nil, or failed.
  const double *score;
  // For being the current child.
  double bonus;
} MoonsteerScoreReport;

// `items` may be NULL if `count` is 0.
typedef struct MoonsteerListScoreReport {
  const struct MoonsteerScoreReport *items;
  size_t count;
} MoonsteerListScoreReport;

// One recipe or stack of the state that it steers by.
typedef struct MoonsteerEntryReport {
  MoonsteerText label;
  // How many stacks it is inside.
  size_t depth;
  // `wished`, `abstained`, `starved`, `muted`, `failed` or `switched off`.
  MoonsteerText outcome;
  float weight;
  float urgency;
  // The velocity that it asked for, or NULL.
  const struct MoonsteerVec3 *desired;
  struct MoonsteerVec3 acceleration;
  // How much of that reached the vehicle.
  float share;
} MoonsteerEntryReport;

// `items` may be NULL if `count` is 0.
typedef struct MoonsteerListEntryReport {
  const struct MoonsteerEntryReport *items;
  size_t count;
} MoonsteerListEntryReport;

// Something that it sensed, or that its script drew.
typedef struct MoonsteerDrawing {
  enum MoonsteerPurpose purpose;
  enum MoonsteerShape shape;
  struct MoonsteerVec3 at;
  struct MoonsteerVec3 to;
  float radius;
} MoonsteerDrawing;

// `items` may be NULL if `count` is 0.
typedef struct MoonsteerListDrawing {
  const struct MoonsteerDrawing *items;
  size_t count;
} MoonsteerListDrawing;

typedef struct MoonsteerExplanation {
  struct MoonsteerListScoreReport scores;
  // Each stack comes before its entries.
  struct MoonsteerListEntryReport entries;
  // What its stacks came to, before avoidance.
  struct MoonsteerVec3 acceleration;
  struct MoonsteerListDrawing drawings;
} MoonsteerExplanation;

// What a recipe asks for.
typedef struct MoonsteerDesire {
  struct MoonsteerVec3 velocity;
  // Multiplies the entry's weight. It starts at 1.
  float urgency;
} MoonsteerDesire;

// Fills in `desire`, and returns NULL or else why it failed. An urgency of 0 abstains.
typedef MoonsteerText (*MoonsteerRecipeCallback)(void *context,
                                                 const struct MoonsteerSituation *situation,
                                                 struct MoonsteerDesire *desire);

// Fills in `result`, which starts as nil, and returns NULL or else why it failed. What either points at must
// outlast the return, and is copied at once.
typedef MoonsteerText (*MoonsteerFunctionCallback)(void *context,
                                                   const struct MoonsteerListValue *arguments,
                                                   struct MoonsteerValue *result);

// The agent that a recipe is steering.
typedef struct MoonsteerSubject {
  MoonsteerAgentId id;
  struct MoonsteerVec3 position;
  struct MoonsteerVec3 velocity;
  struct MoonsteerVec3 heading;
  // Its `max_speed` is already scaled.
  struct MoonsteerVehicle vehicle;
  // Seconds in a step.
  float dt;
} MoonsteerSubject;

// A neighbour or a target.
typedef struct MoonsteerOther {
  // `MOONSTEER_NO_AGENT` for a target that is a point.
  MoonsteerAgentId id;
  struct MoonsteerVec3 position;
  struct MoonsteerVec3 velocity;
  float radius;
} MoonsteerOther;

// `items` may be NULL if `count` is 0.
typedef struct MoonsteerListOther {
  const struct MoonsteerOther *items;
  size_t count;
} MoonsteerListOther;

// Something solid that stands still.
typedef struct MoonsteerObstacle {
  enum MoonsteerObstacleKind kind;
  struct MoonsteerVec3 centre;
  float radius;
  struct MoonsteerVec3 from;
  struct MoonsteerVec3 to;
  struct MoonsteerListVec3 points;
} MoonsteerObstacle;

// `items` may be NULL if `count` is 0.
typedef struct MoonsteerListText {
  const MoonsteerText *items;
  size_t count;
} MoonsteerListText;

// The floors that something is on, in metres.
typedef struct MoonsteerHeights {
  float low;
  float high;
} MoonsteerHeights;

typedef struct MoonsteerObstacleOptions {
  // Makes it a gate, which does not exist for an agent with one of these tags.
  struct MoonsteerListText lets_through;
  // NULL for all.
  const struct MoonsteerHeights *heights;
  enum MoonsteerBlocks blocks;
} MoonsteerObstacleOptions;

typedef uint64_t MoonsteerObstacleId;

// `items` may be NULL if `count` is 0.
typedef struct MoonsteerListObstacleId {
  const MoonsteerObstacleId *items;
  size_t count;
} MoonsteerListObstacleId;

// Ground that is dearer or cheaper to cross.
typedef struct MoonsteerRegion {
  MoonsteerText name;
  struct MoonsteerListVec3 points;
  // A route counts each metre in it as this many. NULL for 1.
  const float *cost;
  // Scales the top speed of a body in it. NULL for 1.
  const float *speed;
  // NULL for all.
  const struct MoonsteerHeights *heights;
} MoonsteerRegion;

typedef uint64_t MoonsteerRegionId;

typedef struct MoonsteerNamedRegion {
  MoonsteerRegionId id;
  MoonsteerText name;
} MoonsteerNamedRegion;

// `items` may be NULL if `count` is 0.
typedef struct MoonsteerListNamedRegion {
  const struct MoonsteerNamedRegion *items;
  size_t count;
} MoonsteerListNamedRegion;

// A jump, a ladder or a teleport.
typedef struct MoonsteerLink {
  MoonsteerText name;
  struct MoonsteerVec3 from;
  struct MoonsteerVec3 to;
  bool both_ways;
  // NULL for 1.
  const float *seconds;
  // Keeps it for agents with one of these tags.
  struct MoonsteerListText only;
  // How many may be on it at once. NULL for any number.
  const uint32_t *places;
  // The game moves the body, until it calls `moonsteer_finish_link`.
  bool manual;
  // The metres that a jump rises above the straight line.
  float arc;
} MoonsteerLink;

typedef uint64_t MoonsteerLinkId;

typedef struct MoonsteerNamedLink {
  MoonsteerLinkId id;
  MoonsteerText name;
} MoonsteerNamedLink;

// `items` may be NULL if `count` is 0.
typedef struct MoonsteerListNamedLink {
  const struct MoonsteerNamedLink *items;
  size_t count;
} MoonsteerListNamedLink;

typedef struct MoonsteerMapSize {
  size_t columns;
  size_t rows;
} MoonsteerMapSize;

typedef struct MoonsteerCell {
  size_t column;
  size_t row;
} MoonsteerCell;

// Where a cast met something.
typedef struct MoonsteerHit {
  float distance;
  struct MoonsteerVec3 point;
  struct MoonsteerVec3 normal;
} MoonsteerHit;

// A link on a route.
typedef struct MoonsteerCrossing {
  // The index of the corner at which it is taken.
  size_t corner;
  MoonsteerLinkId link;
} MoonsteerCrossing;

// `items` may be NULL if `count` is 0.
typedef struct MoonsteerListCrossing {
  const struct MoonsteerCrossing *items;
  size_t count;
} MoonsteerListCrossing;

// A way to a goal.
typedef struct MoonsteerRoute {
  // The start is not among them, and the last is the end.
  struct MoonsteerListVec3 corners;
  float length;
  struct MoonsteerListCrossing links;
} MoonsteerRoute;

// What has become of an agent's order to go to its target.
typedef struct MoonsteerOrder {
  enum MoonsteerOrderKind kind;
  // What is left of it, while it is following. Otherwise NULL.
  const struct MoonsteerRoute *route;
} MoonsteerOrder;

// What is in an agent's way.
typedef struct MoonsteerObstruction {
  enum MoonsteerObstructionKind kind;
  // It may be `MOONSTEER_NO_AGENT`.
  MoonsteerAgentId agent;
} MoonsteerObstruction;

// The first place where two runs differ.
typedef struct MoonsteerDifference {
  // This many steps had been taken.
  uint64_t step;
  // `MOONSTEER_NO_AGENT` for a part of the world.
  MoonsteerAgentId agent;
  // This is what differs, such as `target`, `memory.gold` or `map`.
  MoonsteerText field;
  // Only one side made this call. It may be NULL.
  MoonsteerText call;
  // This `file:line` of a script gave the other value. It may be NULL.
  MoonsteerText place;
  // This says it all in words.
  MoonsteerText text;
} MoonsteerDifference;

// What came of comparing two runs.
typedef struct MoonsteerComparison {
  // NULL if they are the same.
  const struct MoonsteerDifference *difference;
  // These say what else a reader should know, such as that the packs or the releases differ.
  struct MoonsteerListText notes;
} MoonsteerComparison;

// All that a new agent starts with. Only `behaviour` is needed: any other pointer may be NULL.
typedef struct MoonsteerSpawn {
  MoonsteerText behaviour;
  struct MoonsteerVec3 position;
  struct MoonsteerVec3 velocity;
  // The way that it is turned at first.
  const struct MoonsteerVec3 *heading;
  // The way that it keeps turning to, however it moves.
  const struct MoonsteerVec3 *facing;
  const float *speed_scale;
  MoonsteerText state;
  // A vector, an agent or nil.
  struct MoonsteerValue target;
  MoonsteerText path;
  MoonsteerText team;
  // A record of booleans.
  struct MoonsteerValue tags;
  // A record, with keys such as `vehicle.radius`.
  struct MoonsteerValue own_values;
  // A record.
  struct MoonsteerValue memory;
  uint64_t user_data;
} MoonsteerSpawn;

typedef struct MoonsteerTiming {
  MoonsteerText name;
  double seconds;
} MoonsteerTiming;

// `items` may be NULL if `count` is 0.
typedef struct MoonsteerListTiming {
  const struct MoonsteerTiming *items;
  size_t count;
} MoonsteerListTiming;

// How long whole steps have taken, in nanoseconds of wall time.
typedef struct MoonsteerStepTimes {
  double median;
  double slowest;
} MoonsteerStepTimes;

// Running totals since the simulation was built.
typedef struct MoonsteerTelemetry {
  uint64_t steps;
  uint64_t agent_steps;
  uint64_t queries;
  uint64_t neighbours;
  uint64_t corrections;
  uint64_t stalls;
  uint64_t routes;
  uint64_t script_errors;
  uint64_t restores;
  // The first id that had yet to be given out, in the state that it last went back to.
  MoonsteerAgentId restored_next_id;
  struct MoonsteerListTiming passes;
  // Estimated from a sample of calls.
  struct MoonsteerListTiming recipes;
  struct MoonsteerStepTimes ns_per_step;
} MoonsteerTelemetry;

// A line for agents to follow.
typedef struct MoonsteerPath {
  struct MoonsteerListVec3 points;
  bool looped;
  bool smooth;
  // How far from the line still counts as on it. NULL for 0.5.
  const float *radius;
} MoonsteerPath;

// A current or a wind.
typedef struct MoonsteerFlowField {
  struct MoonsteerVec3 origin;
  // The side of a cell in metres.
  float cell;
  size_t columns;
  // Row by row from the `origin`, x first.
  struct MoonsteerListVec3 vectors;
} MoonsteerFlowField;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// One agent.
enum MoonsteerStatus moonsteer_agent(const struct MoonsteerSimulation *sim,
                                     MoonsteerAgentId id,
                                     struct MoonsteerAgent *out);

// Every agent, in spawn order.
enum MoonsteerStatus moonsteer_agents(const struct MoonsteerSimulation *sim, struct MoonsteerListAgentId *out);

// The living agents that the scene calls `name`.
enum MoonsteerStatus moonsteer_agents_named(const struct MoonsteerSimulation *sim,
                                            MoonsteerText name,
                                            struct MoonsteerListAgentId *out);

// How many agents there are.
enum MoonsteerStatus moonsteer_agent_count(const struct MoonsteerSimulation *sim, size_t *out);

// Where to draw every agent, in spawn order.
enum MoonsteerStatus moonsteer_poses(const struct MoonsteerSimulation *sim, struct MoonsteerListPose *out);

// As `moonsteer_poses`, with each agent's velocity, state and user data.
enum MoonsteerStatus moonsteer_summaries(const struct MoonsteerSimulation *sim, struct MoonsteerListSummary *out);

// Whether it is in `state`, at any level.
enum MoonsteerStatus moonsteer_agent_is_in(const struct MoonsteerSimulation *sim,
                                           MoonsteerAgentId id,
                                           MoonsteerText state,
                                           bool *out);

// Whether it has `tag`.
enum MoonsteerStatus moonsteer_agent_has_tag(const struct MoonsteerSimulation *sim,
                                             MoonsteerAgentId id,
                                             MoonsteerText tag,
                                             bool *out);

// A value from `me.memory`.
enum MoonsteerStatus moonsteer_agent_memory(const struct MoonsteerSimulation *sim,
                                            MoonsteerAgentId id,
                                            MoonsteerText key,
                                            struct MoonsteerValue *out);

// All of `me.memory`, as a record.
enum MoonsteerStatus moonsteer_agent_memories(const struct MoonsteerSimulation *sim,
                                              MoonsteerAgentId id,
                                              struct MoonsteerValue *out);

// From the game's coordinates.
enum MoonsteerStatus moonsteer_axes_to_sim(enum MoonsteerAxes axes,
                                           float units_per_metre,
                                           struct MoonsteerVec3 vector,
                                           struct MoonsteerVec3 *out);

// To the game's coordinates.
enum MoonsteerStatus moonsteer_axes_to_game(enum MoonsteerAxes axes,
                                            float units_per_metre,
                                            struct MoonsteerVec3 vector,
                                            struct MoonsteerVec3 *out);

// Starts from the built-in pack, an unbounded plane and 60 steps a second.
enum MoonsteerStatus moonsteer_builder_new(struct MoonsteerBuilder **out);

// NULL is ignored.
enum MoonsteerStatus moonsteer_builder_free(struct MoonsteerBuilder *builder);

// Adds a folder with `scripts/` and `behaviours/`. Its files win over those of earlier packs.
enum MoonsteerStatus moonsteer_builder_pack(const struct MoonsteerBuilder *builder, MoonsteerText folder);

// Adds a pack that is not on disk.
enum MoonsteerStatus moonsteer_builder_pack_from_memory(const struct MoonsteerBuilder *builder,
                                                        MoonsteerText name,
                                                        struct MoonsteerListFile files);

// Starts from a scene file, or from the built-in scene of that name. It grants no power.
enum MoonsteerStatus moonsteer_builder_scene(const struct MoonsteerBuilder *builder, MoonsteerText path);

// The scene is the file `name` among `files`, which also hold any map or level that it names.
enum MoonsteerStatus moonsteer_builder_scene_from_memory(const struct MoonsteerBuilder *builder,
                                                         MoonsteerText name,
                                                         struct MoonsteerListFile files);

// Lays one value, written in RON, over every pack: `"deer.weights.separation", "2"`.
enum MoonsteerStatus moonsteer_builder_set(const struct MoonsteerBuilder *builder,
                                           MoonsteerText path,
                                           MoonsteerText value);

// Reloads when a pack's files change. Off by default.
enum MoonsteerStatus moonsteer_builder_watch(const struct MoonsteerBuilder *builder, bool watch);

// Seeds every agent's random stream.
enum MoonsteerStatus moonsteer_builder_seed(const struct MoonsteerBuilder *builder, uint64_t seed);

// Seconds in a step.
enum MoonsteerStatus moonsteer_builder_dt(const struct MoonsteerBuilder *builder, double dt);

// Threads that share each step. 1 by default. Results do not depend on it.
enum MoonsteerStatus moonsteer_builder_threads(const struct MoonsteerBuilder *builder, size_t threads);

// Whether scripts' functions are run for many agents at once. On by default.
enum MoonsteerStatus moonsteer_builder_compile(const struct MoonsteerBuilder *builder, bool compiles);

// Whether the VM may make machine code. On by default.
enum MoonsteerStatus moonsteer_builder_native_code(const struct MoonsteerBuilder *builder, bool is_allowed);

// Whether agents can leave the ground.
enum MoonsteerStatus moonsteer_builder_space(const struct MoonsteerBuilder *builder, enum MoonsteerSpace space);

// Limits the world to a box.
enum MoonsteerStatus moonsteer_builder_bounds(const struct MoonsteerBuilder *builder,
                                              const struct MoonsteerBounds *bounds);

// Fills the world with a grid.
enum MoonsteerStatus moonsteer_builder_map(const struct MoonsteerBuilder *builder, const struct MoonsteerMap *map);

// Gives the world floors, stairs and slopes.
enum MoonsteerStatus moonsteer_builder_level(const struct MoonsteerBuilder *builder,
                                             const struct MoonsteerLevel *level);

// Changes what packs and scripts may use.
enum MoonsteerStatus moonsteer_builder_limits(const struct MoonsteerBuilder *builder,
                                              const struct MoonsteerLimits *limits);

// Grants scripts one power.
enum MoonsteerStatus moonsteer_builder_allow(const struct MoonsteerBuilder *builder, enum MoonsteerPower power);

// Serves the inspector on loopback. Port 0 is any free one. The library needs its `inspector` feature.
enum MoonsteerStatus moonsteer_builder_inspector(const struct MoonsteerBuilder *builder, uint16_t port);

// Where the inspector is, or NULL.
enum MoonsteerStatus moonsteer_inspector_address(const struct MoonsteerSimulation *sim, MoonsteerText *out);

// Every error and warning in the packs.
enum MoonsteerStatus moonsteer_builder_check(const struct MoonsteerBuilder *builder,
                                             struct MoonsteerListDiagnostic *out);

// Loads the packs, and gives a simulation for `moonsteer_free` to free.
enum MoonsteerStatus moonsteer_builder_build(const struct MoonsteerBuilder *builder, struct MoonsteerSimulation **out);

// Sets `me.target` to a point.
enum MoonsteerStatus moonsteer_set_target(const struct MoonsteerSimulation *sim,
                                          MoonsteerAgentId id,
                                          struct MoonsteerVec3 point);

// Sets `me.target` to another agent.
enum MoonsteerStatus moonsteer_set_target_agent(const struct MoonsteerSimulation *sim,
                                                MoonsteerAgentId id,
                                                MoonsteerAgentId other);

// Sets `me.target` to nil.
enum MoonsteerStatus moonsteer_clear_target(const struct MoonsteerSimulation *sim, MoonsteerAgentId id);

// Sets `me.path` to one of the world's paths, or with NULL to nil.
enum MoonsteerStatus moonsteer_set_path(const struct MoonsteerSimulation *sim, MoonsteerAgentId id, MoonsteerText name);

// It keeps its motion, memory and target.
enum MoonsteerStatus moonsteer_set_behaviour(const struct MoonsteerSimulation *sim,
                                             MoonsteerAgentId id,
                                             MoonsteerText behaviour);

// Sends it to one of its brain's states. The hooks run as the next step begins.
enum MoonsteerStatus moonsteer_set_state(const struct MoonsteerSimulation *sim,
                                         MoonsteerAgentId id,
                                         MoonsteerText state);

// Has it face along `direction` however it moves, or with NULL the way that it goes.
enum MoonsteerStatus moonsteer_set_facing(const struct MoonsteerSimulation *sim,
                                          MoonsteerAgentId id,
                                          const struct MoonsteerVec3 *direction);

// Turns it at once.
enum MoonsteerStatus moonsteer_set_heading(const struct MoonsteerSimulation *sim,
                                           MoonsteerAgentId id,
                                           struct MoonsteerVec3 direction);

// Turns a tag on or off, whatever its behaviour has.
enum MoonsteerStatus moonsteer_set_tag(const struct MoonsteerSimulation *sim,
                                       MoonsteerAgentId id,
                                       MoonsteerText tag,
                                       bool is_on);

// Puts it in a team, or with NULL back in its behaviour's.
enum MoonsteerStatus moonsteer_set_team(const struct MoonsteerSimulation *sim, MoonsteerAgentId id, MoonsteerText team);

// Gives it a value in place of its behaviour's, under a key such as `vehicle.radius`. Nil takes that away.
enum MoonsteerStatus moonsteer_set_own_value(const struct MoonsteerSimulation *sim,
                                             MoonsteerAgentId id,
                                             MoonsteerText key,
                                             const struct MoonsteerValue *value);

// Has it steer only once in so many seconds. NULL goes back to its behaviour's.
enum MoonsteerStatus moonsteer_set_steer_interval(const struct MoonsteerSimulation *sim,
                                                  MoonsteerAgentId id,
                                                  const double *seconds);

// Keeps a number of the game's own with it, which is saved and hashed.
enum MoonsteerStatus moonsteer_set_user_data(const struct MoonsteerSimulation *sim,
                                             MoonsteerAgentId id,
                                             uint64_t user_data);

// Sets a key of `me.memory`. Nil removes it.
enum MoonsteerStatus moonsteer_set_memory(const struct MoonsteerSimulation *sim,
                                          MoonsteerAgentId id,
                                          MoonsteerText key,
                                          const struct MoonsteerValue *value);

// Sends a message, which its `on` handlers get in the next step.
enum MoonsteerStatus moonsteer_send(const struct MoonsteerSimulation *sim,
                                    MoonsteerAgentId id,
                                    MoonsteerText name,
                                    const struct MoonsteerValue *value);

// Says where it is and how it moves: for players, teleports and physics engines.
enum MoonsteerStatus moonsteer_set_motion(const struct MoonsteerSimulation *sim,
                                          MoonsteerAgentId id,
                                          struct MoonsteerVec3 position,
                                          struct MoonsteerVec3 velocity);

// Moves it at once, as far as obstacles let it slide.
enum MoonsteerStatus moonsteer_nudge(const struct MoonsteerSimulation *sim,
                                     MoonsteerAgentId id,
                                     struct MoonsteerVec3 offset);

// Puts it at the end of the link that it is on. A manual link ends only so.
enum MoonsteerStatus moonsteer_finish_link(const struct MoonsteerSimulation *sim, MoonsteerAgentId id);

// Scales its top speed. No script can undo it.
enum MoonsteerStatus moonsteer_set_speed_scale(const struct MoonsteerSimulation *sim, MoonsteerAgentId id, float scale);

// Knocks it back.
enum MoonsteerStatus moonsteer_push(const struct MoonsteerSimulation *sim,
                                    MoonsteerAgentId id,
                                    struct MoonsteerVec3 impulse);

// What has happened since this was last called.
enum MoonsteerStatus moonsteer_drain_events(const struct MoonsteerSimulation *sim, struct MoonsteerListEvent *out);

// Chooses the one agent whose steps are explained, or `MOONSTEER_NO_AGENT`. It changes no result.
enum MoonsteerStatus moonsteer_explain(const struct MoonsteerSimulation *sim, MoonsteerAgentId id);

// The agent that was last chosen, or `MOONSTEER_NO_AGENT`.
enum MoonsteerStatus moonsteer_explained_agent(const struct MoonsteerSimulation *sim, MoonsteerAgentId *out);

// Why it moved as it did in the last step, or NULL.
enum MoonsteerStatus moonsteer_explanation(const struct MoonsteerSimulation *sim,
                                           const struct MoonsteerExplanation **out);

// Adds a recipe, which brains use as they do any other. `params` is a record of defaults, or NULL.
// The callback may run on any thread, and more than once in a step. It should only read, and must not throw.
enum MoonsteerStatus moonsteer_builder_recipe(const struct MoonsteerBuilder *builder,
                                              MoonsteerText name,
                                              const struct MoonsteerValue *params,
                                              MoonsteerRecipeCallback callback,
                                              void *context);

// Adds a function that scripts call as `host.NAME(…)`. Its callback has the same rules as a recipe's.
enum MoonsteerStatus moonsteer_builder_function(const struct MoonsteerBuilder *builder,
                                                MoonsteerText name,
                                                MoonsteerFunctionCallback callback,
                                                void *context);

// The agent that is being steered.
enum MoonsteerStatus moonsteer_situation_subject(const struct MoonsteerSituation *situation,
                                                 struct MoonsteerSubject *out);

// One of the recipe's params, as this entry and behaviour set it.
enum MoonsteerStatus moonsteer_situation_param(const struct MoonsteerSituation *situation,
                                               MoonsteerText name,
                                               struct MoonsteerValue *out);

// A value from the agent's memory.
enum MoonsteerStatus moonsteer_situation_memory(const struct MoonsteerSituation *situation,
                                                MoonsteerText key,
                                                struct MoonsteerValue *out);

// The entry's target, or NULL.
enum MoonsteerStatus moonsteer_situation_target(const struct MoonsteerSituation *situation,
                                                const struct MoonsteerOther **out);

// The other agents within `radius`, with `tag` unless that is NULL.
enum MoonsteerStatus moonsteer_situation_neighbours(const struct MoonsteerSituation *situation,
                                                    float radius,
                                                    MoonsteerText tag,
                                                    struct MoonsteerListOther *out);

// Adds an obstacle. `options` may be NULL.
enum MoonsteerStatus moonsteer_add_obstacle(const struct MoonsteerSimulation *sim,
                                            const struct MoonsteerObstacle *obstacle,
                                            const struct MoonsteerObstacleOptions *options,
                                            MoonsteerObstacleId *out);

// Adds or changes the obstacle that has a number of the game's own. Its id survives a rollback.
enum MoonsteerStatus moonsteer_put_obstacle(const struct MoonsteerSimulation *sim,
                                            uint32_t key,
                                            const struct MoonsteerObstacle *obstacle,
                                            const struct MoonsteerObstacleOptions *options,
                                            MoonsteerObstacleId *out);

// Gives an obstacle another place or shape.
enum MoonsteerStatus moonsteer_move_obstacle(const struct MoonsteerSimulation *sim,
                                             MoonsteerObstacleId id,
                                             const struct MoonsteerObstacle *obstacle);

// Removes an obstacle.
enum MoonsteerStatus moonsteer_remove_obstacle(const struct MoonsteerSimulation *sim, MoonsteerObstacleId id);

// One obstacle.
enum MoonsteerStatus moonsteer_obstacle(const struct MoonsteerSimulation *sim,
                                        MoonsteerObstacleId id,
                                        struct MoonsteerObstacle *out);

// Every obstacle that was added and still stands.
enum MoonsteerStatus moonsteer_obstacles(const struct MoonsteerSimulation *sim, struct MoonsteerListObstacleId *out);

// The obstacle that the scene calls `name`.
enum MoonsteerStatus moonsteer_obstacle_named(const struct MoonsteerSimulation *sim,
                                              MoonsteerText name,
                                              MoonsteerObstacleId *out);

// Adds a region.
enum MoonsteerStatus moonsteer_add_region(const struct MoonsteerSimulation *sim,
                                          const struct MoonsteerRegion *region,
                                          MoonsteerRegionId *out);

// Removes a region.
enum MoonsteerStatus moonsteer_remove_region(const struct MoonsteerSimulation *sim, MoonsteerRegionId id);

// Every region, in the order that they were added.
enum MoonsteerStatus moonsteer_regions(const struct MoonsteerSimulation *sim, struct MoonsteerListNamedRegion *out);

// Adds a link.
enum MoonsteerStatus moonsteer_add_link(const struct MoonsteerSimulation *sim,
                                        const struct MoonsteerLink *link,
                                        MoonsteerLinkId *out);

// Removes a link.
enum MoonsteerStatus moonsteer_remove_link(const struct MoonsteerSimulation *sim, MoonsteerLinkId id);

// Every link, in the order that they were added.
enum MoonsteerStatus moonsteer_links(const struct MoonsteerSimulation *sim, struct MoonsteerListNamedLink *out);

// Whether the ground is a level.
enum MoonsteerStatus moonsteer_has_level(const struct MoonsteerSimulation *sim, bool *out);

// Replaces the level, or with NULL removes it. It is baked at once.
enum MoonsteerStatus moonsteer_set_level(const struct MoonsteerSimulation *sim, const struct MoonsteerLevel *level);

// They are far above honest use.
enum MoonsteerStatus moonsteer_default_limits(struct MoonsteerLimits *out);

// Blocks or frees one cell of the map.
enum MoonsteerStatus moonsteer_set_cell(const struct MoonsteerSimulation *sim,
                                        size_t column,
                                        size_t row,
                                        bool is_blocked);

// Does the same to a rectangle of so many `columns` and `rows`, which begins at that cell.
enum MoonsteerStatus moonsteer_set_cells(const struct MoonsteerSimulation *sim,
                                         size_t column,
                                         size_t row,
                                         size_t columns,
                                         size_t rows,
                                         bool is_blocked);

// How many columns and rows the map has.
enum MoonsteerStatus moonsteer_map_size(const struct MoonsteerSimulation *sim, struct MoonsteerMapSize *out);

// Whether a cell is blocked, as all outside the grid are.
enum MoonsteerStatus moonsteer_map_is_blocked(const struct MoonsteerSimulation *sim,
                                              size_t column,
                                              size_t row,
                                              bool *out);

// The cell that `point` is in, or NULL.
enum MoonsteerStatus moonsteer_map_cell_at(const struct MoonsteerSimulation *sim,
                                           struct MoonsteerVec3 point,
                                           const struct MoonsteerCell **out);

// The middle of a cell.
enum MoonsteerStatus moonsteer_map_middle_of(const struct MoonsteerSimulation *sim,
                                             size_t column,
                                             size_t row,
                                             struct MoonsteerVec3 *out);

// The names that can be spawned.
enum MoonsteerStatus moonsteer_behaviours(const struct MoonsteerSimulation *sim, struct MoonsteerListText *out);

// Reads the packs again now. On an error the old files stay in use.
enum MoonsteerStatus moonsteer_reload(const struct MoonsteerSimulation *sim);

// Replaces the pack in memory of that name, or adds one, and reloads.
enum MoonsteerStatus moonsteer_set_pack(const struct MoonsteerSimulation *sim,
                                        MoonsteerText name,
                                        struct MoonsteerListFile files);

// Lays one value, written in RON, over every pack.
enum MoonsteerStatus moonsteer_set(const struct MoonsteerSimulation *sim, MoonsteerText path, MoonsteerText value);

// A fingerprint of the files and values in use, to compare before a lockstep game.
enum MoonsteerStatus moonsteer_pack_hash(const struct MoonsteerSimulation *sim, uint64_t *out);

// Finds a level's walkable ground, for `moonsteer_baked_level_free` to free. It needs no simulation, so any thread may call it.
enum MoonsteerStatus moonsteer_bake(const struct MoonsteerLevel *level,
                                    struct MoonsteerBakedLevel **out);

// Reads the contents of a `.ground` file, for `moonsteer_baked_level_free` to free.
enum MoonsteerStatus moonsteer_baked_level_from_bytes(struct MoonsteerListU8 bytes, struct MoonsteerBakedLevel **out);

// The contents of a `.ground` file.
enum MoonsteerStatus moonsteer_baked_level_to_bytes(const struct MoonsteerBakedLevel *baked,
                                                    struct MoonsteerListU8 *out);

// A world that has it as a piece keeps that. NULL is ignored.
enum MoonsteerStatus moonsteer_baked_level_free(struct MoonsteerBakedLevel *baked);

// Adds a piece of level under a number of the game's own, or replaces the one that has that number.
enum MoonsteerStatus moonsteer_put_level_piece(const struct MoonsteerSimulation *sim,
                                               uint32_t key,
                                               const struct MoonsteerBakedLevel *piece);

// The agents that stood on it are suspended until it comes back.
enum MoonsteerStatus moonsteer_remove_level_piece(const struct MoonsteerSimulation *sim, uint32_t key);

// The keys of the pieces that are in, in order.
enum MoonsteerStatus moonsteer_level_pieces(const struct MoonsteerSimulation *sim, struct MoonsteerListU32 *out);

#if defined(MOONSTEER_PLAYGROUND)
// The pack must still be empty.
enum MoonsteerStatus moonsteer_playground_open(struct MoonsteerPlayground **out);
#endif

#if defined(MOONSTEER_PLAYGROUND)
// Goes to the scene of that name.
enum MoonsteerStatus moonsteer_playground_play(struct MoonsteerPlayground *playground, MoonsteerText scene);
#endif

#if defined(MOONSTEER_PLAYGROUND)
// Takes up edits to the files.
enum MoonsteerStatus moonsteer_playground_reload(struct MoonsteerPlayground *playground);
#endif

#if defined(MOONSTEER_PLAYGROUND)
// Answers one of the page's requests with a frame.
enum MoonsteerStatus moonsteer_playground_answer(struct MoonsteerPlayground *playground,
                                                 MoonsteerText request,
                                                 struct MoonsteerListU8 *out);
#endif

// The first thing that a body of radius `padding` would meet, or NULL.
enum MoonsteerStatus moonsteer_cast(const struct MoonsteerSimulation *sim,
                                    struct MoonsteerVec3 from,
                                    struct MoonsteerVec3 to,
                                    float padding,
                                    const struct MoonsteerHit **out);

// Whether nothing blocks sight between two points. Give the heights of the eyes.
enum MoonsteerStatus moonsteer_sees(const struct MoonsteerSimulation *sim,
                                    struct MoonsteerVec3 from,
                                    struct MoonsteerVec3 to,
                                    bool *out);

// Whether a body could stand there.
enum MoonsteerStatus moonsteer_is_free(const struct MoonsteerSimulation *sim,
                                       struct MoonsteerVec3 point,
                                       float radius,
                                       bool *out);

// The nearest place where it could, or NULL.
enum MoonsteerStatus moonsteer_nearest_free(const struct MoonsteerSimulation *sim,
                                            struct MoonsteerVec3 point,
                                            float radius,
                                            const struct MoonsteerVec3 **out);

// The way that a body would take, or NULL. It searches at once.
enum MoonsteerStatus moonsteer_find_route(const struct MoonsteerSimulation *sim,
                                          struct MoonsteerVec3 from,
                                          struct MoonsteerVec3 to,
                                          float radius,
                                          const struct MoonsteerRoute **out);

// The agents within `radius`, nearest first.
enum MoonsteerStatus moonsteer_agents_near(const struct MoonsteerSimulation *sim,
                                           struct MoonsteerVec3 point,
                                           float radius,
                                           struct MoonsteerListAgentId *out);

// The agents within `radius` that have `tag`, nearest first.
enum MoonsteerStatus moonsteer_agents_near_with_tag(const struct MoonsteerSimulation *sim,
                                                    struct MoonsteerVec3 point,
                                                    float radius,
                                                    MoonsteerText tag,
                                                    struct MoonsteerListAgentId *out);

// The name of the region that `point` is in, or NULL.
enum MoonsteerStatus moonsteer_region_at(const struct MoonsteerSimulation *sim,
                                         struct MoonsteerVec3 point,
                                         MoonsteerText *out);

// A flow field's vector there, or NULL if there is no such field.
enum MoonsteerStatus moonsteer_field_at(const struct MoonsteerSimulation *sim,
                                        MoonsteerText name,
                                        struct MoonsteerVec3 point,
                                        const struct MoonsteerVec3 **out);

// A cast from where it stands, with its own gates.
enum MoonsteerStatus moonsteer_agent_cast(const struct MoonsteerSimulation *sim,
                                          MoonsteerAgentId id,
                                          struct MoonsteerVec3 to,
                                          float padding,
                                          const struct MoonsteerHit **out);

// Whether it could stand there.
enum MoonsteerStatus moonsteer_agent_is_free(const struct MoonsteerSimulation *sim,
                                             MoonsteerAgentId id,
                                             struct MoonsteerVec3 point,
                                             bool *out);

// The way that it would take, or NULL. It is given no order.
enum MoonsteerStatus moonsteer_agent_find_route(const struct MoonsteerSimulation *sim,
                                                MoonsteerAgentId id,
                                                struct MoonsteerVec3 goal,
                                                const struct MoonsteerRoute **out);

// How far it has got with its target.
enum MoonsteerStatus moonsteer_agent_order(const struct MoonsteerSimulation *sim,
                                           MoonsteerAgentId id,
                                           struct MoonsteerOrder *out);

// What keeps an agent from its target.
enum MoonsteerStatus moonsteer_agent_obstruction(const struct MoonsteerSimulation *sim,
                                                 MoonsteerAgentId id,
                                                 struct MoonsteerObstruction *out);

// Records the game from now on into one file. A path that cannot be written or a full disk is no error here: it ends the
// recording with an event.
enum MoonsteerStatus moonsteer_record_to(const struct MoonsteerSimulation *sim,
                                         MoonsteerText path);

// Records into memory, for `moonsteer_take_recorded`. Bytes of an earlier recording that were not taken are dropped.
enum MoonsteerStatus moonsteer_record(const struct MoonsteerSimulation *sim);

// The bytes that `moonsteer_record` has written since this was last called. Joined in order, they are the file.
enum MoonsteerStatus moonsteer_take_recorded(const struct MoonsteerSimulation *sim, struct MoonsteerListU8 *out);

// Ends the recording, if there is one, and waits until all of it is written. `moonsteer_free` does too.
enum MoonsteerStatus moonsteer_stop_recording(const struct MoonsteerSimulation *sim);

// Whether a recording is under way.
enum MoonsteerStatus moonsteer_is_recording(const struct MoonsteerSimulation *sim, bool *out);

// Plays a whole recording, with the builder's packs and values on top of its own, and checks every step.
enum MoonsteerStatus moonsteer_builder_replay(const struct MoonsteerBuilder *builder,
                                              struct MoonsteerListU8 recording,
                                              struct MoonsteerComparison *out);

// Finds the first difference between two recordings, two saves, or one of each.
enum MoonsteerStatus moonsteer_builder_diff(const struct MoonsteerBuilder *builder,
                                            struct MoonsteerListU8 first,
                                            struct MoonsteerListU8 second,
                                            struct MoonsteerComparison *out);

// As `moonsteer_builder_new`, unless `fingerprint` is not the library's `MOONSTEER_INTERFACE`. This header turns
// each call of `moonsteer_builder_new` into this.
enum MoonsteerStatus moonsteer_builder_new_checked(uint32_t fingerprint, struct MoonsteerBuilder **out);

// A fingerprint of the whole state. Two games in lockstep have desynced if theirs differ.
enum MoonsteerStatus moonsteer_hash(const struct MoonsteerSimulation *sim, uint64_t *out);

// The whole state. Packs are not in it.
enum MoonsteerStatus moonsteer_save(const struct MoonsteerSimulation *sim, struct MoonsteerListU8 *out);

// Writes a save to a file. A crash meanwhile leaves the old file whole.
enum MoonsteerStatus moonsteer_save_to(const struct MoonsteerSimulation *sim, MoonsteerText path);

// Replaces the whole state with a save's.
enum MoonsteerStatus moonsteer_load(const struct MoonsteerSimulation *sim, struct MoonsteerListU8 save);

// What a save holds, far more quickly, for `moonsteer_snapshot_free` to free.
enum MoonsteerStatus moonsteer_snapshot(const struct MoonsteerSimulation *sim, struct MoonsteerSnapshot **out);

// Goes back to a snapshot. Ids that were given out since will be given out again.
enum MoonsteerStatus moonsteer_restore(const struct MoonsteerSimulation *sim, const struct MoonsteerSnapshot *snapshot);

// The steps that had been taken.
enum MoonsteerStatus moonsteer_snapshot_steps(const struct MoonsteerSnapshot *snapshot, uint64_t *out);

// NULL is ignored.
enum MoonsteerStatus moonsteer_snapshot_free(struct MoonsteerSnapshot *snapshot);

// Frees it, unless a call is still using it. NULL is ignored.
//
// # Safety
// It must not be used again.
enum MoonsteerStatus moonsteer_free(struct MoonsteerSimulation *sim);

// Takes one fixed step.
enum MoonsteerStatus moonsteer_step(const struct MoonsteerSimulation *sim);

// Takes as many fixed steps as a frame covers, up to a quarter of a second, and says how many. Poses allow for the time left over.
enum MoonsteerStatus moonsteer_advance(const struct MoonsteerSimulation *sim,
                                       double frame_seconds,
                                       uint32_t *out);

// Seconds in a step.
enum MoonsteerStatus moonsteer_dt(const struct MoonsteerSimulation *sim, double *out);

// Steps taken, those before a save included.
enum MoonsteerStatus moonsteer_steps(const struct MoonsteerSimulation *sim, uint64_t *out);

// Seconds simulated.
enum MoonsteerStatus moonsteer_time(const struct MoonsteerSimulation *sim, double *out);

// Adds an agent, at rest and facing along x.
enum MoonsteerStatus moonsteer_spawn(const struct MoonsteerSimulation *sim,
                                     MoonsteerText behaviour,
                                     struct MoonsteerVec3 position,
                                     MoonsteerAgentId *out);

// Adds an agent with all that `spawn` says of it, or else none.
enum MoonsteerStatus moonsteer_spawn_with(const struct MoonsteerSimulation *sim,
                                          const struct MoonsteerSpawn *spawn,
                                          MoonsteerAgentId *out);

// Removes an agent.
enum MoonsteerStatus moonsteer_despawn(const struct MoonsteerSimulation *sim, MoonsteerAgentId id);

// Why this thread's latest failed call failed. It lasts until the next one fails, and is never NULL.
const char *moonsteer_last_error(void);

// The faults in files that made this thread's latest failed call fail, if that is why it did.
enum MoonsteerStatus moonsteer_last_diagnostics(struct MoonsteerListDiagnostic *out);

// Subtract an earlier one to measure a stretch.
enum MoonsteerStatus moonsteer_telemetry(const struct MoonsteerSimulation *sim, struct MoonsteerTelemetry *out);

// Whether agents can leave the ground.
enum MoonsteerStatus moonsteer_space(const struct MoonsteerSimulation *sim, enum MoonsteerSpace *out);

// Adds a path, or replaces the one of that name.
enum MoonsteerStatus moonsteer_add_path(const struct MoonsteerSimulation *sim,
                                        MoonsteerText name,
                                        const struct MoonsteerPath *path);

// Removes a path.
enum MoonsteerStatus moonsteer_remove_path(const struct MoonsteerSimulation *sim, MoonsteerText name);

// Adds a flow field, or replaces the one of that name.
enum MoonsteerStatus moonsteer_add_field(const struct MoonsteerSimulation *sim,
                                         MoonsteerText name,
                                         const struct MoonsteerFlowField *field);

// Removes a flow field.
enum MoonsteerStatus moonsteer_remove_field(const struct MoonsteerSimulation *sim, MoonsteerText name);

// Sets a key of `world.vars`. Nil removes it.
enum MoonsteerStatus moonsteer_set_var(const struct MoonsteerSimulation *sim,
                                       MoonsteerText key,
                                       const struct MoonsteerValue *value);

// A value from `world.vars`.
enum MoonsteerStatus moonsteer_var(const struct MoonsteerSimulation *sim,
                                   MoonsteerText key,
                                   struct MoonsteerValue *out);

// A value from a team's record.
enum MoonsteerStatus moonsteer_team_value(const struct MoonsteerSimulation *sim,
                                          MoonsteerText team,
                                          MoonsteerText key,
                                          struct MoonsteerValue *out);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* MOONSTEER_H */

#define moonsteer_builder_new(out) moonsteer_builder_new_checked(MOONSTEER_INTERFACE, out)
