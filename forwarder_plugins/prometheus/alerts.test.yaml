# promtool test rules alerts.test.yaml
rule_files: [alerts.yaml]
tests:
  - interval: 1m
    input_series:
      - {series: 'linestamp_spool_bytes{instance="a", queue="archive"}', values: 500x10}
      - {series: 'linestamp_spool_bytes{instance="a", queue="forward"}', values: 400x10}
      - {series: 'linestamp_spool_limit_bytes{instance="a"}', values: 1000x10}
      - {series: 'linestamp_start_time_seconds{job="logs", instance="b"}', values: 1 1 stale}
      - {series: 'up{job="logs", instance="b"}', values: 1 1 0x10}
      - {series: 'up{job="other", instance="c"}', values: 0x12}
    alert_rule_test:
      - eval_time: 5m
        alertname: LinestampSpoolFilling
        exp_alerts:
          - exp_labels: {severity: critical, instance: a}
            exp_annotations:
              summary: The spool of a is over 80% full. When full, senders must wait.
      - eval_time: 10m
        alertname: LinestampDown
        exp_alerts:
          - exp_labels: {severity: critical, job: logs, instance: b}
            exp_annotations:
              summary: b does not answer. Its senders are buffering.
