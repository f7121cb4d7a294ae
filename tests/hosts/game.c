// What a C game does round the library: it sets its player's locale, runs its own Lua and keeps answers for a while.
// The argument is a locale with a decimal comma.
#include <assert.h>
#include <dirent.h>
#include <lauxlib.h>
#include <locale.h>
#include <lualib.h>
#include <moonsteer.h>
#include <stdio.h>
#include <string.h>

#define OK(call) assert((call) == MOONSTEER_STATUS_OK)
#define FILE_OF(path, text) {path, {(const uint8_t *)(text), sizeof(text) - 1}}

static MoonsteerSimulation *build(void) {
  const MoonsteerFile files[] = {
      FILE_OF("behaviours/clerk.ron", "(script: \"clerk\", tags: [\"staff\"])"),
      FILE_OF("scripts/brains/clerk.lua",
              "return brain { think = function(me) me.memory.words = string.format('%.2f %s %s %s', 0.25, "
              "tonumber('1.5') + '0.25', tostring(tonumber('1,5')), string.upper('\\228i') == '\\228I' and 'y' or 'n') end }"),
  };
  MoonsteerBuilder *builder;
  MoonsteerSimulation *sim;
  OK(moonsteer_builder_new(&builder));
  OK(moonsteer_builder_pack_from_memory(builder, "test", (MoonsteerListFile){files, 2}));
  OK(moonsteer_builder_threads(builder, 2));
  OK(moonsteer_builder_watch(builder, true));
  OK(moonsteer_builder_build(builder, &sim));
  OK(moonsteer_builder_free(builder));
  for (int index = 0; index < 40; index++) {
    MoonsteerAgentId id;
    OK(moonsteer_spawn(sim, index % 2 ? "deer" : "clerk", (MoonsteerVec3){(float)index, 0, 0}, &id));
    OK(moonsteer_set_user_data(sim, id, 100 + id));
  }
  return sim;
}

static void scripts_ignore_the_locale_and_leave_it_as_it_was(MoonsteerSimulation *sim) {
  MoonsteerValue words;
  char number[8];
  OK(moonsteer_step(sim));
  OK(moonsteer_agent_memory(sim, 0, "words", &words));
  assert(words.text && !strcmp(words.text, "0.25 1.75 nil y"));
  snprintf(number, sizeof number, "%.1f", 0.5);
  assert(!strcmp(number, "0,5"));
}

static void the_games_own_lua_runs(void) {
  lua_State *lua = luaL_newstate();
  luaL_openlibs(lua);
  assert(!luaL_dostring(lua, "return _VERSION .. (6 & 3)") && !strcmp(lua_tostring(lua, -1), "Lua 5.42"));
  lua_close(lua);
}

static void answers_are_not_overwritten(MoonsteerSimulation *sim, MoonsteerSimulation *other) {
  MoonsteerAgent first, second;
  OK(moonsteer_agent(sim, 0, &first));
  OK(moonsteer_agent(sim, 1, &second));
  assert(!strcmp(first.team, "clerk") && !strcmp(second.team, "deer"));

  MoonsteerListAgentId outer, inner;
  OK(moonsteer_agents_near(sim, (MoonsteerVec3){-1, 0, 0}, 99, &outer));
  for (size_t index = 0; index < outer.count; index++) {
    OK(moonsteer_agents_near(sim, (MoonsteerVec3){(float)index, 0, 0}, 0.4f, &inner));
    assert(outer.items[index] == index && inner.items[0] == index);
  }

  MoonsteerListPose before, others, after;
  OK(moonsteer_poses(sim, &before));
  OK(moonsteer_poses(other, &others));
  for (int step = 0; step < 30; step++) OK(moonsteer_step(sim));
  OK(moonsteer_poses(sim, &after));
  OK(moonsteer_free(other));
  assert(others.items[1].position.x == 1 && before.items[1].position.x != after.items[1].position.x);
}

static void a_crowd_is_read_in_one_call(MoonsteerSimulation *sim) {
  MoonsteerListSummary all;
  MoonsteerAgent deer;
  OK(moonsteer_summaries(sim, &all));
  OK(moonsteer_agent(sim, 3, &deer));
  const MoonsteerSummary *it = &all.items[3];
  assert(all.count == 40 && it->pose.id == 3 && it->user_data == 103 && !strcmp(it->state, deer.state));
  assert(it->velocity.x == deer.velocity.x && it->velocity.x != 0);
  MoonsteerListAgentId staff;
  OK(moonsteer_agents_near_with_tag(sim, (MoonsteerVec3){4.5f, 0, 0}, 2, "staff", &staff));
  assert(staff.count == 2 && staff.items[0] == 4 && staff.items[1] == 6);
}

static int count_our_threads(void) {
  int count = 0;
  DIR *tasks = opendir("/proc/self/task");
  for (struct dirent *task; tasks && (task = readdir(tasks));) {
    char path[300], name[32];
    snprintf(path, sizeof path, "/proc/self/task/%s/comm", task->d_name);
    FILE *file = fopen(path, "r");
    if (!file) continue;
    count += fgets(name, sizeof name, file) && strstr(name, "moonsteer");
    fclose(file);
  }
  if (tasks) closedir(tasks);
  return count;
}

int main(int count, char **arguments) {
  assert(count == 2 && setlocale(LC_ALL, arguments[1]));
  MoonsteerBuilder *builder;
  assert(moonsteer_builder_new_checked(MOONSTEER_INTERFACE + 1, &builder) == MOONSTEER_STATUS_WRONG_RELEASE);
  MoonsteerSimulation *sim = build();
  scripts_ignore_the_locale_and_leave_it_as_it_was(sim);
  the_games_own_lua_runs();
  answers_are_not_overwritten(sim, build());
  a_crowd_is_read_in_one_call(sim);
  assert(count_our_threads() == 2);
  OK(moonsteer_free(sim));
  assert(count_our_threads() == 0);
  puts("the game runs");
}
