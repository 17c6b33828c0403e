# Each service is started alone, with its own port and password.
services:
  postgres:
    image: postgres:18
    command: [postgres, -c, max_connections=500, -c, wal_level=logical, -c, max_replication_slots=50, -c, max_wal_senders=50]
    shm_size: 256m
    environment:
      POSTGRES_USER: twinfeed
      POSTGRES_PASSWORD: ${STORE_PASSWORD}
    ports: ["127.0.0.1:${STORE_PORT}:5432"]
    volumes: ["data:/var/lib/postgresql"]
  mongo:
    image: mongo:8
    command: [--quiet, --wiredTigerCacheSizeGB, "0.5"]
    environment:
      # The image sets this to 0, with which MongoDB 8 does not start on Linux 6.19 and later (SERVER-121912).
      GLIBC_TUNABLES: glibc.pthread.rseq=1
      MONGO_INITDB_ROOT_USERNAME: twinfeed
      MONGO_INITDB_ROOT_PASSWORD: ${STORE_PASSWORD}
    ports: ["127.0.0.1:${STORE_PORT}:27017"]
    volumes: ["data:/data/db"]
  redis:
    image: redis:8
    command: [redis-server, --requirepass, "${STORE_PASSWORD}"]
    ports: ["127.0.0.1:${STORE_PORT}:6379"]
    volumes: ["data:/data"]
volumes:
  data:
