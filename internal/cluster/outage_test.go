package cluster

import "testing"

func TestReachOfFailure(t *testing.T) {
	for name, c := range map[string]struct {
		region    string
		hasLeader bool
		regions   []string
		want      string
	}{
		"the region answers":           {"west", true, []string{"east", "west"}, "route /v1/var"},
		"only the agent answers":       {"west", false, []string{"east", "west"}, `region "west"`},
		"it is no longer listed":       {"west", false, []string{"east"}, `region "west"`},
		"the agent's own, of two":      {"", false, []string{"east", "west"}, "the agent's own region"},
		"the only region, by its name": {"east", false, []string{"east"}, ""},
		"the only region":              {"", false, []string{"east"}, ""},
		"nothing answers":              {"west", false, nil, ""},
	} {
		region, route := Client{cluster: &Cluster{}}.reachesOf(Request{Path: "/v1/var/a/b", Region: c.region})
		if got := reachOfFailure(c.hasLeader, c.regions, region, route).String(); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
