#!/bin/sh
# A throwaway PostgreSQL on loopback, for tests and benchmarks. It asks for no password: keep nothing of value in it.
#   postgres.sh start BIN FOLDER [SERVER OPTIONS]   prints the URL; starts the same database again if FOLDER has one
#   postgres.sh stop BIN FOLDER [MODE]              MODE is pg_ctl's: fast, or immediate to act out a crash
# BIN holds initdb and pg_ctl. Under root the server runs as nobody, who must be able to reach both folders.
set -eu

usage="usage: $0 start|stop BIN FOLDER"
action=${1:?$usage}
bin=$(cd "${2:?$usage}" && pwd)
mkdir -p "${3:?$usage}"
cd "$3"
folder=$(pwd)

as_owner() {
  if [ "$(id -u)" = 0 ]; then runuser -u nobody -- "$@"; else "$@"; fi
}

case $action in
start)
  if [ ! -d data ]; then
    if [ "$(id -u)" = 0 ]; then chown nobody .; fi
    as_owner "$bin/initdb" -D "$folder/data" -U haima -A trust -E UTF8 --locale=C --no-sync >&2
    node -e 'const s = net.createServer().listen(0, "127.0.0.1", () => { fs.writeFileSync("port", `${s.address().port}`); s.close(); })'
  fi
  port=$(cat port)
  options="-p $port -c listen_addresses=127.0.0.1 -c unix_socket_directories='' -c max_connections=300 ${4--c fsync=off}"
  as_owner "$bin/pg_ctl" -D "$folder/data" -l "$folder/log" -w -o "$options" start >&2
  echo "postgres://haima@127.0.0.1:$port/postgres"
  ;;
stop)
  as_owner "$bin/pg_ctl" -D "$folder/data" -m "${4:-fast}" -w stop >&2
  ;;
*)
  echo "$usage" >&2
  exit 2
  ;;
esac
