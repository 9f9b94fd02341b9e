#!/bin/sh
# Stands for a cloud. "start" boots a machine and returns before its agent has joined, and "stop" pulls its plug.
set -eu

start() {
  mkdir -p "$DISK"
  cat >"$DISK/agent.hcl" <<EOT
name                 = "$NAME"
data_dir             = "$DISK/data"
bind_addr            = "127.0.0.1"
disable_update_check = true
ports { http = $PORT }
advertise {
  http = "127.0.0.1"
  rpc  = "127.0.0.1"
  serf = "127.0.0.1"
}
consul {
  address          = "unix://$DISK/consul.sock"
  auto_advertise   = false
  client_auto_join = false
}
client {
  enabled           = true
  servers           = ["$SERVER"]
  network_interface = "lo"
  cpu_total_compute = 1000
  meta { image = "$IMAGE" }
  options = {
    "driver.allowlist"     = "raw_exec"
    "fingerprint.denylist" = "env_aws,env_gce,env_azure,env_digitalocean,consul,vault"
  }
}
plugin "raw_exec" {
  config { enabled = true }
}
EOT
  setsid nomad agent -config "$DISK/agent.hcl" >"$DISK/agent.log" 2>&1 </dev/null &
  echo $! >"$DISK/pid"
}

# Tasks would outlive their agent.
kill_with_children() {
  kill -STOP "$1" 2>/dev/null || return 0
  for child in $(cat /proc/"$1"/task/*/children); do
    kill_with_children "$child"
  done
  kill -KILL "$1"
}

stop() {
  pid=$(cat "$DISK/pid")
  # After a reboot, the number may be another process's.
  if grep -qsF "$DISK/agent.hcl" "/proc/$pid/cmdline"; then
    kill_with_children "$pid"
  fi
  # As root, Nomad mounts each task's secrets.
  awk -v disk="$DISK/" 'index($2, disk) == 1 { print $2 }' /proc/mounts | xargs -r umount -l
}

"$1"
