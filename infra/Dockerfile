# One image for Airflow and for Spark's master and workers, so that all have the same Python, Java and Spark.
#   docker build --file infra/Dockerfile --tag skilltide .
FROM python:3.11-slim-bookworm

# Spark's scripts call ps.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends openjdk-17-jre-headless procps \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --create-home --uid 1000 skilltide \
    && install --directory --owner skilltide --mode 700 /data /airflow

ENV PIP_NO_CACHE_DIR=1 PIP_DISABLE_PIP_VERSION_CHECK=1 LANG=C.UTF-8
WORKDIR /opt/skilltide

COPY infra/airflow.sh infra/
RUN bash infra/airflow.sh install

COPY . .
# EXTRAS=[gpu] adds torch.
ARG EXTRAS=
RUN python -m venv .venv && .venv/bin/pip install ".${EXTRAS}" && rm -rf build

ENV PATH=/opt/skilltide/.venv/bin:$PATH AIRFLOW_HOME=/airflow
USER skilltide
WORKDIR /data
CMD ["skilltide", "--help"]
