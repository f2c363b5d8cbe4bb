# The server. .dockerignore lists what goes in: no solvers, tests or credentials.
ARG BASE_IMAGE=python:3.12-slim
FROM ${BASE_IMAGE}

WORKDIR /app

# The server's user can write no bytecode, and slim images ship none, so compile it all here.
# With --no-deps nothing unpinned gets in, and `pip check` fails the build if a pin is missing.
COPY requirements.txt .
RUN python -m pip install --no-cache-dir --no-deps --only-binary :all: --root-user-action ignore \
        --requirement requirements.txt \
    && python -m pip check \
    && python -m compileall -q -x '/(site-packages|test|lib2to3)/' /usr/local/lib/python3.* \
    && useradd --uid 10001 --no-create-home --home-dir /tmp qgdiscovery

ENV PYTHONPATH=/app \
    OPENREWARD_DISABLE_UPDATE_CHECK=1 \
    QGDISCOVERY_WORKSPACE=openreward
EXPOSE 8080
HEALTHCHECK --interval=10s --timeout=5s CMD ["python", "-IS", "-c", \
    "import http.client as h; c = h.HTTPConnection('127.0.0.1', 8080); c.request('GET', '/health'); assert c.getresponse().status == 200"]
CMD ["python", "-m", "qgdiscovery", "serve", "--host", "0.0.0.0"]

# qgdiscovery/data is a link to ../data. The chmod undoes a checkout's strict umask.
COPY . .
RUN python -m compileall -q qgdiscovery && chmod -R a+rX .
USER 10001
