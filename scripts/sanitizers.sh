# shellcheck shell=bash
# The builds under sanitizers, and the fuzzers. Sourced by ./dev, which sets $root and puts Clang on the path.
: "${root:?}"

# build_sanitized address|thread TARGET...: builds in build/address or build/thread.
build_sanitized() {
  local folder=$root/build/$1 environment flags
  environment=$(realpath "$root/.env")
  # Clang uses GCC's standard library and system root, as the libraries in the environment do.
  flags="--no-default-config --gcc-toolchain=$environment --sysroot=$environment/x86_64-conda-linux-gnu/sysroot"
  flags+=" -idirafter$environment/include -O2 -gline-tables-only -fno-omit-frame-pointer"
  export PATH=$environment/bin:$PATH
  [ -f "$folder/build.ninja" ] ||
    LDFLAGS="-L$environment/lib -Wl,-rpath,$environment/lib" cmake -S "$root" -B "$folder" -G Ninja \
      --log-level=ERROR -Wno-author -DPDETRIAL_SANITIZER="$1" -DCMAKE_PREFIX_PATH="$environment" -DCMAKE_LINKER_TYPE=MOLD \
      -DCMAKE_C_COMPILER=clang -DCMAKE_CXX_COMPILER=clang++ -DCMAKE_C_FLAGS="$flags" -DCMAKE_CXX_FLAGS="$flags"
  ninja -C "$folder" -j "$(build_jobs)" "${@:2}"
}

# sanitize address|thread [ARG]
sanitize() {
  export UBSAN_OPTIONS=print_stacktrace=1 TSAN_OPTIONS=ignore_noninstrumented_modules=1
  case ${1:-} in
  address)
    build_sanitized address pdetrial_tests
    "$root/.env/bin/ctest" --test-dir "$root/build/address" --output-on-failure "${@:2}"
    ;;
  thread)
    build_sanitized thread engine_tests
    OMP_NUM_THREADS=3 "$root/build/thread/bin/engine_tests" "${@:2}"
    ;;
  *) fail "usage: ./dev sanitize address|thread" ;;
  esac
}

# seed_corpus NAME FOLDER: the project's own files of that kind, and each line of tests/fuzz/NAME.txt.
seed_corpus() {
  local file line number=0
  case $1 in
  problem) cp "$root"/problems/catalog/*.toml "$root"/tests/cases/*/*.toml "$2" ;;
  study) for file in "$root"/harness/studies/catalog/*.toml; do tr -d "/\\\\" <"$file" >"$2/${file##*/}"; done ;;
  record) cp "$root"/tests/format-1/{study,runs/*}.json "$2" ;;
  esac
  while IFS= read -r line; do
    number=$((number + 1))
    printf '%b' "$line" >"$2/line-$number"
  done <"$root/tests/fuzz/$1.txt"
}

# fuzz SECONDS NAME...: one after another. Findings land in build/address/fuzz/.
fuzz() {
  local seconds=$1 work=$root/build/address/fuzz name
  shift
  build_sanitized address program "${@/#/fuzz_}"
  for name in "$@"; do
    mkdir -p "$work/$name"
    seed_corpus "$name" "$work/$name"
    XDG_CACHE_HOME=$work/cache OMP_NUM_THREADS=1 UBSAN_OPTIONS=print_stacktrace=1 \
      "$root/build/address/bin/fuzz_$name" "$work/$name" -artifact_prefix="$work/$name-" -max_total_time="$seconds" \
      -max_len=8192 -timeout=60 -rss_limit_mb=6000 -close_fd_mask=3 -verbosity=0 -print_final_stats=1
  done
}
