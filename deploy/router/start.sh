#!/bin/sh
# Start nginx in front of the hosts given as arguments, each a replica that listens on port 8080.
# nginx looks a name up only once, so it must have one address that outlives the replica.
set -eu

if [ $# = 0 ]; then
    echo "error: give the host of each replica as an argument" >&2
    exit 2
fi
# max_fails=0: a replica that is down keeps its share of the hash, so no session ever moves.
printf 'server %s:8080 max_fails=0;\n' "$@" >/tmp/replicas.conf
# Thousands of episodes need more connections than the usual soft limit allows.
ulimit -n "$(ulimit -Hn)"
exec nginx -c /etc/router/nginx.conf
