# haima on PostgreSQL. Put POSTGRES_PASSWORD (letters and digits) in deploy/.env, then:
#   docker compose -f deploy/compose.yaml up -d
#   docker compose -f deploy/compose.yaml exec haima haima token create me --access owner
services:
  haima:
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    init: true
    restart: unless-stopped
    stop_grace_period: 30s
    environment:
      HAIMA_DATABASE_URL: postgres://haima:${POSTGRES_PASSWORD:?set it in deploy/.env}@postgres/haima
      HAIMA_SERVER_NAMES: ${HAIMA_SERVER_NAMES:-haima}
    ports:
      - 127.0.0.1:8085:8085
    volumes:
      - home:/data
    depends_on:
      postgres:
        condition: service_healthy

  postgres:
    image: pgvector/pgvector:pg17
    restart: unless-stopped
    shm_size: 512mb
    environment:
      POSTGRES_USER: haima
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in deploy/.env}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      test: ["CMD", "pg_isready", "-h", "127.0.0.1", "-U", "haima"]
      interval: 5s
      retries: 12

volumes:
  home:
  database:
