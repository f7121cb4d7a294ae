return patch("guard", require("lib.wounds")(2, "patrol"))
