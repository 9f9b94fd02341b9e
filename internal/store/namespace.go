package store

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"regexp"

	"github.com/hashicorp/nomad/api"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
)

// Namespaces is their store.
var Namespaces Store[Namespace] = namespaces{Named[Namespace]{
	Noun: "namespace", Route: "/v1/namespace", ReadNeeds: "some capability in the namespace", WriteNeeds: "the type management",
	Origins: map[string]Provenance{api.DefaultNamespace: BuiltIn},
	Text:    func(n *Namespace) *string { return &n.Description },
}}

type namespaces struct{ Named[Namespace] }

// Update takes the detour for an edit of the claims, which Nomad's hash leaves out.
func (n namespaces) Update(
	ctx context.Context, client cluster.Client, live *Object[Namespace], value Namespace,
) (*Object[Namespace], error) {
	was := live.Value
	if value.RequiredExtraClaims == nil {
		value.RequiredExtraClaims = was.RequiredExtraClaims
	}
	if value.OptionalExtraClaims == nil {
		value.OptionalExtraClaims = was.OptionalExtraClaims
	}
	if maps.Equal(value.RequiredExtraClaims, was.RequiredExtraClaims) && maps.Equal(value.OptionalExtraClaims, was.OptionalExtraClaims) {
		return n.Named.Update(ctx, client, live, value)
	}
	return n.putByDetour(ctx, client, live, value)
}

// Delete waits for host volumes, which Nomad would leave behind. It takes off a quota once nothing else is in the way.
func (n namespaces) Delete(ctx context.Context, client cluster.Client, live *Object[Namespace]) error {
	volumes, err := cluster.Call[[]stub](ctx, client, cluster.Request{
		Path: "/v1/volumes", Namespace: live.Key.Name, Query: query("type", "host", "per_page", "1"),
		Needs: "host-volume-read", EmptyBefore: true,
	})
	if err != nil {
		return err
	}
	if len(volumes) > 0 {
		return because(cluster.ErrInUse, "It holds host volumes, such as %q (%s).", volumes[0].Name, volumes[0].ID)
	}
	err = n.Named.Delete(ctx, client, live)
	if _, rejected := errors.AsType[*cluster.RejectedError](err); !rejected || live.Value.Quota == "" || errors.Is(err, cluster.ErrInUse) {
		return err
	}
	return n.deleteWithoutQuota(ctx, client, live)
}

func (n namespaces) deleteWithoutQuota(ctx context.Context, client cluster.Client, live *Object[Namespace]) error {
	value := live.Value
	value.Quota = ""
	freed, err := n.Update(ctx, client, live, value)
	if err != nil {
		return err
	}
	err = n.Named.Delete(ctx, client, live)
	if _, rejected := errors.AsType[*cluster.RejectedError](err); rejected {
		// A namespace that stays keeps its limits.
		_, restoreErr := n.Update(ctx, client, freed, live.Value)
		return errors.Join(err, restoreErr)
	}
	return err
}

// A Namespace has only the fields that the provider manages, since a write replaces each field that it sends.
type Namespace struct {
	Name, Description, Quota string
	Meta                     map[string]string
	Capabilities             *api.NamespaceCapabilities

	NodePoolConfiguration, VaultConfiguration, ConsulConfiguration *Choice
	// Claims that are nil stay as they are.
	RequiredExtraClaims, OptionalExtraClaims map[string]string `json:",omitzero"`
}

// A Choice limits which node pools, Vault clusters or Consul clusters jobs may use.
type Choice struct {
	Default         string
	Allowed, Denied []string
}

// CheckNamespace refuses what Nomad would.
func CheckNamespace(n Namespace) error {
	blocks := []string{"node_pool_config", "vault_config", "consul_config"}
	for i, choice := range []*Choice{n.NodePoolConfiguration, n.VaultConfiguration, n.ConsulConfiguration} {
		if choice != nil && choice.Allowed != nil && len(choice.Denied) > 0 {
			return fmt.Errorf("%s has both allowed and denied; keep one of them", blocks[i])
		}
	}
	return nil
}

// A ListedNamespace is one that the token has some capability in.
type ListedNamespace struct {
	Name, Quota string
	CreateIndex uint64
}

// ListNamespaces gives the newest first.
func ListNamespaces(ctx context.Context, client cluster.Client) ([]ListedNamespace, error) {
	all, err := cluster.List(ctx, client, cluster.Request{Path: "/v1/namespaces"}, func(n ListedNamespace) string { return n.Name })
	return newestFirst(all, func(n ListedNamespace) (uint64, string) { return n.CreateIndex, n.Name }), err
}

const maxNameLength = 128

var plainName = regexp.MustCompile(`^[a-zA-Z0-9-]+$`)

// CheckName refuses what Nomad would as the name of a namespace or an ACL object.
// Like the other checks, its error continues the argument's name.
func CheckName(name string) error {
	if len(name) > maxNameLength || !plainName.MatchString(name) {
		return errors.New("must be 1 to 128 letters, digits and hyphens")
	}
	return nil
}

// CheckDescription refuses one that is too long. A token's name has the same limit.
func CheckDescription(description string) error {
	const limit = 256
	if len(description) > limit {
		return fmt.Errorf("has %d bytes; shorten it to Nomad's limit of %d", len(description), limit)
	}
	return nil
}
