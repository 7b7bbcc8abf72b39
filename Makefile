# Every target does its own set-up, into .venv.
PYTHON ?= python3
BIN := .venv/bin
DEMO := --warehouse demo/warehouse
export PYTHON

.PHONY: demo test setup lint services services-stop airflow

demo:
	@bash infra/setup.sh run
	@$(BIN)/python -m skilltide.fictional demo/fictional_postings.csv
	$(BIN)/skilltide run demo/fictional_postings.csv $(DEMO)
	@echo "These postings are fictional, so the figures say nothing of the real market."
	$(BIN)/skilltide top $(DEMO)
	$(BIN)/skilltide report --output demo/report.html $(DEMO)

test: setup
	@bash infra/airflow.sh install
	$(BIN)/python -m pytest --numprocesses 2 --dist loadgroup

setup:
	@bash infra/setup.sh develop

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

services:
	@bash infra/setup.sh serve
	@bash infra/services.sh start

services-stop:
	@bash infra/services.sh stop

airflow:
	@bash infra/setup.sh serve
	@bash infra/airflow.sh install
	@bash infra/airflow.sh start
