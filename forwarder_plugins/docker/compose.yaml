# Docker's log driver -> linestamp -> an aggregator.
services:
  linestamp:
    build: ../..
    restart: unless-stopped
    environment:
      LINESTAMP_LISTEN: forward://0.0.0.0:24224
      LINESTAMP_METRICS: 0.0.0.0:9464
      LINESTAMP_FORWARD: forward://aggregator.example.com:24225
      LINESTAMP_STATE_PERSISTENT: "true"
    # The Docker daemon connects from the host, so the host's loopback is enough.
    ports:
      - 127.0.0.1:24224:24224
      - 127.0.0.1:9464:9464
    volumes:
      - state:/var/lib/linestamp
    stop_grace_period: 30s
    # Its own log must not come back to it.
    logging:
      driver: local

  app:
    image: my-app
    depends_on: [linestamp]
    logging:
      driver: fluentd
      options:
        fluentd-address: 127.0.0.1:24224
        fluentd-async: "true"
        fluentd-request-ack: "true"
        fluentd-sub-second-precision: "true"
        tag: my-app

volumes:
  state:
