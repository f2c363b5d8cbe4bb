# nginx in front of QGDISCOVERY_REPLICAS servers on one machine. See DEPLOYMENT.md.
services:
  router:
    image: ${QGDISCOVERY_ROUTER_IMAGE:-qg-discovery-router:latest}
    build:
      context: router
      args: [BASE_IMAGE]
    # Docker gives a container the lowest free address, so N replicas hold the N that follow the
    # gateway's, and one that restarts fills the gap that it left.
    entrypoint:
      - sh
      - -c
      - exec sh /etc/router/start.sh $$(seq -f "$$SUBNET.%g" 2 $$((REPLICAS + 1)))
    environment:
      REPLICAS: ${QGDISCOVERY_REPLICAS:-3}
      SUBNET: ${QGDISCOVERY_SUBNET:-10.213.47}
    networks:
      default:
        ipv4_address: ${QGDISCOVERY_SUBNET:-10.213.47}.254
    ports:
      - ${QGDISCOVERY_LISTEN:-127.0.0.1:8080}:8080
    <<: &confined
      restart: unless-stopped
      read_only: true
      tmpfs: [/tmp]
      cap_drop: [ALL]
      security_opt: ["no-new-privileges:true"]
      logging:
        driver: json-file
        options: {max-size: 50m, max-file: "4"}
    stop_grace_period: 1m

  replica:
    image: ${QGDISCOVERY_IMAGE:-qg-discovery:latest}
    build:
      context: ..
      args: [BASE_IMAGE]
    deploy:
      replicas: ${QGDISCOVERY_REPLICAS:-3}
    environment:
      QGDISCOVERY_API_KEY: ${QGDISCOVERY_API_KEY:-}
      QGDISCOVERY_REWARD_MODE: ${QGDISCOVERY_REWARD_MODE:-increments}
      QGDISCOVERY_DEPLOYMENT: ${QGDISCOVERY_DEPLOYMENT:-}
      QGDISCOVERY_SANDBOX_IMAGE: ${QGDISCOVERY_SANDBOX_IMAGE:-}
      QGDISCOVERY_WORKSPACE: ${QGDISCOVERY_WORKSPACE:-openreward}
    <<: *confined
    # Compose stops a service before what it depends on, so the router outlasts the draining.
    depends_on: [router]
    # Longer than an episode may last.
    stop_grace_period: 61m

networks:
  default:
    ipam:
      config:
        - subnet: ${QGDISCOVERY_SUBNET:-10.213.47}.0/24
