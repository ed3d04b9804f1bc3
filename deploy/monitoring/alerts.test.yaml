# For `promtool test rules`: each alert is quiet for 20 good minutes, and fires within 20 bad ones.
rule_files: [alerts.yaml]
evaluation_interval: 15s
tests:
  - interval: 15s
    input_series:
      - { series: 'up{job="coldflame"}', values: 1x80 0x80 }
    alert_rule_test:
      - { eval_time: 20m, alertname: ColdflameDown }
    promql_expr_test:
      - expr: count(ALERTS{alertname="ColdflameDown", alertstate="firing"})
        eval_time: 40m
        exp_samples: [{ value: 1 }]
  - name: of two targets that vanish, only the lasting one is missed
    interval: 15s
    input_series:
      - { series: 'up{job="coldflame", instance="stays"}', values: 1x161 }
      - { series: 'up{job="coldflame", instance="lasting"}', values: 1x80 stale }
      - { series: 'up{job="coldflame", instance="match", short_lived="true"}', values: 1x80 stale }
    alert_rule_test:
      - { eval_time: 20m, alertname: ColdflameDown }
    promql_expr_test:
      - expr: count by (instance) (ALERTS{alertname="ColdflameDown", alertstate="firing"})
        eval_time: 40m
        exp_samples: [{ labels: '{instance="lasting"}', value: 1 }]
  - name: no target was ever found
    promql_expr_test:
      - expr: count(ALERTS{alertname="ColdflameDown", alertstate="firing"})
        eval_time: 5m
        exp_samples: [{ value: 1 }]
  - interval: 15s
    input_series:
      - { series: 'coldflame_tick_seconds_count', values: 0+450x80 36000x80 }
    alert_rule_test:
      - { eval_time: 20m, alertname: ColdflameTickStalled }
    promql_expr_test:
      - expr: count(ALERTS{alertname="ColdflameTickStalled", alertstate="firing"})
        eval_time: 40m
        exp_samples: [{ value: 1 }]
  - interval: 15s
    input_series:
      - { series: 'coldflame_last_save_age_seconds', values: 0.2x80 0+15x80 }
    alert_rule_test:
      - { eval_time: 20m, alertname: ColdflameNotSaving }
    promql_expr_test:
      - expr: count(ALERTS{alertname="ColdflameNotSaving", alertstate="firing"})
        eval_time: 40m
        exp_samples: [{ value: 1 }]
  - interval: 15s
    input_series:
      - { series: 'coldflame_tick_seconds_count', values: 0+450x161 }
      - { series: 'coldflame_ticks_late_total', values: 0+1x80 80+20x80 }
    alert_rule_test:
      - { eval_time: 20m, alertname: ColdflameOverloaded }
    promql_expr_test:
      - expr: count(ALERTS{alertname="ColdflameOverloaded", alertstate="firing"})
        eval_time: 40m
        exp_samples: [{ value: 1 }]
  - interval: 15s
    input_series:
      - { series: 'coldflame_divergences_total', values: 0x150 1x10 }
    alert_rule_test:
      - { eval_time: 20m, alertname: ColdflameDivergences }
    promql_expr_test:
      - expr: count(ALERTS{alertname="ColdflameDivergences", alertstate="firing"})
        eval_time: 40m
        exp_samples: [{ value: 1 }]
  - interval: 15s
    input_series:
      - { series: 'coldflame_packets_sent_total', values: 0+1000x161 }
      - { series: 'coldflame_packets_lost_total', values: 0+50x80 4000+200x80 }
    alert_rule_test:
      - { eval_time: 20m, alertname: ColdflamePacketLoss }
    promql_expr_test:
      - expr: count(ALERTS{alertname="ColdflamePacketLoss", alertstate="firing"})
        eval_time: 40m
        exp_samples: [{ value: 1 }]
  - interval: 15s
    input_series:
      - { series: 'coldflame_connections_closed_total{reason="busy"}', values: 0+15x80 1200+150x80 }
    alert_rule_test:
      - { eval_time: 20m, alertname: ColdflameManyRefusals }
    promql_expr_test:
      - expr: count(ALERTS{alertname="ColdflameManyRefusals", alertstate="firing"})
        eval_time: 40m
        exp_samples: [{ value: 1 }]
  - name: two worlds that count the same travellers make one alert
    interval: 15s
    input_series:
      - { series: 'coldflame_travellers_stuck{instance="forest"}', values: 0x80 2x80 }
      - { series: 'coldflame_travellers_stuck{instance="caves"}', values: 0x80 2x80 }
    alert_rule_test:
      - { eval_time: 20m, alertname: ColdflameTravellersStuck }
    promql_expr_test:
      - expr: count(ALERTS{alertname="ColdflameTravellersStuck", alertstate="firing"})
        eval_time: 40m
        exp_samples: [{ value: 1 }]
  - interval: 15s
    input_series:
      - { series: 'coldflame_cluster_database_failing{instance="forest"}', values: 0x80 1x80 }
      - { series: 'coldflame_travel_halted{instance="caves"}', values: 0x80 1x80 }
    alert_rule_test:
      - { eval_time: 20m, alertname: ColdflameNoTravel }
    promql_expr_test:
      - expr: count(ALERTS{alertname="ColdflameNoTravel", alertstate="firing"})
        eval_time: 40m
        exp_samples: [{ value: 2 }]
