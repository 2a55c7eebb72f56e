# shellcheck shell=bash
# Creates the environments and builds. Sourced by ./pdetrial and ./dev, which set $root. It writes to standard error only.
: "${root:?}"

micromamba_version=2.9.0-0
micromamba_sha256=366cd9cd8be14df1ab8ed50352a82111082a36686b2d389fdb79a92c3fafb3e3
micromamba_releases=${PDETRIAL_MICROMAMBA_RELEASES:-https://github.com/mamba-org/micromamba-releases/releases/download}

fail() {
  echo "pdetrial: $*" >&2
  exit 1
}

fetch_micromamba() {
  local target=$1 url=$micromamba_releases/$micromamba_version/micromamba-linux-64
  [ "$(uname -sm)" = "Linux x86_64" ] || fail "put micromamba, mamba or conda on the path; it is only fetched for Linux on x86-64"
  echo "Fetching $url" >&2
  mkdir -p "$(dirname "$target")"
  if command -v curl >/dev/null; then
    curl --fail --silent --show-error --location --output "$target.part" "$url"
  else
    wget --quiet --output-document "$target.part" "$url"
  fi || fail "could not fetch micromamba; put micromamba, mamba or conda on the path"
  if [ "$(sha256sum <"$target.part" | cut -d' ' -f1)" != "$micromamba_sha256" ]; then
    rm "$target.part"
    fail "the download does not have micromamba's SHA-256, so it was not kept"
  fi
  chmod +x "$target.part"
  mv "$target.part" "$target"
}

# Prints the path of a conda client, and fetches one if there is none.
conda_client() {
  local own=$root/.tools/micromamba name
  for name in micromamba mamba conda; do
    type -P "$name" && return
  done
  [ -x "$own" ] || fetch_micromamba "$own"
  echo "$own"
}

# ensure_environment FILE FOLDER: makes FOLDER the environment that FILE describes, unless it is already.
ensure_environment() {
  local file=$root/$1 link=$root/$2 prefix=$root/$2 wanted client
  wanted=$(echo "$root" && cat "$file")
  [ -f "$link/.made-from" ] && [ "$(cat "$link/.made-from")" = "$wanted" ] && return
  # Compilers from conda cannot live under a path with blanks or accents, so such a checkout links to its environment.
  if LC_ALL=C grep -q '[^A-Za-z0-9/._+-]' <<<"$root"; then
    prefix=${XDG_CACHE_HOME:-$HOME/.cache}/pdetrial/environments/$(sha256sum <<<"$link" | cut -c1-16)
  fi
  client=$(conda_client) || exit 1
  echo "Creating the environment in $prefix; this takes a few minutes" >&2
  rm -rf "$link" "$prefix"
  mkdir -p "$(dirname "$link")"
  if [ "$(basename "$client")" = micromamba ]; then
    "$client" create --yes --quiet --prefix "$prefix" --file "$file" >&2
  else
    # `conda env create` never asks, and has no --yes before 23.7. mamba does ask.
    CONDA_ALWAYS_YES=true MAMBA_ALWAYS_YES=true "$client" env create --quiet --prefix "$prefix" --file "$file" >&2
  fi || fail "could not create the environment from $1"
  [ "$prefix" = "$link" ] || ln -s "$prefix" "$link"
  [ "$2" != .env ] || rm -rf "$root/build"
  echo "$wanted" >"$link/.made-from"
}

# usable_memory PROC CGROUPS: the kilobytes that are free, or the least limit of our control groups if that is less.
usable_memory() {
  local proc=$1 cgroups=$2 least controllers group file limit
  least=$(awk '/^MemAvailable/ { print $2 }' "$proc/meminfo")
  while IFS=: read -r _ controllers group; do
    while :; do
      # Version 2 has the first file, and version 1 the second. No limit reads "max", or a huge number.
      for file in memory.max memory.limit_in_bytes; do
        limit=$(cat "$cgroups/$controllers$group/$file" 2>/dev/null) || continue
        if [ "$limit" != max ] && ((limit / 1024 < least)); then least=$((limit / 1024)); fi
      done
      [ -n "$group" ] || break
      group=${group%/*}
    done
  done <"$proc/self/cgroup"
  echo "$least"
}

# One compiler for each core, but no more than one for each 2 GB of memory.
build_jobs() {
  local fit=$(($(usable_memory /proc /sys/fs/cgroup) / 2000000)) cores
  cores=$(nproc)
  echo $((fit < 1 ? 1 : fit < cores ? fit : cores))
}

# build TARGET: brings it up to date, and says nothing if it is.
build() (
  mkdir -p "$root/.tools"
  exec 9>"$root/.tools/lock"
  flock 9 || true # some cluster file systems have no locks
  ensure_environment environment.yml .env
  export PATH=$root/.env/bin:$PATH
  cd "$root" || exit 1
  if [ ! -f build/build.ninja ]; then
    echo "Building pdetrial; the first time takes about 10 core-minutes" >&2
    cmake --preset release --log-level=ERROR -Wno-author "-DCMAKE_PREFIX_PATH=$(realpath .env)" >&2 || fail "CMake could not configure the build"
  fi
  if [ -t 2 ] && [ ! -f build/lib/libpdetrial_neural.so ]; then
    ninja -C build -j "$(build_jobs)" "$1" >&2 || fail "the build failed"
  elif ! ninja -C build -j "$(build_jobs)" "$1" >build/build.log 2>&1; then
    cat build/build.log >&2
    fail "the build failed"
  fi
)
