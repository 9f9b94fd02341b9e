package diff

import (
	"regexp"
	"slices"
	"strings"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/stored"
)

var (
	addedIdentity = regexp.MustCompile(`^(consul|vault)_`)
	exposedPort   = regexp.MustCompile(`^svc_.*_ck_`)
)

// dropAdditions takes from an imported group what Nomad adds again, unless the jobspec's group has it itself. That one may be nil.
func dropAdditions(imported, own *node) {
	inMesh := len(imported.below("connect", blockNode)) > 0
	imported.drop("task", func(task *node) bool {
		return inMesh && stored.IsSidecarName(task.Label) && task.text("kind") != "" && own.labelled("task", task.Label) == nil
	})
	for _, network := range imported.all("network") {
		network.drop("port", func(port *node) bool {
			isProxyPort := slices.ContainsFunc(imported.below("sidecar_service", blockNode), func(sidecar *node) bool {
				return sidecar.text("port") == port.Label && port.text("to") == "-1"
			})
			added := isProxyPort || stored.IsSidecarName(port.Label) || exposedPort.MatchString(port.Label)
			return inMesh && added && own.child("network").labelled("port", port.Label) == nil
		})
	}
	dropServiceAdditions(imported, own)
	for _, task := range imported.all("task") {
		ownTask := own.labelled("task", task.Label)
		dropServiceAdditions(task, ownTask)
		task.drop("kind", func(kind *node) bool {
			return strings.HasPrefix(kind.Text, "connect-native:") && ownTask.child("kind") == nil
		})
		task.drop("identity", func(identity *node) bool {
			name := identity.text("name")
			product, _, _ := strings.Cut(name, "_")
			usesProduct := task.child(product) != nil || imported.child(product) != nil
			return addedIdentity.MatchString(name) && usesProduct && withName(ownTask.all("identity"), name) == nil
		})
	}
}

func withName(blocks []*node, name string) *node {
	if at := slices.IndexFunc(blocks, func(n *node) bool { return n.text("name") == name }); at >= 0 {
		return blocks[at]
	}
	return nil
}

// dropServiceAdditions takes two groups, or two tasks.
func dropServiceAdditions(importedOwner, ownOwner *node) {
	for _, service := range importedOwner.all("service") {
		own := withName(ownOwner.all("service"), service.text("name"))
		if identity := service.child("identity"); own.child("identity") == nil {
			service.take("identity")
		} else if identity != nil {
			// Nomad overwrites these.
			for _, n := range []*node{identity, own.child("identity")} {
				n.take("name")
				n.take("service_name")
			}
		}
		if service.child("connect").text("native") == "true" && own.child("task") == nil {
			service.take("task")
		}
		service.drop("port", func(port *node) bool { return stored.IsSidecarName(port.Text) && own.child("port") == nil })
		for _, check := range service.all("check") {
			check.drop("port", func(port *node) bool { return exposedPort.MatchString(port.Text) })
		}
		if gateway := service.child("connect").child("gateway"); gateway != nil {
			dropGatewayDefaults(gateway.child("proxy"), own.child("connect").child("gateway").child("proxy"))
		}
	}
}

var bindSettings = []string{"envoy_gateway_no_default_bind", "envoy_gateway_bind_tagged_addresses", "envoy_gateway_bind_addresses"}

// dropGatewayDefaults is for a proxy whose jobspec leaves it to Nomad where to listen.
func dropGatewayDefaults(imported, own *node) {
	if slices.ContainsFunc(own.children(), func(n *node) bool { return slices.Contains(bindSettings, n.Name) && !isVacant(n) }) {
		return
	}
	for _, proxy := range []*node{imported, own} {
		for _, name := range bindSettings {
			proxy.drop(name, func(*node) bool { return true })
		}
		proxy.drop("connect_timeout", func(timeout *node) bool { return timeout.Text == "5s" })
	}
}

// isVacant is true of a block that holds only zeros.
func isVacant(n *node) bool {
	if n.Kind == blockNode {
		return n.Label == "" && !slices.ContainsFunc(n.Children, func(child *node) bool { return !isVacant(child) })
	}
	return n.Kind == leaf && (n.Text == "0" || n.Text == "false")
}

// implied are the constraints that Nomad adds to a group that has such a block. It matches "ATTRIBUTE OPERATOR VALUE".
var implied = []struct {
	cause      string
	constraint *regexp.Regexp
}{
	{"vault", regexp.MustCompile(`^\$\{attr\.vault\.(version} semver >= 0\.6\.1|[^.]+\.version} semver >= 1\.11\.0)$`)},
	{"service", regexp.MustCompile(`^\$\{attr\.consul\.([^.]+\.)?version} semver >= 1\.[78]\.0$`)},
	{"service", regexp.MustCompile(`^\$\{attr\.nomad\.(service_discovery} = true|version} semver >= 1\.4\.0)$`)},
	{"network", regexp.MustCompile(`^\$\{attr\.plugins\.cni\.version\.[a-z-]+} semver >= (0\.4\.0|1\.4\.2)$`)},
	{"numa", regexp.MustCompile(`^\$\{attr\.kernel\.name} = linux$`)},
	{
		"task",
		regexp.MustCompile(`^\$\{attr\.(nomad\.version} semver >= 1\.[\d.]+-(a|dev)$|os\.signals} set_contains ` +
			`|plugins\.secrets\..*\.version} is_set $)`),
	},
}

// dropImplied takes from either job's group what Nomad sees to, whether the jobspec has it or not.
func dropImplied(group *node) {
	for _, owner := range append(group.all("task"), group) {
		owner.drop("constraint", func(c *node) bool {
			text := c.text("attribute") + " " + c.text("operator") + " " + c.text("value")
			for _, rule := range implied {
				if rule.constraint.MatchString(text) && len(group.below(rule.cause, blockNode)) > 0 {
					return true
				}
			}
			return false
		})
	}
	for _, service := range group.all("service") {
		sidecar := service.child("connect").child("sidecar_service")
		proxy := sidecar.child("proxy")
		proxy.child("expose").drop("path", func(path *node) bool {
			return slices.ContainsFunc(service.all("check"), func(check *node) bool {
				return check.text("expose") == "true" && check.text("path") == path.text("path")
			})
		})
		for _, upstream := range proxy.all("upstreams") {
			upstream.drop("mesh_gateway", isVacant)
		}
		proxy.drop("expose", isVacant)
		sidecar.drop("proxy", isVacant)
		service.child("connect").child("gateway").drop("proxy", isVacant)
	}
}
