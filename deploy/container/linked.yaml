# A forest and its caves, linked through PostgreSQL. Only the games' ports are open to other machines.
#
#   DATABASE_PASSWORD=$(openssl rand -hex 16) docker compose -f deploy/container/linked.yaml up -d
#
# Keep the password, as later starts need the same one. It goes into a URL, so use only letters and digits.
name: coldflame-linked

x-world: &world
  image: coldflame
  # Compose cannot go by the exit status. A world that another server has replaced refuses each such restart itself.
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  read_only: true
  stop_grace_period: 30s
  networks: [default, database]
  depends_on:
    database: { condition: service_healthy }

x-settings: &settings
  COLDFLAME_LOG_FORMAT: json
  # No TLS, as the database's network does not leave this machine.
  COLDFLAME_CLUSTER_DATABASE: postgres://coldflame:${DATABASE_PASSWORD:?choose a password}@database/coldflame?sslmode=disable

services:
  forest:
    <<: *world
    build:
      context: ../..
      dockerfile: deploy/container/Dockerfile
    environment:
      <<: *settings
      COLDFLAME_CLUSTER_WORLD: forest
    ports:
      - 11999:11999/udp
      - 127.0.0.1:11998:11998
    volumes:
      - forest:/data

  caves:
    <<: *world
    # The forest builds the image.
    pull_policy: never
    environment:
      <<: *settings
      COLDFLAME_CLUSTER_WORLD: caves
      COLDFLAME_WORLD_PRESET: caves
      COLDFLAME_CONTENT_SURVIVAL: "true"
      COLDFLAME_NETWORK_LISTEN: "[::]:12000"
    ports:
      - 12000:12000/udp
      - 127.0.0.1:12001:11998
    volumes:
      - caves:/data

  database:
    image: postgres:15
    restart: unless-stopped
    security_opt: ["no-new-privileges:true"]
    networks: [database]
    environment:
      POSTGRES_USER: coldflame
      POSTGRES_PASSWORD: ${DATABASE_PASSWORD}
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, coldflame]
      interval: 5s
      start_period: 1m
    volumes:
      - database:/var/lib/postgresql/data

networks:
  database: { internal: true }

volumes:
  forest:
  caves:
  database:
