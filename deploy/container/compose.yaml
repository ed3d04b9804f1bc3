# One server, with Prometheus and Grafana. Only the game's port is open to other machines.
#
#   GRAFANA_PASSWORD=... docker compose -f deploy/container/compose.yaml up -d
name: coldflame

x-confined: &confined
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

services:
  coldflame:
    <<: *confined
    image: coldflame
    build:
      context: ../..
      dockerfile: deploy/container/Dockerfile
    read_only: true
    stop_grace_period: 30s
    environment:
      COLDFLAME_LOG_FORMAT: json
      COLDFLAME_BACKUP_TARGET_DIR: /backups
    ports:
      - 11999:11999/udp
      # For players in a browser: 443:443 with http.domain, or 11997:11997 with http.public_listen = "[::]:11997".
      - 127.0.0.1:11998:11998
    volumes:
      - world:/data
      - backups:/backups
      # The folder, not the file: an editor replaces a file, and a reload would then read the old one.
      - ../../config:/etc/coldflame:ro

  prometheus:
    <<: *confined
    image: prom/prometheus:v3.5.0
    ports:
      - 127.0.0.1:9090:9090
    volumes:
      - ../monitoring:/etc/prometheus:ro
      - metrics:/prometheus

  grafana:
    <<: *confined
    image: grafana/grafana:12.1.0
    environment:
      GF_SECURITY_ADMIN_PASSWORD: ${GRAFANA_PASSWORD:?choose a password for the admin of Grafana}
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/coldflame-dashboards/dashboard.json
    ports:
      - 127.0.0.1:3000:3000
    volumes:
      - ../monitoring/grafana:/etc/grafana/provisioning:ro
      - ../monitoring/dashboard.json:/etc/coldflame-dashboards/dashboard.json:ro
      - grafana:/var/lib/grafana

volumes:
  world:
  backups:
  metrics:
  grafana:
