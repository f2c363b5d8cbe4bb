# The image in which an agent's commands run. It holds nothing of QGDiscovery.
ARG BASE_IMAGE=python:3.12-slim
FROM ${BASE_IMAGE}

# The root is read-only at run time and slim images ship no bytecode, so compile it now.
RUN python -m pip install --no-cache-dir --only-binary :all: --root-user-action ignore \
        mpmath==1.3.0 numpy==2.4.6 scipy==1.17.1 sympy==1.14.0 \
    && python -m compileall -q -x '/(site-packages|test|lib2to3)/' /usr/local/lib/python3.* \
    && install -d -o 65534 -g 65534 /workspace

USER 65534:65534
WORKDIR /workspace
