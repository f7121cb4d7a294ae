// What only C can get wrong. The tests of the JavaScript package cover what each function does.
#include <assert.h>
#include <math.h>
#include <moonsteer.h>
#include <pthread.h>
#include <sanitizer/lsan_interface.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define OK(call) assert((call) == MOONSTEER_STATUS_OK)
#define FAILS(status, words, call) assert((call) == MOONSTEER_STATUS_##status && strstr(moonsteer_last_error(), words))
#define FILE_OF(path, text) {path, {(const uint8_t *)(text), sizeof(text) - 1}}

static const MoonsteerVec3 HERE = {0, 0, 0};
static MoonsteerSimulation *sim;

static uint64_t hash(void) {
  uint64_t hash;
  OK(moonsteer_hash(sim, &hash));
  return hash;
}

static MoonsteerText meddle(void *calls, const MoonsteerListValue *arguments, MoonsteerValue *result) {
  ++*(int *)calls;
  FAILS(BUSY, "using it", moonsteer_step(sim));
  FAILS(BUSY, "using it", moonsteer_free(sim));
  *result = arguments->items[0];
  return NULL;
}

static MoonsteerText refuse(void *context, const MoonsteerSituation *situation, MoonsteerDesire *desire) {
  (void)context, (void)situation, (void)desire;
  return "not today";
}

static void bad_arguments_change_nothing(void) {
  MoonsteerAgentId id, gone;
  MoonsteerObstacleId obstacle;
  OK(moonsteer_spawn(sim, "deer", HERE, &id));
  OK(moonsteer_spawn(sim, "deer", HERE, &gone));
  OK(moonsteer_despawn(sim, gone));
  uint64_t before = hash();
  FAILS(BAD_ARGUMENT, "`sim` is null", moonsteer_step(NULL));
  FAILS(BAD_ARGUMENT, "`out` is null", moonsteer_spawn(sim, "deer", HERE, NULL));
  FAILS(BAD_ARGUMENT, "`behaviour` is null", moonsteer_spawn(sim, NULL, HERE, &gone));
  FAILS(BAD_ARGUMENT, "not UTF-8", moonsteer_spawn(sim, "de\xff", HERE, &gone));
  FAILS(BAD_ARGUMENT, "`spawn` is null", moonsteer_spawn_with(sim, NULL, &gone));
  FAILS(BAD_ARGUMENT, "`save` is null", moonsteer_load(sim, (MoonsteerListU8){NULL, 4}));
  FAILS(BAD_ARGUMENT, "cannot have", moonsteer_load(sim, (MoonsteerListU8){(const uint8_t *)"", SIZE_MAX}));
  FAILS(BAD_ARGUMENT, "cannot be 9", moonsteer_add_obstacle(sim, &(MoonsteerObstacle){.kind = 9}, NULL, &obstacle));
  FAILS(BAD_SAVE, "", moonsteer_load(sim, (MoonsteerListU8){NULL, 0}));
  FAILS(NO_SUCH_AGENT, "no agent", moonsteer_push(sim, gone, HERE));
  FAILS(NO_SUCH_AGENT, "no agent", moonsteer_set_target_agent(sim, id, MOONSTEER_NO_AGENT));
  FAILS(NO_SUCH_BEHAVIOUR, "deer", moonsteer_spawn(sim, "dere", HERE, &gone));
  FAILS(INVALID, "", moonsteer_set_target(sim, id, (MoonsteerVec3){NAN, 0, 0}));
  MoonsteerValue circle = {.kind = MOONSTEER_VALUE_KIND_RECORD, .name = "again"};
  circle.items = (MoonsteerListValue){&circle, 1};
  FAILS(BAD_ARGUMENT, "too deeply", moonsteer_set_var(sim, "circle", &circle));
  assert(hash() == before);
}

static void callbacks_can_fail_but_cannot_meddle(const int *calls) {
  MoonsteerAgentId id;
  MoonsteerListEvent events;
  MoonsteerValue echo;
  OK(moonsteer_spawn(sim, "caller", HERE, &id));
  OK(moonsteer_step(sim));
  OK(moonsteer_agent_memory(sim, id, "echo", &echo));
  assert(*calls == 1 && !strcmp(echo.items.items[0].name, "word") && !strcmp(echo.items.items[0].text, "h\xc3\xa9"));
  OK(moonsteer_drain_events(sim, &events));
  assert(events.count == 1 && strstr(events.items[0].diagnostics.items[0].message, "not today"));
}

static void *ask(void *unused) {
  for (int round = 0; round < 200; round++) {
    MoonsteerListAgentId near;
    OK(moonsteer_agents_near(sim, HERE, 5, &near));
    assert(near.count == 2 && !*moonsteer_last_error());
  }
  return unused;
}

static void threads_ask_at_once_and_keep_their_own_errors(void) {
  pthread_t threads[3];
  for (int index = 0; index < 3; index++) assert(!pthread_create(&threads[index], NULL, ask, NULL));
  for (int index = 0; index < 3; index++) assert(!pthread_join(threads[index], NULL));
}

static void an_answer_outlasts_other_calls_and_its_simulation(void) {
  MoonsteerAgent agent;
  MoonsteerListAgentId all, near;
  OK(moonsteer_agents(sim, &all));
  OK(moonsteer_agents_near(sim, HERE, 5, &near));
  OK(moonsteer_agent(sim, all.items[0], &agent));
  OK(moonsteer_free(sim));
  assert(all.items[1] == 2 && !strcmp(agent.behaviour, "deer"));
}

static void answers_still_come_at_exit(void) {
  MoonsteerListDiagnostic found;
  __lsan_disable();
  MoonsteerBuilder *builder;
  const MoonsteerFile stray = FILE_OF("stray.lua", "");
  OK(moonsteer_builder_new(&builder));
  OK(moonsteer_builder_pack_from_memory(builder, "test", (MoonsteerListFile){&stray, 1}));
  OK(moonsteer_builder_check(builder, &found));
  assert(!strcmp(found.items[0].file, "<test>/stray.lua"));
  __lsan_enable();
}

int main(void) {
  atexit(answers_still_come_at_exit);
  const MoonsteerFile files[] = {
      FILE_OF("behaviours/caller.ron", "(script: \"caller\")"),
      FILE_OF("scripts/brains/caller.lua",
              "return brain { think = function(me) me.memory.echo = host.meddle { word = 'h\xc3\xa9' } end,"
              "  steer = { 'refuse' } }"),
  };
  int calls = 0;
  MoonsteerBuilder *builder;
  OK(moonsteer_builder_new(&builder));
  OK(moonsteer_builder_pack_from_memory(builder, "test", (MoonsteerListFile){files, 2}));
  FAILS(BAD_ARGUMENT, "`callback` is null", moonsteer_builder_function(builder, "meddle", NULL, NULL));
  FAILS(BAD_ARGUMENT, "`power`", moonsteer_builder_allow(builder, (MoonsteerPower)-1));
  OK(moonsteer_builder_function(builder, "meddle", meddle, &calls));
  OK(moonsteer_builder_recipe(builder, "refuse", NULL, refuse, NULL));
  OK(moonsteer_builder_build(builder, &sim));
  FAILS(INVALID, "used up", moonsteer_builder_seed(builder, 1));
  OK(moonsteer_builder_free(builder));
  OK(moonsteer_free(NULL));

  bad_arguments_change_nothing();
  callbacks_can_fail_but_cannot_meddle(&calls);
  threads_ask_at_once_and_keep_their_own_errors();
  an_answer_outlasts_other_calls_and_its_simulation();
  puts("misuse is refused");
}
