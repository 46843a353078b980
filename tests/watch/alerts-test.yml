# For `promtool test rules`: each alert fires on the sick host, and on no other.
rule_files: [../../fleet/alerts.yml]
tests:
  - interval: 1m
    input_series:
      - {series: 'tracegap_incidents_total{instance="sick"}', values: 0+1x30}
      - {series: 'tracegap_skipped_incidents_total{instance="sick"}', values: 0+5x30}
      - {series: 'tracegap_losses_total{instance="sick"}', values: 0+1x30}
      - {series: 'tracegap_failed_saves_total{instance="sick"}', values: 0+1x30}
      - {series: 'tracegap_heartbeat_timestamp_seconds{instance="sick"}', values: 60+0x30}
      # It had trouble long ago, and was then restarted.
      - {series: 'tracegap_incidents_total{instance="well"}', values: 0+1x5 5+0x18 0+0x5}
      - {series: 'tracegap_skipped_incidents_total{instance="well"}', values: 0+0x24 9+0x5}
      - {series: 'tracegap_losses_total{instance="well"}', values: 3+0x30}
      - {series: 'tracegap_failed_saves_total{instance="well"}', values: 0+0x30}
      - {series: 'tracegap_heartbeat_timestamp_seconds{instance="well"}', values: 0+60x30}
    promql_expr_test:
      - expr: count by (alertname, instance) (ALERTS{alertstate="firing"})
        eval_time: 30m
        exp_samples:
          - {labels: '{alertname="TracegapIncident",instance="sick"}', value: 1}
          - {labels: '{alertname="TracegapStorm",instance="sick"}', value: 1}
          - {labels: '{alertname="TracegapNotWatching",instance="sick"}', value: 1}
          - {labels: '{alertname="TracegapLosingRecords",instance="sick"}', value: 1}
          - {labels: '{alertname="TracegapCannotSave",instance="sick"}', value: 1}
