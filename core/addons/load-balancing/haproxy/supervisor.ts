// The first process of a proxy's container. It runs under BusyBox's ash, with only the tools of an Alpine image.

/** The agent answers within this time, with nothing if nothing has changed. */
export const HOLD_SECONDS = 25;

/** How long a process that is being replaced goes on, to tell its busy clients to connect again. */
export const GRACE_MS = 250;

/** HAProxy works out from this how many connections it takes. */
export const OPEN_FILES = 20_000;

/** Beside HAProxy's own files, in each archive that the agent sends. */
export const BUNDLE_FILES = {
  revision: 'revision',
  /** One on each line. */
  aliases: 'aliases',
  /** On each line, the arguments of `ip route replace`. */
  routes: 'routes',
} as const;

/**
 * Its arguments are its folder, which holds the file `token`, the agent's host and port, its name, and the port for
 * HAProxy's commands. It posts the token, the revision that runs and the one that was refused, a line each, then the refusal.
 */
export const SUPERVISOR = `
cd "$1" || exit
export AGENT=$2 NAME=$3
master=$4 refused= running= frontends=
umask 077
: >refusal

connect() {
  while read -r address; do ip address add "$address/32" dev eth0 2>/dev/null; done <live/${BUNDLE_FILES.aliases}
  while read -r route; do ip route replace $route; done <live/${BUNDLE_FILES.routes}
}

admit() {
  { for frontend in $frontends; do printf '@1 set maxconn frontend %s %s; ' "$frontend" "$1"; done; echo quit; } |
    nc 127.0.0.1 "$master" >/dev/null
}

serve() {
  connect
  if [ -z "$running" ]; then
    # Without HAProxy, the container ends and is started again.
    (haproxy -W -db -S "127.0.0.1:$master" -f live/haproxy.cfg; kill $$) &
    until [ -n "$(echo 'show version; quit' | nc 127.0.0.1 "$master" 2>/dev/null)" ]; do sleep 0.02; done
  else
    # New connections wait for the new process, or the two would answer in turns while the old one has its grace.
    admit 0
    echo 'reload; quit' | nc 127.0.0.1 "$master" >refusal
    ! grep -q ^Success=0 refusal || { admit ${OPEN_FILES}; return 1; }
    sleep ${GRACE_MS / 1000}
  fi
  running=$(cat live/${BUNDLE_FILES.revision})
  frontends=$(awk '/^(frontend|listen) port-/ { print $2 }' live/haproxy.cfg)
}

# After a restart, traffic flows before the agent answers.
[ ! -f live/haproxy.cfg ] || serve

while :; do
  { cat token; printf '\\n%s\\n%s\\n' "$running" "$refused"; [ -z "$refused" ] || cat refusal; } >question
  rm -f bundle.tar
  if ! wget -q -Y off -T ${HOLD_SECONDS + 10} -O bundle.tar --post-file question "http://$AGENT/$NAME" 2>/dev/null; then
    sleep 0.25
    continue
  fi
  [ -s bundle.tar ] || continue
  rm -rf next && mkdir next && tar -xof bundle.tar -C next || continue
  refused=$(cat next/${BUNDLE_FILES.revision})
  haproxy -c -f next/haproxy.cfg >refusal 2>&1 && rm -rf live && mv next live && serve && refused=
done
`;
