# The globals that selene takes a mod to have. The type checker knows what is in `game`.
base: luau
globals:
  game:
    any: true
