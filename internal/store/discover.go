package store

import (
	"cmp"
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

// FindCSIVolumes cannot tell those that were created from those that were registered.
func FindCSIVolumes(ctx context.Context, client cluster.Client, namespace, _ string) (found []ListedObject, err error) {
	volumes, err := ListCSIVolumes(ctx, client, namespace, "", "")
	for _, v := range volumes {
		found = append(found, ListedObject{ObjectKey{v.ID, v.Namespace}, v.ID})
	}
	return found, err
}

// Find is the type's Finder. It leaves out the variables that a process holds a lock on, which nobody else may write.
func (c *Catalog) Find(ctx context.Context, client cluster.Client, namespace, prefix string) ([]ListedObject, error) {
	return c.findExcept(ctx, client, namespace, prefix, func(s stub) bool { return s.Lock != nil })
}

func (c *Catalog) findExcept(
	ctx context.Context, client cluster.Client, namespace, prefix string, leftOut func(stub) bool,
) (found []ListedObject, err error) {
	request := cluster.Request{Path: c.route, Query: c.query, Needs: c.needs, Since: c.since}
	if c.namespaced {
		request.Namespace = namespace
	}
	if c.ByPrefix {
		request.Query = query("prefix", prefix)
	}
	stubs, err := cluster.List(ctx, client, request, func(s stub) string { return c.key(s).Name + "@" + s.Namespace })
	for _, s := range slices.DeleteFunc(stubs, leftOut) {
		found = append(found, ListedObject{c.key(s), cmp.Or(s.Name, s.Path, s.AuthMethod)})
	}
	return found, err
}

// FindHostVolumes is the Finder of those that a plugin has created, or of those that were registered.
func FindHostVolumes(created bool) Finder {
	return func(ctx context.Context, client cluster.Client, namespace, prefix string) ([]ListedObject, error) {
		return HostVolumeCatalog.findExcept(ctx, client, namespace, prefix, func(s stub) bool { return (s.PluginID != "") != created })
	}
}
