package devnomad

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
)

// Without the denylist, a client probes the clouds' metadata addresses.
const clientConfig = `
client {
  enabled           = true
  servers           = [%q]
  no_host_uuid      = %t
  network_interface = "lo"
  cpu_total_compute = 8000
  memory_total_mb   = 8000
  gc_disk_usage_threshold  = 100
  gc_inode_usage_threshold = 100
  options = {
    "driver.allowlist"     = %q
    "fingerprint.denylist" = "env_aws,env_gce,env_azure,env_digitalocean,%s"
  }
  chroot_env { %s }
}
plugin "raw_exec" {
  config { enabled = true }
}
`

func (a *Agent) name() string { return cmp.Or(a.Name, fmt.Sprintf("agent-%d", a.http)) }

// consulAddress is by default a socket on which nothing listens. A server that is given a gateway job dials it, and would otherwise
// write to whichever Consul runs on this machine.
func (a *Agent) consulAddress() string {
	return cmp.Or(a.Consul, "unix://"+filepath.Join(a.dir, "consul.sock"))
}

// missingNeighbours are those that a client must not look for, since it would find this machine's own.
func (a *Agent) missingNeighbours() string {
	var missing []string
	if a.Consul == "" {
		missing = append(missing, "consul")
	}
	if a.Vault == "" {
		missing = append(missing, "vault")
	}
	return strings.Join(missing, ",")
}

func (a *Agent) config() string {
	var config strings.Builder
	fmt.Fprintf(&config, `
name                 = %[10]q
region               = %[4]q
data_dir             = %[5]q
bind_addr            = "127.0.0.1"
log_level            = "warn"
disable_update_check = true
ports {
  http = %[1]d
  rpc  = %[2]d
  serf = %[3]d
}
advertise {
  http = "127.0.0.1"
  rpc  = "127.0.0.1"
  serf = "127.0.0.1"
}
consul {
  address          = %[12]q
  auto_advertise   = false
  server_auto_join = false
  client_auto_join = false
}
acl {
  enabled                  = %[6]t
  token_min_expiration_ttl = "1s"
  replication_token        = %[8]q
}
server {
  enabled          = %[11]t
  bootstrap_expect = %[7]d
  authoritative_region = %[9]q
`, a.http, a.rpc, a.serf, cmp.Or(a.Region, "global"), filepath.Join(a.dir, "data"), a.ACL, max(a.Servers, 1), RootToken, a.Authoritative,
		a.name(), a.ClientOf == nil, a.consulAddress())
	if a.Join != nil {
		fmt.Fprintf(&config, "  server_join {\n    retry_join     = [\"127.0.0.1:%d\"]\n    retry_interval = \"200ms\"\n  }\n", a.Join.serf)
	}
	config.WriteString("}\n")
	if a.Client {
		drivers, chroot := "raw_exec", ""
		if a.Sleeper != "" {
			// Older releases look up the task's user inside the chroot.
			drivers, chroot = "raw_exec,exec", fmt.Sprintf(`%q = "/bin/sleep", "/etc/passwd" = "/etc/passwd"`, a.Sleeper)
		}
		fmt.Fprintf(&config, clientConfig, cmp.Or(a.ClientOf, a).RPCAddress(), !a.SameNode, drivers, a.missingNeighbours(), chroot)
	}
	if a.TLS != nil {
		fmt.Fprintf(&config, "tls {\n  http = true\n  ca_file = %q\n  cert_file = %q\n  key_file = %q\n  verify_https_client = %t\n}\n",
			a.TLS.CA, a.TLS.Cert, a.TLS.Key, a.VerifyClients)
	}
	return config.String() + a.Vault + a.Config
}

var portsGiven sync.Map

// FreePort chooses below the ranges of the kernel and of Nomad, so that the port stays free while nothing listens on it.
func FreePort() (int, error) { return freePorts(1) }

// freePorts gives the first of that many in a row.
func freePorts(count int) (int, error) {
	for range 1000 {
		first, free := 10000+rand.IntN(10000-count), true
		for port := first; free && port < first+count; port++ {
			var err error
			free, err = claim(port)
			if err != nil {
				return 0, err
			}
		}
		if free {
			return first, nil
		}
	}
	return 0, errors.New("no port between 10000 and 19999 is free on 127.0.0.1")
}

func claim(port int) (bool, error) {
	if _, given := portsGiven.LoadOrStore(port, true); given {
		return false, nil
	}
	if ours, err := reserve(port); err != nil || !ours {
		return false, err
	}
	// A child that is being forked would hold the listener open after its Close.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	listener, err := net.Listen("tcp", fmt.Sprintf("127.0.0.1:%d", port))
	return err == nil && listener.Close() == nil, nil
}
