# linestamp -> the OpenTelemetry Collector (contrib or k8s distribution).
#
#   linestamp serve --forward forward://127.0.0.1:24225
#
# `log` or `message` becomes the body, and `pattern_hash` an attribute. The receiver acks as soon as it
# has queued a frame in memory, so a crash of the collector can lose what it has just acked.
extensions:
  file_storage:
    directory: /var/lib/otelcol

receivers:
  # Newer collectors call this fluent_forward, and still take this name.
  fluentforward:
    endpoint: 127.0.0.1:24225

exporters:
  # Your backend goes here.
  otlphttp:
    endpoint: https://otlp.example.com
    sending_queue:
      storage: file_storage
      block_on_overflow: true
    retry_on_failure:
      max_elapsed_time: 0

service:
  extensions: [file_storage]
  pipelines:
    logs:
      receivers: [fluentforward]
      exporters: [otlphttp]
