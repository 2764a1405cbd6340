# socialrec behind HTTPS, with PostgreSQL, Redis and two workers. docs/deployment.md says what goes in .env.
name: socialrec

x-socialrec: &socialrec
  build: .
  init: true
  restart: unless-stopped
  env_file: .env
  environment:
    SOCIALREC_HOME: /data
    DATABASE_URL: postgres://socialrec:${POSTGRES_PASSWORD:?set it in .env}@postgres/socialrec
    REDIS_URL: redis://redis
    SOCIALREC_PUBLIC_URL: https://${DOMAIN:?set it in .env}
    SOCIALREC_PROXIES: "*" # Only Caddy can reach the web server: it publishes no port.
  volumes:
    - data:/data
  depends_on:
    postgres:
      condition: service_healthy
    redis:
      condition: service_started

services:
  web:
    <<: *socialrec
    command: serve --host 0.0.0.0 --no-worker
    healthcheck:
      test: [CMD, python, -c, "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8000/healthz')"]
      start_period: 60s

  worker:
    <<: *socialrec
    command: worker --concurrency 1
    deploy:
      replicas: 2

  postgres:
    image: postgres:17
    restart: unless-stopped
    shm_size: 256mb
    environment:
      POSTGRES_USER: socialrec
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, socialrec]
      interval: 5s

  # It need not persist: every job is a row in PostgreSQL, and lost messages are sent again.
  redis:
    image: redis:7
    restart: unless-stopped
    command: [redis-server, --save, ""]

  caddy:
    image: caddy:2
    restart: unless-stopped
    command: caddy reverse-proxy --from ${DOMAIN} --to web:8000
    ports:
      - "80:80"
      - "443:443"
    volumes:
      - caddy:/data

volumes:
  caddy:
  data:
  postgres:
