// Given to a compiler with `-include`, this makes a game record its simulations, as 0.replay, 1.replay and so on.
#include <moonsteer.h>

#include <string>

inline MoonsteerStatus build_and_record(const MoonsteerBuilder *builder, MoonsteerSimulation **out) {
  static int count = 0;
  MoonsteerStatus status = moonsteer_builder_build(builder, out);
  if (status != MOONSTEER_STATUS_OK) return status;
  return moonsteer_record_to(*out, (std::to_string(count++) + ".replay").c_str());
}
#define moonsteer_builder_build build_and_record
