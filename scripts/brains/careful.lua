-- Goes to its target, and obstacles come first.
return brain { steer = priority { "avoid_obstacles", "arrive" } }
