ENV := $(CURDIR)/.env
export PATH := $(ENV)/bin:$(PATH)
export CCACHE_BASEDIR := $(CURDIR)
export CCACHE_NOHASHDIR := true
export CCACHE_SLOPPINESS := pch_defines,time_macros,include_file_mtime,include_file_ctime
JOBS ?= $(shell nproc)
TARGET ?= galena

.PHONY: all
all: build/build.ninja
	@ninja -C build -j $(JOBS) $(TARGET)

build/build.ninja:
	cmake -S . -B build -G Ninja -DCMAKE_BUILD_TYPE=Release -DCMAKE_PREFIX_PATH=$(ENV) \
	  -DCMAKE_CXX_COMPILER=$(ENV)/bin/g++ -DCMAKE_CXX_COMPILER_LAUNCHER=ccache -DCMAKE_LINKER_TYPE=MOLD
