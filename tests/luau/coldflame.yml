# The globals that selene takes a mod to have. The type checker knows what is in `game`.
base: luau
globals:
  game:
    any: true
  # With no message, it is how typed Luau says that a value is not nil.
  assert:
    args:
      - type: any
      - type: string
        required: false
