-- Weighs obstacles against its target, so the two cancel. A lesson in why priority stacks exist.
return brain { steer = blend { "avoid_obstacles", { "arrive", weight = 3 } } }
