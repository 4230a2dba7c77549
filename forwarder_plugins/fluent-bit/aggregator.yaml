# Fluent Bit -> linestamp -> an aggregator (Fluent Bit, Fluentd, Vector or the OpenTelemetry Collector).
#
#   linestamp serve --forward forward://AGGREGATOR:24225
service:
  flush: 1
  storage.path: /var/lib/fluent-bit/buffer
  scheduler.cap: 10

pipeline:
  inputs:
    - name: tail
      path: /var/log/app/*.log
      tag: app.*
      read_from_head: on
      db: /var/lib/fluent-bit/tail.db
      buffer_max_size: 4M
      storage.type: filesystem

  outputs:
    # Without acks and unlimited retries, a restart of linestamp loses records.
    - name: forward
      match: app.*
      host: 127.0.0.1
      port: 24224
      require_ack_response: on
      retry_limit: no_limits
      net.io_timeout: 60s
