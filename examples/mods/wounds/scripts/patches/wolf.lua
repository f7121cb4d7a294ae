return patch("wolf", require("lib.wounds")(5, "prowl"))
