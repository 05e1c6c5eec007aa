# A team server. Its settings go in .env, beside this file; see docs/deployment.md.
x-codewell: &codewell
  build: .
  restart: unless-stopped
  stop_grace_period: 30s
  env_file: .env
  environment:
    CODEWELL_DATABASE_URL: postgresql://codewell@database/codewell
    PGPASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
  depends_on:
    database:
      condition: service_healthy

services:
  database:
    image: pgvector/pgvector:pg17
    restart: unless-stopped
    shm_size: 256mb # for parallel queries
    environment:
      POSTGRES_USER: codewell
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, codewell]
      interval: 2s
      retries: 30

  server:
    <<: *codewell
    command: [serve, --host, 0.0.0.0, --no-jobs]
    ports:
      - 127.0.0.1:8000:8000 # for a proxy that speaks HTTPS
    volumes:
      - server:/data

  worker:
    <<: *codewell
    command: [worker]
    healthcheck:
      disable: true # it has no port; the server's /health says whether work is being done
    volumes:
      - worker:/data

volumes:
  database:
  server:
  worker:
