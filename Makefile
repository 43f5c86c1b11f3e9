# A thin front for CMake. `make` leaves the program at build/kilochain.
CMAKE_OPTIONS ?=
JOBS ?= $(shell nproc)
CONFIGURE = cmake -S . -G Ninja

.PHONY: all demo test gpu-bundle gpu-check clean packages

all: build/build.ninja
	cmake --build build -j $(JOBS) --target kilochain_cli

demo: all
	build/kilochain fit data/planets.csv data/planets.model

test: build/build.ninja
	cmake --build build -j $(JOBS)
	ctest --test-dir build -j $(JOBS) --output-on-failure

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
	rm -rf build build-bundle build-lint build-portable

packages:
	@scripts/install-packages

build/build.ninja: | packages
	$(CONFIGURE) -B build $(CMAKE_OPTIONS)
