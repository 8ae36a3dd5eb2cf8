# A cluster on one machine, behind Caddy. docs/deployment.md says what to put in .env.
name: wunderland

x-wunderland: &wunderland
  build: .
  restart: unless-stopped
  init: true
  env_file: .env
  environment:
    DATABASE_URL: postgres://wunderland:${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD in .env}@postgres/wunderland
    REDIS_URL: redis://redis:6379/0
  volumes: [data:/data]
  depends_on:
    init: {condition: service_completed_successfully}
    redis: {condition: service_started}

services:
  init:
    <<: *wunderland
    command: wunderland init
    restart: "no"
    depends_on:
      postgres: {condition: service_healthy}

  web:
    <<: *wunderland
    command: wunderland serve --host 0.0.0.0
    deploy: {replicas: 2}
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/healthz')"]

  worker:
    <<: *wunderland
    command: celery --app wunderland_site worker --queues default,network --concurrency 3
    stop_grace_period: 1m

  writer:
    <<: *wunderland
    command: celery --app wunderland_site worker --queues model --concurrency 1
    stop_grace_period: 2m

  lab:
    <<: *wunderland
    command: celery --app wunderland_site worker --queues lab --concurrency 1

  beat:
    <<: *wunderland
    command: celery --app wunderland_site beat

  proxy:
    image: caddy:2
    restart: unless-stopped
    environment:
      WUNDERLAND_URL: ${WUNDERLAND_URL:?Set WUNDERLAND_URL in .env}
    # Caddy refuses an address that ends in a slash.
    command: [sh, -c, 'exec caddy reverse-proxy --from "$${WUNDERLAND_URL%/}" --to web:8000']
    ports: ["80:80", "443:443"]
    volumes: [certificates:/data]

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: wunderland
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    volumes: [postgres:/var/lib/postgresql/data]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, wunderland]
      interval: 2s
      retries: 30

  redis:
    image: redis:7
    restart: unless-stopped
    command: [redis-server, --save, ""]

volumes:
  data:
  postgres:
  certificates:
