# Finds a place for one player: in a world that is in use if one has room, or else in a new one.
# For a world of a party's own, keep only the second selector.
apiVersion: allocation.agones.dev/v1
kind: GameServerAllocation
spec:
  selectors:
    - matchLabels: { agones.dev/fleet: coldflame }
      gameServerState: Allocated
      # The server's reports and allocations can cross, so leave a margin.
      counters:
        players: { minAvailable: 4 }
    - matchLabels: { agones.dev/fleet: coldflame }
      gameServerState: Ready
  # The player counts from now on. The server takes the place back if nobody comes.
  counters:
    players: { action: Increment, amount: 1 }
