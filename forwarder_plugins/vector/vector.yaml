# Vector -> linestamp -> Vector. Keep the first half, the second, or both.
#
#   linestamp serve --listen lines://127.0.0.1:5170 --forward forward://127.0.0.1:24225
#
# Vector has no Forward sink, and JSON lines carry no ack: what is in the socket when linestamp is
# killed is lost. Where that matters, put linestamp ahead of Vector and keep only the second half.
data_dir: /var/lib/vector

sources:
  app:
    type: file
    include: [/var/log/app/*.log]
  stamped:
    type: fluent
    mode: tcp
    address: 127.0.0.1:24225

sinks:
  to_linestamp:
    type: socket
    inputs: [app]
    mode: tcp
    address: 127.0.0.1:5170
    encoding:
      codec: json
    framing:
      method: newline_delimited
  # Your backend goes here. With acknowledgements, Vector acks only what this sink has taken.
  backend:
    type: file
    inputs: [stamped]
    path: /var/log/stamped/events.log
    encoding:
      codec: json
    acknowledgements:
      enabled: true
