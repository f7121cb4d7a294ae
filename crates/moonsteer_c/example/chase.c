// A hound finds its way round a wall to a player that the game moves.
#include <moonsteer.h>
#include <stdio.h>
#include <stdlib.h>

static void check(MoonsteerStatus status) {
  if (status != MOONSTEER_STATUS_OK) {
    fprintf(stderr, "%s\n", moonsteer_last_error());
    exit(EXIT_FAILURE);
  }
}

static MoonsteerSimulation *build(void) {
  MoonsteerBuilder *builder;
  MoonsteerSimulation *sim;
  check(moonsteer_builder_new(&builder));
  check(moonsteer_builder_seed(builder, 1));
  check(moonsteer_builder_build(builder, &sim));
  check(moonsteer_builder_free(builder));
  return sim;
}

static void report_events(MoonsteerSimulation *sim) {
  MoonsteerListEvent events;
  check(moonsteer_drain_events(sim, &events));
  for (size_t index = 0; index < events.count; index++) {
    const MoonsteerEvent *event = &events.items[index];
    if (event->kind == MOONSTEER_EVENT_KIND_EMITTED) printf("agent %d: %s\n", (int)event->agent, event->name);
    if (event->kind == MOONSTEER_EVENT_KIND_SCRIPT_ERROR) puts(event->diagnostics.items[0].text);
  }
}

int main(void) {
  MoonsteerSimulation *sim = build();
  MoonsteerObstacle wall = {.kind = MOONSTEER_OBSTACLE_KIND_WALL, .from = {5, -4, 0}, .to = {5, 4, 0}};
  MoonsteerObstacleId wall_id;
  check(moonsteer_add_obstacle(sim, &wall, NULL, &wall_id));

  MoonsteerAgentId player, hound;
  check(moonsteer_spawn(sim, "player", (MoonsteerVec3){0, 0, 0}, &player));
  MoonsteerSpawn chaser = {
      .behaviour = "traveller",
      .position = {10, 0, 0},
      .target = {.kind = MOONSTEER_VALUE_KIND_AGENT, .agent = player},
  };
  check(moonsteer_spawn_with(sim, &chaser, &hound));

  for (int frame = 0; frame < 600; frame++) {
    uint32_t steps;
    if (frame == 60) check(moonsteer_set_motion(sim, player, (MoonsteerVec3){0, 2, 0}, (MoonsteerVec3){0, 0, 0}));
    check(moonsteer_advance(sim, 1.0 / 60, &steps));
    report_events(sim);
  }

  MoonsteerListPose poses;
  check(moonsteer_poses(sim, &poses));
  for (size_t index = 0; index < poses.count; index++) {
    const MoonsteerPose *pose = &poses.items[index];
    printf("draw agent %d at (%.1f, %.1f)\n", (int)pose->id, pose->position.x, pose->position.y);
  }
  check(moonsteer_free(sim));
  return EXIT_SUCCESS;
}
