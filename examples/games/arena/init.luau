--!strict
-- Capture the flag. Each module registers its own part; README.md says which is which.

require("@self/weapons")
require("@self/pickups")
require("@self/computers")
require("@self/lobby")
require("@self/screens")
