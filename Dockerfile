# .ci/deploy replays this file's COPY, RUN, ENV, HEALTHCHECK and CMD lines.
FROM python:3.15-slim AS build
WORKDIR /src
RUN python3 -m venv /opt/irispbt
COPY requirements.lock ./
RUN /opt/irispbt/bin/pip install --no-cache-dir --no-deps --only-binary :all: -r requirements.lock
COPY pyproject.toml README.md ./
COPY app app
COPY models models
RUN /opt/irispbt/bin/pip install --no-cache-dir --no-deps . && /opt/irispbt/bin/pip check

FROM python:3.15-slim
COPY --from=build /opt/irispbt /opt/irispbt
# numba's compiled kernels suit one CPU model, so they are made at the first start and not in the build.
# As a volume, their folder stays writable on a read-only root. The workers' counters go to /dev/shm or, where a
# runtime has none, to the same volume.
RUN install -d -o 10001 -g 10001 /var/cache/irispbt
VOLUME /var/cache/irispbt
ENV PATH=/opt/irispbt/bin:$PATH \
    NUMBA_CACHE_DIR=/var/cache/irispbt \
    TMPDIR=/var/cache/irispbt \
    IRISPBT_HOST=0.0.0.0 \
    IRISPBT_PORT=8000
USER 10001:10001
EXPOSE 8000
HEALTHCHECK --interval=10s --timeout=3s --start-period=60s \
    CMD ["python", "-c", "import http.client as h, os; c = h.HTTPConnection('127.0.0.1', int(os.environ['IRISPBT_PORT'])); c.request('HEAD', '/health'); assert c.getresponse().status == 200"]
CMD ["irispbt", "serve"]
