service:
  flush: 1
  grace: 20
  storage.path: /var/lib/fluent-bit/buffer
  scheduler.cap: 10

pipeline:
  inputs:
    - name: tail
      path: /var/log/containers/*.log
      # This pod's own log would grow with every error about sending it.
      exclude_path: /var/log/containers/fluent-bit-*.log
      tag: raw.*
      multiline.parser: cri, docker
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

  filters:
    # The labels name the service.
    - name: kubernetes
      match: raw.*
      kube_tag_prefix: raw.var.log.containers.
      annotations: off

  outputs:
    - name: forward
      match: raw.*
      host: 127.0.0.1
      port: 24224
      require_ack_response: on
      retry_limit: no_limits
      net.io_timeout: 60s
    # Your backend goes here.
    - name: forward
      match: stamped.*
      host: log-aggregator.logging.svc
      port: 24225
      require_ack_response: on
      retry_limit: no_limits
      net.io_timeout: 60s
