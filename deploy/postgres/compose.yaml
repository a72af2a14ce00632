# Two replicas on one PostgreSQL, behind Caddy, which gets a certificate for DOMAIN.
name: lorekeep

x-replica: &replica
  image: ${IMAGE:-lorekeep}
  restart: unless-stopped
  stop_grace_period: 30s
  environment:
    LOREKEEP_DATABASE_URL: postgres://lorekeep:${DATABASE_PASSWORD:?set DATABASE_PASSWORD to letters and digits}@postgres/lorekeep?sslmode=disable
    LOREKEEP_PUBLIC_URL: https://${DOMAIN:?set DOMAIN to the name of this machine}
    LOREKEEP_PASSWORD: ${PASSWORD:?set PASSWORD for signing in}
    LOREKEEP_TRUSTED_PROXIES: 172.29.74.0/24
  depends_on:
    postgres:
      condition: service_healthy

services:
  # Each has a folder of its own, for its model and the backups that it makes.
  lorekeep:
    <<: *replica
    build: ../..
    volumes:
      - data:/data

  replica:
    <<: *replica
    depends_on:
      - lorekeep
    volumes:
      - replica-data:/data

  postgres:
    image: pgvector/pgvector:pg17
    restart: unless-stopped
    shm_size: 1g
    environment:
      POSTGRES_USER: lorekeep
      POSTGRES_PASSWORD: ${DATABASE_PASSWORD}
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, lorekeep]
      interval: 5s
    volumes:
      - database:/var/lib/postgresql/data

  caddy:
    image: caddy:2
    restart: unless-stopped
    environment:
      DOMAIN: ${DOMAIN}
      UPSTREAMS: lorekeep:7411 replica:7411
    ports:
      - 80:80
      - 443:443
    volumes:
      - ../caddy/Caddyfile:/etc/caddy/Caddyfile:ro
      - certificates:/data

networks:
  default:
    ipam:
      config:
        - subnet: 172.29.74.0/24

volumes:
  data:
  replica-data:
  database:
  certificates:
