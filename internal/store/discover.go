package store

import (
	"context"
	"slices"
	"time"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
)

// ListedObject is an object that a configuration could adopt.
type ListedObject struct {
	ObjectKey
	// Label is the name that people know it by, which need not be its key.
	Label string
}

// A Finder lists the objects of a type. The namespace may be "*". It may use the prefix of a label to ask for fewer.
type Finder func(ctx context.Context, client cluster.Client, namespace, prefix string) ([]ListedObject, error)

// A stub has what any of Nomad's lists says about an entry's identity.
type stub struct {
	ID, AccessorID, Name, Path, Namespace string
	Type, PluginID, AuthMethod            string
	ExpirationTime                        time.Time
	Lock                                  *struct{}
}

func discover(
	ctx context.Context, client cluster.Client, request cluster.Request, identify func(stub) ListedObject, leftOut func(stub) bool,
) (found []ListedObject, err error) {
	stubs, err := cluster.List(ctx, client, request, func(s stub) string {
		key := identify(s).ObjectKey
		return key.Name + "@" + key.Namespace
	})
	if leftOut != nil {
		stubs = slices.DeleteFunc(stubs, leftOut)
	}
	for _, s := range stubs {
		found = append(found, identify(s))
	}
	return found, err
}

func byName(s stub) ListedObject { return ListedObject{ObjectKey{Name: s.Name}, s.Name} }
func byID(s stub) ListedObject   { return ListedObject{ObjectKey{s.ID, s.Namespace}, s.Name} }

// global is the Finder of a type that is in no namespace.
func global(path, needs string, identify func(stub) ListedObject, leftOut func(stub) bool) Finder {
	return func(ctx context.Context, client cluster.Client, _, _ string) ([]ListedObject, error) {
		return discover(ctx, client, cluster.Request{Path: path, Needs: needs}, identify, leftOut)
	}
}

// The Finders that are in no namespace.
var (
	FindNamespaces   = global("/v1/namespaces", "some capability in a namespace", byName, nil)
	FindNodePools    = global("/v1/node/pools", "read on a node pool", byName, nil)
	FindPolicies     = global("/v1/acl/policies", needsManagement, byName, nil)
	FindAuthMethods  = global("/v1/acl/auth-methods", needsManagement, byName, nil)
	FindRoles        = global("/v1/acl/roles", needsManagement, byID, nil)
	FindBindingRules = global("/v1/acl/binding-rules", needsManagement,
		func(s stub) ListedObject { return ListedObject{ObjectKey{Name: s.ID}, s.AuthMethod} }, nil)
)

// FindVariables leaves out those that a process holds a lock on, which nobody else may write.
func FindVariables(ctx context.Context, client cluster.Client, namespace, prefix string) ([]ListedObject, error) {
	return discover(ctx, client,
		cluster.Request{Path: "/v1/vars", Namespace: namespace, Query: query("prefix", prefix), Needs: "list on the variables' paths"},
		func(s stub) ListedObject { return ListedObject{ObjectKey{s.Path, s.Namespace}, s.Path} }, func(s stub) bool {
			return s.Lock != nil
		})
}

// FindCSIVolumes cannot tell those that were created from those that were registered.
func FindCSIVolumes(ctx context.Context, client cluster.Client, namespace, _ string) (found []ListedObject, err error) {
	volumes, err := ListCSIVolumes(ctx, client, namespace, "", "")
	for _, v := range volumes {
		found = append(found, ListedObject{ObjectKey{v.ID, v.Namespace}, v.ID})
	}
	return found, err
}

// The Finders of host volumes.
var (
	FindCreatedHostVolumes    = findHostVolumes(true)
	FindRegisteredHostVolumes = findHostVolumes(false)
)

func findHostVolumes(created bool) Finder {
	return func(ctx context.Context, client cluster.Client, namespace, _ string) ([]ListedObject, error) {
		request := cluster.Request{
			Path: "/v1/volumes", Namespace: namespace, Query: query("type", "host"), Needs: "host-volume-read", Since: hostVolumesSince,
		}
		return discover(ctx, client, request, byID, func(s stub) bool { return (s.PluginID != "") != created })
	}
}
