package acctest

import (
	"github.com/hashicorp/nomad/api"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/devnomad"
)

// StartMachine adds a client to the project's cluster. Config is the body of a further client block.
func (p *Project) StartMachine(name, config string) *devnomad.Agent {
	p.T.Helper()
	config = "client {\n" + config + "\n}"
	return Own{Client: true, ClientOf: p.Nomad, ACL: p.Nomad.ACL, Since: p.Nomad.Since, Name: name, Config: config}.Get(p.T)
}

// Node is as the servers have it.
func (p *Project) Node(id string) *api.Node {
	p.T.Helper()
	return Answer(p.Nomad.API.Nodes().Info(id, nil))(p.T)
}

// SetNodeMeta returns once the servers show the value.
func (p *Project) SetNodeMeta(id, key, value string) {
	p.T.Helper()
	_, err := p.Nomad.API.Nodes().Meta().Apply(&api.NodeMetaApplyRequest{NodeID: id, Meta: map[string]*string{key: &value}}, nil)
	Check(p.T, err)
	p.Until("the servers show the meta", func() bool { return p.Node(id).Meta[key] == value })
}

// RunningOn counts the allocations whose tasks run on the node.
func (p *Project) RunningOn(id string) int {
	p.T.Helper()
	count, err := p.Nomad.RunningOn(id)
	Check(p.T, err)
	return count
}

// WantDrainEvents takes them as devnomad.OneDrain has them.
func (p *Project) WantDrainEvents(id, want string) {
	p.T.Helper()
	events, err := p.Nomad.DrainEvents(id)
	Check(p.T, err)
	Equal(p.T, "the drains of "+p.Node(id).Name, events, want)
}
