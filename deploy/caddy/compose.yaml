# One server behind Caddy, which gets a certificate for DOMAIN.
name: lorekeep

services:
  lorekeep:
    image: ${IMAGE:-lorekeep}
    build: ../..
    restart: unless-stopped
    stop_grace_period: 30s
    environment:
      LOREKEEP_PUBLIC_URL: https://${DOMAIN:?set DOMAIN to the name of this machine}
      LOREKEEP_PASSWORD: ${PASSWORD:?set PASSWORD for signing in}
      LOREKEEP_TRUSTED_PROXIES: 172.29.74.0/24
    volumes:
      - data:/data

  caddy:
    image: caddy:2
    restart: unless-stopped
    environment:
      DOMAIN: ${DOMAIN}
      UPSTREAMS: lorekeep:7411
    ports:
      - 80:80
      - 443:443
    volumes:
      - ./Caddyfile:/etc/caddy/Caddyfile:ro
      - certificates:/data

networks:
  default:
    ipam:
      config:
        - subnet: 172.29.74.0/24

volumes:
  data:
  certificates:
