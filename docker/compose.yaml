# export POSTGRES_PASSWORD=...; docker compose --file docker/compose.yaml up --detach
name: explanet

services:
  explanet:
    build:
      context: ..
      dockerfile: docker/Dockerfile
    environment:
      # So that postgresql://explanet@postgres/warehouse needs no password.
      PGPASSWORD: ${POSTGRES_PASSWORD:?Set it to a password for the database}
    ports:
      - 127.0.0.1:${EXPLANET_PORT:-8750}:8750
    volumes:
      - data:/data
    depends_on:
      postgres:
        condition: service_healthy
    # Refreshes run in child processes, and any orphan among them has to be reaped.
    init: true
    cap_drop: [ALL]
    security_opt: [no-new-privileges:true]
    restart: unless-stopped

  postgres:
    image: postgres:15
    environment:
      POSTGRES_USER: explanet
      POSTGRES_DB: warehouse
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set it to a password for the database}
    ports:
      - 127.0.0.1:${POSTGRES_PORT:-5432}:5432
    volumes:
      - warehouse:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, since the server that sets up a new volume answers on the socket already.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, explanet, --dbname, warehouse]
      interval: 5s
      retries: 12
    restart: unless-stopped

volumes:
  data:
  warehouse:
