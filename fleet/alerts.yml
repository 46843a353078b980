# Prometheus's alerting rules for the file of `tracegap watch --metrics`.
groups:
  - name: tracegap
    rules:
      - alert: TracegapIncident
        expr: increase(tracegap_incidents_total[10m]) > 0
        labels:
          severity: warning
        annotations:
          summary: "A watched thread stalled on {{ $labels.instance }}"
          description: "`journalctl -u tracegap-watch` there has the cause and the recording."

      - alert: TracegapStorm
        expr: increase(tracegap_skipped_incidents_total[10m]) > 0
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: "Incidents on {{ $labels.instance }} come too fast to be saved"
          description: "Cure their cause, or raise --over."

      # node_exporter goes on serving the file of a watcher that has died.
      - alert: TracegapNotWatching
        expr: time() - tracegap_heartbeat_timestamp_seconds > 300
        labels:
          severity: warning
        annotations:
          summary: "Nothing watches for stalls on {{ $labels.instance }}"
          description: "Start the watch again or, if it is retired, remove its metrics file."

      - alert: TracegapLosingRecords
        expr: increase(tracegap_losses_total[10m]) > 0
        labels:
          severity: warning
        annotations:
          summary: "The watch on {{ $labels.instance }} may have missed stalls"
          description: "--buffer-size helps with bursts, and --gentle with a steady flood."

      - alert: TracegapCannotSave
        expr: increase(tracegap_failed_saves_total[10m]) > 0
        labels:
          severity: warning
        annotations:
          summary: "The watch on {{ $labels.instance }} could not save an incident"
          description: "Its log says why. The disk may be full."
