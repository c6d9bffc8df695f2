# Citewell on Postgres and a Qdrant server. Not built or run by the project's tests.
# See docs/deployment.md.
name: citewell

services:
  bot:
    build: .
    env_file: .env
    environment:
      DATABASE_URL: postgres://citewell:${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD in .env}@postgres/citewell
      CITEWELL_QDRANT_URL: http://qdrant:6333
      CITEWELL_DOCS: /docs
      CITEWELL_MONITOR_HOST: 0.0.0.0 # For the other containers. No port is published.
    volumes:
      - type: bind
        source: ${CITEWELL_DOCS:?Set CITEWELL_DOCS in .env to a folder such as ./data}
        target: /docs
        read_only: true
      # - ./citewell.toml:/app/citewell.toml:ro
    depends_on:
      postgres:
        condition: service_healthy
      qdrant:
        condition: service_started
    init: true
    restart: unless-stopped
    stop_grace_period: 30s # Replies under way get 20.

  postgres:
    image: postgres:15
    environment:
      POSTGRES_USER: citewell
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD in .env}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=citewell]
      interval: 5s
      retries: 12
    restart: unless-stopped

  qdrant:
    image: qdrant/qdrant:v1.21.0 # Within one minor version of qdrant-client in constraints.txt.
    environment:
      QDRANT__TELEMETRY_DISABLED: "true"
    volumes:
      - qdrant:/qdrant/storage
    restart: unless-stopped

volumes:
  postgres:
  qdrant:
