# Add this file to give the replicas sandboxes from this machine's Docker engine. Whoever controls
# a replica then controls the engine, so the server insists on a key.
services:
  replica:
    command:
      - python
      - -m
      - qgdiscovery
      - serve
      - --host=0.0.0.0
      - --workspace=docker
      - --max-sandboxes=${QGDISCOVERY_MAX_SANDBOXES:?set it to the most sandboxes for each replica}
    environment:
      QGDISCOVERY_API_KEY: ${QGDISCOVERY_API_KEY:?set it to a secret}
    volumes:
      - /var/run/docker.sock:/var/run/docker.sock
    group_add:
      - ${DOCKER_GID:?set it to the group ID of /var/run/docker.sock}
