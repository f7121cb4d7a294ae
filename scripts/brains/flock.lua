-- Reynolds' three rules, along `me.path` if it has one.
return brain {
  steer = budget {
    "avoid_obstacles",
    "contain",
    "separation",
    blend {
      { "alignment", weight = 0.8 },
      { "cohesion", weight = 0.3 },
      "follow_path",
      { "wander", weight = 0.3 },
    },
  },
}
