# One server. docs/operations.md says what goes in .env.
name: munchable

x-app: &app
  build: .
  env_file: .env
  environment:
    DATABASE_URL: postgresql://munchable:${POSTGRES_PASSWORD:?Set it in .env}@postgres/munchable
    REDIS_URL: redis://redis
    MUNCHABLE_BASE_URL: https://${DOMAIN:?Set it in .env}
    MUNCHABLE_TRUSTED_PROXIES: "1"
  init: true
  logging:
    driver: local

x-process: &process
  <<: *app
  restart: unless-stopped
  depends_on:
    migrate:
      condition: service_completed_successfully

services:
  proxy:
    image: caddy:2
    command: caddy reverse-proxy --from ${DOMAIN} --to web:8000
    ports: ["80:80", "443:443"]
    volumes: [certificates:/data]
    restart: unless-stopped

  web:
    <<: *process
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as u; u.urlopen('http://127.0.0.1:8000/healthz')"]
      start_period: 30s

  worker:
    <<: *process
    command: munchable worker
    # Time to finish the item in hand. One that is cut short is picked up when its lease ends.
    stop_grace_period: 1m
    deploy:
      replicas: 2

  scheduler:
    <<: *process
    command: munchable scheduler
    stop_grace_period: 1m

  migrate:
    <<: *app
    command: munchable migrate
    depends_on:
      postgres:
        condition: service_healthy
      redis:
        condition: service_started

  postgres:
    image: postgres:15
    # A fuller error message would quote the row, which may be someone's conditions.
    command: postgres -c log_error_verbosity=terse -c max_connections=200
    environment:
      POSTGRES_USER: munchable
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    volumes: [database:/var/lib/postgresql/data]
    healthcheck:
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, munchable]
      interval: 5s
    restart: unless-stopped

  redis:
    image: redis:7
    # It holds nothing that has to last.
    command: [redis-server, --save, ""]
    restart: unless-stopped

volumes:
  certificates:
  database:
