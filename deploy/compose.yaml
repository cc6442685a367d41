# One server and two workers on PostgreSQL. Untried: no container engine has run this file.
# Its Temporal is the development server; give TEMPORAL_ADDRESS to use a real cluster.
x-sluice: &sluice
  build: ..
  restart: unless-stopped
  stop_grace_period: 20s
  depends_on:
    postgres: {condition: service_healthy}
    temporal: {condition: service_started}
  environment:
    SLUICE_DATABASE: postgres://sluice:${POSTGRES_PASSWORD:?}@postgres/sluice?sslmode=disable
    TEMPORAL_ADDRESS: ${TEMPORAL_ADDRESS:-temporal:7233}
    SLUICE_ENCRYPTION_KEY: ${SLUICE_ENCRYPTION_KEY:?}
    SLUICE_TOKEN_SECRET: ${SLUICE_TOKEN_SECRET:?}
    BANK_CALLBACK_SECRET: ${BANK_CALLBACK_SECRET:?}
    BANK_API_KEY: ${BANK_API_KEY:?}
  volumes:
    - ./sluice.yaml:/etc/sluice/sluice.yaml:ro
    - ./sanctions:/etc/sluice/sanctions:ro

services:
  server:
    <<: *sluice
    command: [server, --config, /etc/sluice/sluice.yaml, --metrics-addr, ":9480"]
    ports: ["127.0.0.1:8480:8480", "127.0.0.1:8481:8481"]

  worker:
    <<: *sluice
    command: [worker, --config, /etc/sluice/sluice.yaml, --metrics-addr, ":9480"]
    deploy: {replicas: 2}

  postgres:
    image: postgres:15
    restart: unless-stopped
    environment:
      POSTGRES_USER: sluice
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?}
    healthcheck:
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, sluice]
      interval: 2s
      retries: 30
    volumes: ["postgres:/var/lib/postgresql/data"]

  temporal:
    image: temporalio/temporal
    restart: unless-stopped
    command: [server, start-dev, --ip, 0.0.0.0, --db-filename, /home/temporal/temporal.db]
    volumes: ["temporal:/home/temporal"]

volumes:
  postgres:
  temporal:
