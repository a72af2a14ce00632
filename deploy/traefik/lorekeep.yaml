# For Traefik's file provider. Add no `compress` middleware: it would hold back the events of /sse.
http:
  routers:
    lorekeep:
      rule: Host(`memory.example.com`)
      service: lorekeep
      tls: {}
  services:
    lorekeep:
      loadBalancer:
        servers:
          - url: http://127.0.0.1:7411
