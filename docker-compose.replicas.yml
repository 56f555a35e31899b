# Replicas behind nginx, on http://127.0.0.1:8000:
#   REPLICAS=4 docker compose -f docker-compose.replicas.yml up
services:
  irispbt:
    extends:
      file: docker-compose.yml
      service: irispbt
    ports: !reset []
    cpus: ${CPUS_PER_REPLICA:-1}
    deploy:
      replicas: ${REPLICAS:-2}

  proxy:
    image: nginx:stable-alpine
    entrypoint: [nginx, -p, /tmp/, -e, stderr, -c, /etc/irispbt/nginx.conf]
    user: "101:101"
    ports:
      - "127.0.0.1:8000:8080"
    volumes:
      - ./deploy/nginx:/etc/irispbt:ro
    tmpfs:
      - /tmp:size=16m,mode=1777
    depends_on:
      irispbt:
        condition: service_healthy
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    ulimits:
      core: 0
    mem_limit: 2g
    memswap_limit: 2g
    restart: unless-stopped
    stop_grace_period: 45s
