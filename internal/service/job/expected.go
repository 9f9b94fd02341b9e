package job

import (
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/ledger"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/store"
)

// planned is a deploy.Expected that goes by what the other resources have told the ledger.
type planned struct{ ledger *ledger.Ledger }

func (p planned) Thing(name string) bool { return p.ledger.IsTaken(ledger.Thing{Name: name}) }

func (p planned) Volume(kind, namespace, name string) bool {
	key := store.ObjectKey{Name: name, Namespace: namespace}
	if kind == "csi" {
		return p.Thing(store.CreatedCSIVolumes.Describe(key))
	}
	return p.Thing(store.CreatedHostVolumes.Describe(key))
}

func (p planned) Nodes() bool {
	return p.ledger.Creates("nomad_node") || p.ledger.Creates("nomad_node_group")
}
