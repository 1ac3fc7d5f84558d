# uv manages the environment. Where it is not installed, it is fetched into .tools.
PYTHON ?= python3
UV := $(or $(shell command -v uv),.tools/bin/uv)
RUN := $(UV) run --quiet
# Spark is a large download, so it must be asked for: make test EXTRAS="--extra spark"
EXTRAS ?=

.PHONY: demo test lint install-check bench

demo: $(UV)  ## Run the three jobs on the files in examples/.
	$(RUN) --no-dev railbird bettors examples/bets.csv
	$(RUN) --no-dev railbird card examples/card.csv
	$(RUN) --no-dev railbird bet --odds 5/2 --probability 33%

test: $(UV)  ## Run the tests. Those that need a browser, LibreOffice or Spark skip where it is missing.
	$(RUN) $(EXTRAS) pytest --numprocesses auto --dist loadfile --quiet

lint: $(UV)
	$(RUN) ruff check
	$(RUN) ruff format --check
	$(RUN) --extra spark mypy
	$(RUN) lint-imports

install-check: $(UV)  ## Install from a wheel and from a git URL, and draw charts outside the checkout.
	rm -rf dist && $(UV) build --quiet
	for source in $(CURDIR)/dist/*.whl git+file://$(CURDIR); do \
	  (cd / && $(abspath $(UV)) tool run --quiet --isolated --from $$source \
	    railbird card $(CURDIR)/examples/card.csv --output $(CURDIR)/dist/card.html) && \
	  grep -q window.vegaEmbed dist/card.html && rm dist/card.html || exit 1; \
	done

bench: $(UV)  ## Time every feature beside a peer or a baseline.
	UV_PROJECT_ENVIRONMENT=.venv-bench $(RUN) --group bench python -m benchmarks $(DATA)

.tools/bin/uv:
	$(PYTHON) -m venv .tools
	.tools/bin/pip install --quiet uv
