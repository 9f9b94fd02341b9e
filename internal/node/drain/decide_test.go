package drain

import (
	"cmp"
	"slices"
	"testing"

	"github.com/hashicorp/nomad/api"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/node/roster"
)

const (
	here, second = "web[0] old running", "web[1] old running"
	moved        = "web[0] old complete stop migrate"
)

func TestDecide(t *testing.T) {
	const draining, paused = string(stepMoveServices), string(stepPause)
	fresh := func(f *facts) { f.following = false }
	late := func(f *facts) { f.pastDeadline = true }
	accepts := func(f *facts) { f.acceptsOutage = true }
	held := func(f *facts) { f.held = true }
	one := func(work ...string) scene { return scene{work: work, count: 1} }
	two := func(work ...string) scene { return scene{work: work, count: 2} }
	noRoom := func(c scene) scene { c.blocked = true; return c }
	for name, c := range map[string]struct {
		node   string
		scene  scene
		adjust func(*facts)
		want   step
	}{
		"gone":                       {"gone", one(), nil, stepDone},
		"down":                       {"down", one("web[0] old lost stop"), nil, stepDone},
		"disconnected, not replaced": {"disconnected", one("web[0] old unknown"), nil, stepDoubt},
		"that, accepted":             {"disconnected", one("web[0] old unknown"), accepts, stepDone},
		"disconnected, replacing":    {"disconnected", one("web[0] old unknown", "web[0] new pending unjudged"), nil, stepWait},
		"disconnected, replaced":     {"disconnected", one("web[0] old unknown", "web[0] new running"), nil, stepDone},

		"not begun":            {"cordoned", one(here), fresh, stepMoveServices},
		"not begun, and empty": {"cordoned", one(), fresh, stepFinish},
		"not begun, and held":  {"cordoned", one(here), func(f *facts) { fresh(f); held(f) }, stepWait},
		"under way":            {draining, one(here), nil, stepWait},
		"under way, and held":  {draining, one(here), held, stepPause},
		"someone else's":       {"theirs", one(here), nil, stepWait},
		"theirs, and stuck":    {"theirs", one(), nil, stepFinish},
		"cancelled":            {"canceled", one(here), nil, stepCancelled},
		"cancelled last time":  {"canceled", one(here), fresh, stepMoveServices},
		"made eligible":        {"eligible", one(), nil, stepCancelled},

		"the first replacement starts":   {draining, two(moved, second, "web[0] new running unjudged"), nil, stepPause},
		"that, paused":                   {paused, two(moved, second, "web[0] new running unjudged"), nil, stepWait},
		"that, past the deadline":        {paused, two(moved, second, "web[0] new running unjudged"), late, stepWait},
		"the first is healthy":           {paused, two(moved, second, "web[0] new running"), nil, stepMoveServices},
		"the first is healthy, and late": {paused, two(moved, second, "web[0] new running"), late, stepCutOff},
		"late, with nothing elsewhere":   {draining, two(here, second), late, stepWait},
		"that, with proceed":             {draining, two(here, second), func(f *facts) { late(f); accepts(f) }, stepWait},
		"late, under max_parallel = 0":   {draining, scene{work: []string{here, second}, count: 2, edit: movesAtOnce(0)}, late, stepCutOff},
		"the sibling has failed":         {"cordoned", two(here, "web[1] new failed unhealthy"), fresh, stepDoubt},
		"the sibling is unhealthy":       {"cordoned", two(here, "web[1] new running unhealthy"), fresh, stepDoubt},
		"its deployment has failed":      {"cordoned", scene{work: []string{here}, count: 1, deployment: "failed"}, fresh, stepDoubt},
		"that, in a group of two":        {"cordoned", scene{work: []string{here, second}, count: 2, deployment: "failed"}, fresh, stepMoveServices},
		"it never reschedules, and cannot have a count of 0": {"cordoned", scene{work: []string{here}, count: 1, edit: func(g *api.TaskGroup) {
			g.ReschedulePolicy, g.Scaling = nil, &api.ScalingPolicy{Min: new(int64(1))}
		}}, fresh, stepDoubt},
		"the sibling starts": {"cordoned", two(here, "web[1] new pending unjudged"), fresh, stepWait},

		"the replacement starts":        {"complete", one(moved, "web[0] new running unjudged", "system[0] old running"), nil, stepWait},
		"only a canary is healthy":      {"complete", one(moved, "web[0] new running canary"), nil, stepWait},
		"the replacement is healthy":    {"complete", one(moved, "web[0] new running"), nil, stepDone},
		"then the system job":           {"complete", one(moved, "web[0] new running", "system[0] old running"), nil, stepFinish},
		"the system job stops":          {"complete", one("system[0] old running stop migrate"), nil, stepWait},
		"the job has been stopped":      {"complete", scene{work: []string{moved}}, nil, stepDone},
		"a stopped job takes its time":  {"cordoned", scene{work: []string{"web[0] old running stop"}}, fresh, stepWait},
		"Nomad has not noticed its end": {draining, scene{work: []string{"web[0] old complete stop"}}, nil, stepFinish},

		"a batch job":                 {draining, one("batch[0] old running"), nil, stepAwaitBatch},
		"that, under its deadline":    {string(stepAwaitBatch), one("batch[0] old running"), nil, stepWait},
		"that, late":                  {draining, one("batch[0] old running"), late, stepCutOff},
		"a batch job beside a plugin": {draining, one("batch[0] old running", "plugin[0] old running"), nil, stepWait},
		"only a plugin":               {draining, one("plugin[0] old running", "system[0] old running"), nil, stepMovePlugins},

		"no room":                  {"complete", noRoom(one(moved)), nil, stepWait},
		"no room, accepted":        {"complete", noRoom(one(moved)), accepts, stepDone},
		"accepted, and stuck":      {draining, noRoom(two(moved, second)), accepts, stepCutOff},
		"stuck beside a batch job": {draining, noRoom(two(moved, second, "batch[0] old running")), accepts, stepWait},
	} {
		now, all := c.scene.build()
		f := facts{node: nodeThatIs(c.node), leavingIDs: []string{"old"}, following: true}
		f.load = loadOf(now, all, loadQuery{nodeID: "old", leavingIDs: f.leavingIDs})
		if c.adjust != nil {
			c.adjust(&f)
		}
		if got := decide(f); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestEmptiedPools(t *testing.T) {
	for name, c := range map[string]struct {
		other, pool                string
		leaving, failedSince, want bool
	}{
		"ready":               {other: "eligible"},
		"not admitted yet":    {other: "cordoned"},
		"still starting":      {other: "initializing"},
		"down":                {other: "down", want: true},
		"down since the plan": {other: "down", failedSince: true},
		"of another pool":     {other: "eligible", pool: "gpu", want: true},
		"goes in this apply":  {other: "cordoned", leaving: true, want: true},
		"is being drained":    {other: "theirs", want: true},
		"was drained already": {other: "complete", want: true},
	} {
		n, other := *nodeThatIs("cordoned"), *nodeThatIs(c.other)
		other.ID, other.NodePool = "other", cmp.Or(c.pool, n.NodePool)
		query := poolQuery{leavingIDs: []string{"old"}, hasFailedSince: func(roster.Node) bool { return c.failedSince }}
		if c.leaving {
			query.leavingIDs = append(query.leavingIDs, "other")
		}
		if got := emptiedPools(roster.Nodes{n, other}, []string{"old"}, query); slices.Equal(got, []string{"default"}) != c.want {
			t.Errorf("%s: got %q", name, got)
		}
	}
}

func TestHidingRule(t *testing.T) {
	rule := func(name string, capabilities ...string) namespaceRule {
		return namespaceRule{Name: name, Capabilities: capabilities}
	}
	all := rule("*", "read-job")
	for name, c := range map[string]struct {
		rules []namespaceRule
		want  string
	}{
		"only the wildcard":         {[]namespaceRule{all}, ""},
		"a rule for variables":      {[]namespaceRule{all, rule("prod")}, "prod"},
		"another policy adds to it": {[]namespaceRule{all, rule("prod"), rule("prod", "read-job")}, ""},
		"a denial beats a grant":    {[]namespaceRule{all, rule("team-*", "read-job"), rule("team-*", "deny")}, "team-*"},
	} {
		if got := valueOf(hidingRule(c.rules)).Name; got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
