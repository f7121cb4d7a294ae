return patch("errands", require("lib.wounds")(8, "go"))
