# Finds a place for one player: in a world that is in use if one has room, or else in a new one.
# For a world of a party's own, keep only the second selector.
apiVersion: allocation.agones.dev/v1
kind: GameServerAllocation
spec:
  selectors:
    - matchLabels: { agones.dev/fleet: coldflame }
      gameServerState: Allocated
      # The count is up to 2 s old, so leave a margin. A world that is empty may be about to stop.
      counters:
        players: { minCount: 1, minAvailable: 4 }
    - matchLabels: { agones.dev/fleet: coldflame }
      gameServerState: Ready
