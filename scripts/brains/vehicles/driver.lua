-- Follows its path if it has one, and otherwise takes a route to its target.
return brain { steer = priority { "follow_path", "go_to" } }
