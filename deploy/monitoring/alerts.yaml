groups:
  - name: coldflame
    rules:
      - alert: ColdflameDown
        # A target that discovery has dropped has no `up` at all. Short-lived worlds are meant to go.
        expr: >
          up{job="coldflame"} == 0
          or (max_over_time(up{job="coldflame", short_lived=""}[1d]) unless up{job="coldflame"})
          or absent(up{job="coldflame"})
        for: 1m
        labels: { severity: critical }
        annotations: { summary: "The server does not answer. Read its log." }

      - alert: ColdflameTickStalled
        expr: rate(coldflame_tick_seconds_count[1m]) == 0
        labels: { severity: critical }
        annotations: { summary: "No tick has ended for a minute. Restart the server." }

      - alert: ColdflameNotSaving
        expr: coldflame_storage_failing == 1 or coldflame_last_save_age_seconds > 60
        for: 1m
        labels: { severity: critical }
        annotations: { summary: "Play is not reaching the disk. `coldflame ctl status` says why." }

      - alert: ColdflameOverloaded
        expr: coldflame_overloaded == 1 or rate(coldflame_ticks_late_total[5m]) / rate(coldflame_tick_seconds_count[5m]) > 0.01
        for: 5m
        labels: { severity: warning }
        annotations: { summary: "Ticks are late. Lower server.max_players or network.send_rate, or add cores." }

      - alert: ColdflameDivergences
        expr: increase(coldflame_divergences_total[10m]) > 0
        labels: { severity: warning }
        annotations: { summary: "A client reports that its replica was wrong. The log names the player and the tick." }

      - alert: ColdflamePacketLoss
        expr: rate(coldflame_packets_lost_total[5m]) / rate(coldflame_packets_sent_total[5m]) > 0.1
        for: 10m
        labels: { severity: warning }
        annotations: { summary: "Over a tenth of the packets to players are lost. Check the link." }

      - alert: ColdflameManyRefusals
        expr: sum without (reason) (rate(coldflame_connections_closed_total[5m])) > 5
        for: 5m
        labels: { severity: warning }
        annotations: { summary: "Over five connections a second are refused or dropped. The log has their addresses." }

      - alert: ColdflameTravellersStuck
        # Every world counts those of the whole cluster.
        expr: max without (instance) (coldflame_travellers_stuck) > 0
        for: 1m
        labels: { severity: critical }
        annotations: { summary: "Players are stuck between worlds. `coldflame ctl worlds` shows the one that they wait for." }

      - alert: ColdflameNoTravel
        expr: coldflame_cluster_database_failing == 1 or coldflame_travel_halted == 1
        for: 1m
        labels: { severity: critical }
        annotations: { summary: "Nobody can leave or enter this world. `coldflame ctl status` says why." }
