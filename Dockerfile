# Any Debian image with Python 3.15 or later and its headers will do.
ARG BASE=python:3.15-slim

FROM ${BASE} AS build
RUN apt-get update && apt-get install -y --no-install-recommends gcc libc6-dev
WORKDIR /src
COPY pyproject.toml README.md ./
COPY .ci/pins.txt pins.txt
COPY engine engine
COPY symbols symbols
# Libraries are built in CI, so the sidecar needs no grammars.
RUN python3 -m venv /opt/linestamp \
    && /opt/linestamp/bin/pip install --no-cache-dir -c pins.txt . \
    && /opt/linestamp/bin/pip uninstall -y $(grep -o '^tree-sitter[a-z-]*' pins.txt) pip

FROM ${BASE}
COPY --from=build /opt/linestamp /opt/linestamp
RUN install -d -o 10001 -g 10001 /var/lib/linestamp
ENV PATH=/opt/linestamp/bin:$PATH \
    LINESTAMP_CONTAINER=true \
    LINESTAMP_STATE=/var/lib/linestamp
USER 10001:10001
WORKDIR /var/lib/linestamp
EXPOSE 24224 9464
ENTRYPOINT ["linestamp"]
CMD ["serve"]
