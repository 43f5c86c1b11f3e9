# A thin front for CMake. `make` leaves the program at build/kilochain.
CMAKE_OPTIONS ?=
JOBS ?= $(shell nproc)
PREFIX ?= /usr/local
PYTHON ?= python3
CONFIGURE = cmake -S . -G Ninja
VENV = build/venv
PIP = $(VENV)/bin/pip install --quiet --disable-pip-version-check --no-compile

.PHONY: all demo test test-ready test-programs install wheel sanitize gpu-bundle gpu-check clean packages

all: build/build.ninja
	cmake --build build -j $(JOBS) --target kilochain_cli kilochain_library

demo: build/build.ninja
	cmake --build build -j $(JOBS) --target kilochain_cli
	build/kilochain fit data/planets.csv data/planets.model

install: all
	cmake --install build --prefix $(PREFIX)

# Python's test packages arrive while the compiler works.
test-ready:
	$(MAKE) -j2 --no-print-directory test-programs $(VENV)/complete

test: test-ready
	ctest --test-dir build -j $(JOBS) --output-on-failure

test-programs: $(VENV)/started
	$(CONFIGURE) -B build -DKILOCHAIN_PYTHON=ON -DPython_EXECUTABLE="$(CURDIR)/$(VENV)/bin/python" \
	  $(CMAKE_OPTIONS)
	cmake --build build -j $(JOBS)

$(VENV)/started: tests/python/requirements.txt | packages
	scripts/install-packages python3-dev python3-venv
	$(PYTHON) -m venv $(VENV)
	$(PIP) --constraint $< nanobind
	touch $@

$(VENV)/complete: tests/python/requirements.txt $(VENV)/started
	scripts/install-packages chromium-headless-shell gfortran pkg-config
	$(PIP) --requirement $<
	touch $@

# A wheel for other machines, in build-wheel/dist.
wheel: packages
	scripts/make-wheel build-wheel

# The tests of the C and C++ interfaces, under the sanitizers.
sanitize: packages
	scripts/sanitize address,undefined interfaces
	scripts/sanitize thread interfaces

# Everything that gpu-check needs, for a machine that cannot build it.
gpu-bundle: packages
	$(CONFIGURE) -B build-portable -DKILOCHAIN_ARCH=x86-64-v3 $(CMAKE_OPTIONS)
	cmake --build build-portable -j $(JOBS)
	scripts/make-gpu-bundle build-portable build-bundle

# Where the tree came with a bundle and no build, runs that bundle.
gpu-check:
	scripts/gpu-check --probe
	if [ -d build-portable ] || [ ! -d build-bundle ]; then $(MAKE) gpu-bundle; fi
	scripts/gpu-check build-bundle

clean:
	rm -rf build build-bundle build-lint build-portable build-sanitize-* build-wheel

packages:
	@scripts/install-packages

build/build.ninja: | packages
	$(CONFIGURE) -B build $(CMAKE_OPTIONS)
