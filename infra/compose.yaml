# MongoDB, a Spark cluster and Airflow on one host. See docs/airflow.md.
#   echo "MONGO_PASSWORD=$(openssl rand -hex 24)" > infra/.env
#   docker compose --file infra/compose.yaml up --build
name: skilltide

x-skilltide: &skilltide
  build:
    context: ..
    dockerfile: infra/Dockerfile
  init: true
  restart: unless-stopped

services:
  mongo:
    image: mongo:8.0
    restart: unless-stopped
    environment:
      MONGO_INITDB_ROOT_USERNAME: skilltide
      MONGO_INITDB_ROOT_PASSWORD: ${MONGO_PASSWORD:?put MONGO_PASSWORD, in letters and digits, in infra/.env}
    ports:
      - 127.0.0.1:${MONGO_PORT:-27017}:27017
    volumes:
      - mongo:/data/db
    healthcheck:
      # By name, since the server that creates the user listens on loopback alone.
      test: [CMD, mongosh, --quiet, --host, mongo, --eval, "db.runCommand({ping: 1})"]
      interval: 10s
      start_period: 60s

  spark-master:
    <<: *skilltide
    command: [spark-class, org.apache.spark.deploy.master.Master, --host, spark-master]
    environment:
      SPARK_MASTER_OPTS: -Dspark.master.rest.enabled=false -Dspark.ui.killEnabled=false
    # Only the status page. Port 7077 runs whatever it is sent, so it stays inside this network.
    ports:
      - 127.0.0.1:${SPARK_UI_PORT:-8081}:8080

  spark-worker:
    <<: *skilltide
    command: [spark-class, org.apache.spark.deploy.worker.Worker, --work-dir, /tmp/spark, "spark://spark-master:7077"]
    environment:
      SPARK_WORKER_CORES: ${SPARK_WORKER_CORES:-2}
      SPARK_WORKER_MEMORY: ${SPARK_WORKER_MEMORY:-3g}
      # Each step leaves a copy of the code and the model in the work folder.
      SPARK_WORKER_OPTS: -Dspark.worker.cleanup.enabled=true -Dspark.worker.cleanup.appDataTtl=86400
    deploy:
      replicas: ${SPARK_WORKERS:-2}
    # Executors read and write the same paths as the driver.
    volumes:
      - &data data:/data
      - &dumps ${DUMPS_FOLDER:-../dumps}:/dumps:ro
    depends_on:
      - spark-master

  airflow:
    <<: *skilltide
    command: [bash, /opt/skilltide/infra/airflow.sh, start]
    stop_grace_period: 1m
    environment:
      AIRFLOW__API__HOST: 0.0.0.0 # The container's own interfaces. The host publishes the port on loopback.
      SKILLTIDE_MONGO: mongodb://skilltide:${MONGO_PASSWORD:?}@mongo/skilltide?authSource=admin
      SKILLTIDE_MASTER: spark://spark-master:7077
      SKILLTIDE_SPARK: spark.driver.host=airflow spark.driver.bindAddress=0.0.0.0
      SKILLTIDE_WAREHOUSE: /data/warehouse
      SKILLTIDE_SITES: /sites
      SKILLTIDE_FIRST_DAY: ${SKILLTIDE_FIRST_DAY:-}
      XDG_CACHE_HOME: /data/cache # The crawler's Bloom filter.
    ports:
      - 127.0.0.1:${AIRFLOW_PORT:-8080}:8080
    volumes:
      - airflow:/airflow
      - *data
      - *dumps
      - ${SITES_FOLDER:-../sites}:/sites:ro
    depends_on:
      mongo:
        condition: service_healthy
      spark-worker:
        condition: service_started

volumes:
  airflow:
  data:
  mongo:
