groups:
  - name: linestamp
    rules:
      - alert: LinestampDown
        expr: up == 0 and on (job, instance) last_over_time(linestamp_start_time_seconds[1h])
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} does not answer. Its senders are buffering."
      - alert: LinestampNextHopFailing
        expr: linestamp_next_hop_failing == 1
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} cannot deliver. Its senders are buffering."
      - alert: LinestampSpoolFilling
        expr: sum without (queue) (linestamp_spool_bytes) / linestamp_spool_limit_bytes > 0.8
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "The spool of {{ $labels.instance }} is over 80% full. When full, senders must wait."
      - alert: LinestampSpoolDamaged
        expr: linestamp_errors_total{kind="spool_damage"} > 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} found damaged spool records. Its log names the file."
      - alert: LinestampUploadsFailing
        expr: linestamp_upload_failing == 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} cannot write to the archive. Withheld events wait."
      - alert: LinestampEventsWaiting
        expr: linestamp_spool_oldest_age_seconds > 900
        labels: {severity: warning}
        annotations:
          summary: "Events have waited over 15 minutes in the {{ $labels.queue }} spool of {{ $labels.instance }}."
      - alert: LinestampRefusingInput
        expr: increase(linestamp_errors_total{kind=~"malformed|limit|auth|tls|loop"}[10m]) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} keeps refusing a sender ({{ $labels.kind }}). Its log says why."
      - alert: LinestampReloadFailed
        expr: linestamp_reload_failed == 1
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} could not load its new {{ $labels.file }} and keeps the last good one."
      - alert: LinestampSeriesOverflow
        expr: >-
          sum by (job, instance) (rate(linestamp_pattern_bytes_total{pattern_hash="overflow"}[15m]))
          / sum by (job, instance) (rate(linestamp_pattern_bytes_total[15m])) > 0.05
        for: 30m
        labels: {severity: info}
        annotations:
          summary: "Over 5% of the bytes of {{ $labels.instance }} are past max_series. Rules still bind."
