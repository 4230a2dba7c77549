# linestamp meters a copy of the stream. Your logs reach their backend as before.
#
#   linestamp serve --forward none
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
    # The copy gives up soon, so an absent Reporter never holds chunks back.
    - name: forward
      match: app.*
      host: 127.0.0.1
      port: 24224
      require_ack_response: on
      retry_limit: 2
      net.io_timeout: 10s
    # Your backend goes here.
    - name: file
      match: app.*
      path: /var/log/stamped
      file: events.log
      mkdir: on
      retry_limit: no_limits
