PYTHON ?= python3
VENV ?= .venv
BIN := $(abspath $(VENV))/bin
OLDEST := .venv-oldest
WORKERS ?= 3
# Each program that the tests need, with its Debian package if that has another name.
PROGRAMS := redis-server chromium chromedriver:chromium-driver firefox-esr

.PHONY: demo test lint test-no-reactor test-oldest programs

demo: $(VENV)/.installed  ## Crawl the bundled property site to JSON and CSV
	cd example_project && "$(BIN)/scrapy" crawl listings -O listings.json -O listings.csv
	@echo "The listings are in example_project/listings.json and example_project/listings.csv"

test: programs $(VENV)/.installed-dev  ## Run all the tests
	"$(BIN)/pytest" -n $(WORKERS)

lint: $(VENV)/.installed-dev  ## Check style, types and import layers
	"$(BIN)/ruff" check .
	"$(BIN)/ruff" format --check .
	"$(BIN)/mypy"
	"$(BIN)/lint-imports"

test-no-reactor: programs $(VENV)/.installed-dev  ## Run the crawl tests on asyncio alone
	"$(BIN)/pytest" -n $(WORKERS) -p no:twisted -o addopts= tests/crawl

# That release pauses after each response, so its tests mostly wait, and run side by side.
test-oldest: programs $(OLDEST)/.installed  ## Run the crawl tests on the oldest supported Scrapy
	$(OLDEST)/bin/pytest -n 6 tests/crawl

# The tests use a real Redis and real browsers. Root on Debian gets them installed; others are told how.
programs:
	@missing=$$(for name in $(PROGRAMS); do command -v $${name%:*} >/dev/null || printf '%s ' $${name#*:}; done); \
	if [ -z "$$missing" ]; then :; \
	elif [ "$$(id -u)" = 0 ] && command -v apt-get >/dev/null; then \
		apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -qqy --no-install-recommends $$missing; \
	else \
		echo "The tests need the programs of these packages on the PATH: $$missing" >&2; \
		echo "On Debian: sudo apt-get install $$missing" >&2; exit 1; \
	fi

$(VENV)/.installed: setup.cfg
	$(PYTHON) -m venv "$(VENV)"
	"$(BIN)/pip" install --quiet --editable .
	touch "$@"

$(VENV)/.installed-dev: $(VENV)/.installed
	"$(BIN)/pip" install --quiet --editable ".[test,lint]"
	touch "$@"

$(OLDEST)/.installed: setup.cfg
	$(PYTHON) -m venv $(OLDEST)
	$(OLDEST)/bin/pip install --quiet --editable ".[test]" "scrapy==2.14.*"
	touch $@
