package store

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/url"

	"github.com/hashicorp/nomad/api"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
)

const (
	needsAnyCapability = "some capability in a namespace"
	catalogPage        = 1000
	// wholeListLimit is about a page, and ends the download of a list that Nomad does not page.
	wholeListLimit = 256 << 10
)

// A Catalog is the list of a type, as far as it can show that an object is as it was read.
//
// CSI volumes have none, because their health changes under one index. Nor have the types
// of Nomad Enterprise, whose lists nobody could check.
type Catalog struct {
	route, needs, since string
	key                 func(stub) ObjectKey
	// Whole is true of a list that Nomad does not page, and ByPrefix of one that takes a prefix of the key's name.
	Whole, ByPrefix bool
	namespaced      bool
	query           url.Values
}

func nameKey(s stub) ObjectKey { return ObjectKey{Name: s.Name} }
func idKey(s stub) ObjectKey   { return ObjectKey{cmp.Or(s.ID, s.AccessorID), s.Namespace} }

// The catalogs.
var (
	VariableCatalog = &Catalog{
		route: "/v1/vars", needs: "list on the variables' paths", namespaced: true, ByPrefix: true,
		key: func(s stub) ObjectKey { return ObjectKey{s.Path, s.Namespace} },
	}
	HostVolumeCatalog = &Catalog{
		route: "/v1/volumes", needs: "host-volume-read", since: hostVolumesSince, namespaced: true, key: idKey, query: query("type", "host"),
	}
	TokenCatalog       = &Catalog{route: "/v1/acl/tokens", needs: needsManagement, key: idKey}
	NodeCatalog        = &Catalog{route: "/v1/nodes", key: idKey}
	NodePoolCatalog    = &Catalog{route: "/v1/node/pools", needs: "read on a node pool", key: nameKey}
	NamespaceCatalog   = &Catalog{route: "/v1/namespaces", needs: needsAnyCapability, key: nameKey, Whole: true, ByPrefix: true}
	PolicyCatalog      = &Catalog{route: "/v1/acl/policies", needs: needsManagement, key: nameKey, Whole: true, ByPrefix: true}
	AuthMethodCatalog  = &Catalog{route: "/v1/acl/auth-methods", needs: needsManagement, key: nameKey, Whole: true}
	RoleCatalog        = &Catalog{route: "/v1/acl/roles", needs: needsManagement, key: idKey, Whole: true}
	BindingRuleCatalog = &Catalog{route: "/v1/acl/binding-rules", needs: needsManagement, key: idKey, Whole: true}
)

// A ListVersion is the same for an object and for its entry in a list, until the object changes. It is empty where that would not hold.
type ListVersion string

// versionFields are those that an object and its entry share.
type versionFields struct {
	CreateIndex, ModifyIndex uint64
	CreateTime, ModifyTime   moment
	Hash                     string
	// Roles are a token's. Nomad renames and drops them as it reads the token, under the same index.
	Roles []struct{}
	// An upgrade of Nomad fills this in for a node pool, under the same index too.
	NodeIdentityTTL Duration
}

// listVersion needs a hash or a time, since another cluster may have reached the same indexes.
func (f versionFields) listVersion() ListVersion {
	if f.Hash != "" {
		// Not every list has the times that its objects have.
		f.CreateTime, f.ModifyTime = 0, 0
	}
	if f.CreateIndex == 0 || f.Hash == "" && f.ModifyTime == 0 || len(f.Roles) > 0 {
		return ""
	}
	return ListVersion(fmt.Sprintf("%.12x",
		sha256.Sum256(fmt.Appendln(nil, f.CreateIndex, f.ModifyIndex, f.CreateTime, f.ModifyTime, f.Hash, f.NodeIdentityTTL))))
}

// ListVersion is the object's.
func (o *Object[T]) ListVersion() ListVersion {
	fields := versionFields{
		CreateIndex: o.Stamp.CreateIndex, ModifyIndex: o.Stamp.ModifyIndex, CreateTime: moment(o.Stamp.CreateTime),
		ModifyTime: moment(o.Stamp.ModifyTime),
	}
	if o.Unconfirmed != nil || o.raw != nil && json.Unmarshal(o.raw, &fields) != nil {
		return ""
	}
	return fields.listVersion()
}

type catalogEntry struct {
	stub
	versionFields
}

func (c *Catalog) request() cluster.Request {
	request := cluster.Request{Path: c.route, Query: c.query, Optional: true}
	if c.namespaced {
		request.Namespace = api.AllNamespacesNamespace
	}
	return request
}

// Pages is for a list that is not Whole.
func (c *Catalog) Pages() []cluster.Pages[ObjectKey, ListVersion] {
	key := func(entry catalogEntry) ObjectKey { return c.key(entry.stub) }
	pager := cluster.Pager[catalogEntry, ObjectKey]{Request: c.request(), Size: catalogPage, Key: key}
	return []cluster.Pages[ObjectKey, ListVersion]{cluster.PagesOf(pager, catalogEntry.listVersion)}
}

// List is for one that is. After an error it is empty, and each object's own read reports the cause.
func (c *Catalog) List(ctx context.Context, client cluster.Client, prefix string) map[ObjectKey]ListVersion {
	request := c.request()
	request.Query, request.MaxBytes = query("prefix", prefix), wholeListLimit
	entries, err := cluster.Call[[]catalogEntry](ctx, client, request)
	if err != nil {
		return nil
	}
	versions := map[ObjectKey]ListVersion{}
	for _, entry := range entries {
		versions[c.key(entry.stub)] = entry.listVersion()
	}
	return versions
}
