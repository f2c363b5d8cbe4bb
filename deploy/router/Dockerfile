# nginx from Debian, set up to send each session to its own replica.
ARG BASE_IMAGE=python:3.12-slim
FROM ${BASE_IMAGE}

RUN apt-get update \
    && apt-get install --yes --no-install-recommends nginx \
    && rm -rf /var/lib/apt/lists/*

COPY nginx.conf start.sh /etc/router/
RUN chmod -R a+rX /etc/router

USER 10001
EXPOSE 8080
# On SIGQUIT nginx finishes the replies that are under way.
STOPSIGNAL SIGQUIT
ENTRYPOINT ["sh", "/etc/router/start.sh"]
