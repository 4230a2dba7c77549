# Fluent Bit -> linestamp -> the same Fluent Bit -> your outputs.
#
#   linestamp serve --forward forward://127.0.0.1:24225 --forward-metadata
#
# The loop cannot drain at shutdown, so storage.path must outlive the process.
# Filters and your own outputs match `stamped.*` or `raw.*`, never `*`.
service:
  flush: 1
  storage.path: /var/lib/fluent-bit/buffer
  scheduler.cap: 10

pipeline:
  inputs:
    - name: tail
      path: /var/log/app/*.log
      tag: raw.*
      read_from_head: on
      db: /var/lib/fluent-bit/tail.db
      buffer_max_size: 4M
      storage.type: filesystem
    # storage.pause_on_chunks_overlimit on this input would deadlock the loop.
    - name: forward
      listen: 127.0.0.1
      port: 24225
      tag_prefix: stamped.
      storage.type: filesystem

  outputs:
    # Without acks and unlimited retries, a restart of linestamp loses records.
    - name: forward
      match: raw.*
      host: 127.0.0.1
      port: 24224
      require_ack_response: on
      retry_limit: no_limits
      net.io_timeout: 60s
    # Your backend goes here.
    - name: file
      match: stamped.*
      path: /var/log/stamped
      file: events.log
      mkdir: on
      retry_limit: no_limits
