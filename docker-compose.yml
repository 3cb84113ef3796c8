# Settings come from .env: see docs/deployment.md. There are no default secrets.
x-fleet: &fleet
  build: .
  init: true
  restart: unless-stopped
  environment:
    DATABASE_URL: postgres://fleet:${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD in .env}@postgres/fleet
    REDIS_URL: redis://redis:6379/0
    FLEET_SECRET_KEY: ${FLEET_SECRET_KEY:?Set FLEET_SECRET_KEY in .env}
  env_file:
    - path: .env
      required: false
  depends_on:
    migrate:
      condition: service_completed_successfully
    redis:
      condition: service_healthy

services:
  postgres:
    image: postgres:17
    restart: unless-stopped
    command: [postgres, -c, max_connections=300]
    environment:
      POSTGRES_USER: fleet
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD in .env}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=fleet]
      interval: 5s
      retries: 12

  # Holds nothing that must survive, so it has no volume.
  redis:
    image: redis:7
    restart: unless-stopped
    command: [redis-server, --save, ""]
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s

  migrate:
    <<: *fleet
    command: [fleet, migrate]
    restart: "no"
    depends_on:
      postgres:
        condition: service_healthy

  web:
    <<: *fleet
    command: [fleet, web, --host, 0.0.0.0, --port, "8000"]
    ports:
      - 127.0.0.1:8000:8000
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/readyz')"]
      interval: 15s
      start_period: 30s

  beat:
    <<: *fleet
    command: [fleet, beat]

  worker:
    <<: *fleet
    command: [fleet, worker]
    volumes:
      - ./credentials:/credentials:ro
    healthcheck:
      test: [CMD, fleet, doctor, --local]
      interval: 60s
      timeout: 20s
      start_period: 30s

  simulator:
    build: .
    profiles: [simulator]
    init: true
    command: [fleet, simulate, --host, 0.0.0.0, --port, "8001"]

volumes:
  postgres:
