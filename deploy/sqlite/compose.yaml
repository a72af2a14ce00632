# One server on this machine's loopback address, with its store in a volume.
name: lorekeep

services:
  lorekeep:
    image: ${IMAGE:-lorekeep}
    build: ../..
    restart: unless-stopped
    stop_grace_period: 30s
    ports:
      - 127.0.0.1:7411:7411
    volumes:
      - data:/data

volumes:
  data:
