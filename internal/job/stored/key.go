package stored

import (
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/hashicorp/nomad/api"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
)

// A Key names a job. An empty Region is the one that the provider is set to.
type Key struct {
	ID        string `json:"id"`
	Namespace string `json:"namespace"`
	Region    string `json:"region,omitempty"`
}

// routes are the last path segments that Nomad takes for a route, and not for part of an ID.
var routes = []string{
	"action", "actions", "allocations", "deployment", "deployments", "dispatch", "evaluate", "evaluations", "plan",
	"revert", "scale", "services", "stable", "submission", "summary", "tag", "versions",
}

func (k Key) String() string { return fmt.Sprintf("job %q in namespace %q", k.ID, k.Namespace) }

// Matches reports whether the keys may name one job. A part that is empty is not known, and matches any.
func (k Key) Matches(other Key) bool {
	agree := func(a, b string) bool { return a == "" || b == "" || a == b }
	return agree(k.ID, other.ID) && agree(k.Namespace, other.Namespace) && agree(k.Region, other.Region)
}

// IsNamed reports whether the ID and the namespace are known. The region may be left to the agent.
func (k Key) IsNamed() bool { return k.ID != "" && k.Namespace != "" }

// CheckID refuses an ID that Nomad would register, but under which it would serve another job or none.
func CheckID(id string) error {
	segments := strings.Split(id, "/")
	last := segments[len(segments)-1]
	switch {
	case id == "":
		return fmt.Errorf("the job's ID is empty; give the job a name")
	case len(segments) > 1 && slices.Contains(routes, last), strings.HasSuffix(id, "/periodic/force"),
		strings.HasSuffix(id, "/dispatch/payload"):
		return fmt.Errorf("Nomad cannot read a job back whose ID ends in %q, because that is a route of its API; choose another ID",
			"/"+last)
	case slices.ContainsFunc(segments[:len(segments)-1], isVanishing), last == "." || last == "..":
		return fmt.Errorf(`Nomad cannot read job %q back, because its API drops "//", "." and ".." from a path; choose another ID`, id)
	}
	return nil
}

func isVanishing(segment string) bool { return segment == "" || segment == "." || segment == ".." }

// Request reads the job, or one of its routes such as "/allocations".
func (k Key) Request(route string) cluster.Request {
	return cluster.Request{
		Path: "/v1/job/" + url.PathEscape(k.ID) + route, Namespace: k.Namespace, Region: k.Region, Needs: "read-job",
	}
}

// Brief is as short as it can be, and still tells two jobs apart.
func (k Key) Brief() string {
	name := fmt.Sprintf("job %q", k.ID)
	if k.Namespace != "" && k.Namespace != api.DefaultNamespace {
		name = k.String()
	}
	if k.Region != "" && k.Region != api.GlobalRegion {
		name += " of region " + k.Region
	}
	return name
}
