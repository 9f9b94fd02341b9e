package drain

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/hashicorp/nomad/api"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/stored"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/node/roster"
)

func TestOpenMovesAndSurges(t *testing.T) {
	for name, c := range map[string]struct {
		scene scene
		want  string
	}{
		"not placed yet":           {scene{work: []string{moved}, count: 1}, "starting"},
		"no room":                  {scene{work: []string{moved}, count: 1, blocked: true}, "blocked"},
		"its deployment failed":    {scene{work: []string{moved}, count: 1, deployment: "failed"}, "blocked"},
		"no verdict yet":           {scene{work: []string{moved, "web[0] new running unjudged"}, count: 1}, "starting"},
		"healthy":                  {scene{work: []string{moved, "web[0] new running"}, count: 1}, ""},
		"unhealthy":                {scene{work: []string{moved, "web[0] new running unhealthy"}, count: 1}, "failed"},
		"as unhealthy as before":   {scene{work: []string{moved + " unhealthy", "web[0] new running unhealthy"}, count: 1}, ""},
		"failed after its verdict": {scene{work: []string{moved, "web[0] new failed"}, count: 1}, "failed"},
		"restarts after that":      {scene{work: []string{moved, "web[0] new pending"}, count: 1}, "restarting"},
		"lost":                     {scene{work: []string{moved, "web[0] new lost stop"}, count: 1}, "failed"},
		"back on the old node":     {scene{work: []string{moved, "web[0] new complete stop migrate", here}, count: 1}, ""},
		"a canary":                 {scene{work: []string{moved, "web[0] new running canary"}, count: 1, blocked: true}, "blocked"},
		"only a sibling":           {scene{work: []string{moved, "web[1] new running"}, count: 2}, "starting"},
		"a sibling has no room":    {scene{work: []string{moved, "web[0] new running"}, count: 2, blocked: true}, ""},
		"scaled down":              {scene{work: []string{"web[1] old complete stop migrate", "web[0] new running unhealthy"}, count: 1}, ""},

		"a surge is not placed yet": {scene{work: []string{here}, count: 2, surged: true}, "starting"},
		"a surge has no room":       {scene{work: []string{here}, count: 2, surged: true, blocked: true}, "blocked"},
		"a surge has failed":        {scene{work: []string{here, "web[1] new failed unhealthy"}, count: 2, surged: true}, "failed"},
		"a surge is healthy":        {scene{work: []string{here, "web[1] new running"}, count: 2, surged: true}, ""},
	} {
		s := c.scene.web()
		if got := joined(append(s.openMoves("old"), s.openSurge("old")...), func(m move) string { return string(m.fate) }); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func withVolume(volume api.VolumeRequest) func(*api.TaskGroup) {
	return func(group *api.TaskGroup) { group.Volumes = map[string]*api.VolumeRequest{"v": &volume} }
}

func TestSurgeObstacle(t *testing.T) {
	for want, edit := range map[string]func(*api.TaskGroup){
		"":                  withVolume(api.VolumeRequest{Type: "csi", AccessMode: "multi-node-multi-writer"}),
		"takes one writer":  withVolume(api.VolumeRequest{Type: "csi", AccessMode: "single-node-writer"}),
		"volume of its own": withVolume(api.VolumeRequest{Type: "host", PerAlloc: true}),
		"disk migrates":     func(g *api.TaskGroup) { g.EphemeralDisk = &api.EphemeralDisk{Migrate: new(true)} },
		"scaling.max is 1":  func(g *api.TaskGroup) { g.Scaling = &api.ScalingPolicy{Max: new(int64(1))} },
		"never reschedules": func(g *api.TaskGroup) { g.ReschedulePolicy = &api.ReschedulePolicy{Attempts: new(0)} },
	} {
		got := scene{work: []string{here}, count: 1, edit: edit}.web().surgeObstacle(1)
		if !strings.Contains(got, want) || want == "" && got != "" {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestMayBeLowered(t *testing.T) {
	for name, c := range map[string]struct {
		scene scene
		want  bool
	}{
		"awaits its reschedule":     {scene{work: []string{here, "web[1] new failed"}}, false},
		"is about to get it":        {scene{work: []string{here, "web[1] new failed forced"}}, false},
		"awaits room for it":        {scene{work: []string{here, "web[1] new failed forced"}, blocked: true}, true},
		"its deployment has failed": {scene{work: []string{here, "web[1] new failed forced"}, deployment: "failed"}, true},
		"has been replaced":         {scene{work: []string{here, "web[1] new failed", "web[1] old pending"}}, true},
	} {
		if got := c.scene.web().mayBeLowered(); got != c.want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}

func TestNamesJob(t *testing.T) {
	for pattern, want := range map[string]bool{
		"web.a@prod": true, "*@prod": true, "w*@*": true, "web.a": false, "*": false, "web@prod": false, "web?a@prod": false, "w.b.a@prod": false,
	} {
		if got := namesJob([]string{pattern}, "", stored.Key{ID: "web.a", Namespace: "prod"}); got != want {
			t.Errorf("%s: got %t", pattern, got)
		}
	}
}

func TestNeedsOf(t *testing.T) {
	spec := api.Job{Datacenters: []string{"eu-*", "us.1"}, NodePool: new("gpu"), TaskGroups: []*api.TaskGroup{{
		Name: new("g"), Constraints: []*api.Constraint{{Operand: api.ConstraintDistinctHosts}},
		Tasks:   []*api.Task{{Name: "t", Env: map[string]string{"KEY": "secret"}}},
		Volumes: map[string]*api.VolumeRequest{"v": {Type: "csi", Source: "db", PerAlloc: true, AccessMode: "single-node-writer"}},
	}}}
	moving := []allocation{alloc(here), alloc(second)}
	needs := needsOf(spec, moving, 0, []allocation{alloc("web[2] third running")})
	last := needs[len(needs)-1].group
	constraints := joined(last.Constraints[1:], func(c *api.Constraint) string { return c.LTarget + c.Operand + c.RTarget })
	got := fmt.Sprintln(len(needs), *last.Count, last.Volumes["v"].Source, last.Volumes["v"].ReadOnly, last.Tasks[0].Env, constraints)
	if want := "2 1 db[1] true map[] ${node.pool}=gpu, ${node.datacenter}regexp^(eu-.*|us\\.1)$, ${node.unique.id}!=third\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestCosts(t *testing.T) {
	both := []string{here, second}
	for name, c := range map[string]struct {
		scene  scene
		surges bool
		want   string
	}{
		"a group of two":     {scene: scene{work: both, count: 2}},
		"that, apart":        {scene: scene{work: []string{here, "web[1] new running"}, count: 2, edit: movesAtOnce(2)}},
		"a group of one":     {scene: scene{work: []string{here}, count: 1}, want: "Its one allocation stops"},
		"that, with a surge": {scene: scene{work: []string{here}, count: 1}, surges: true, want: "A surge, and so no outage"},
		"all move at once":   {scene: scene{work: both, count: 2, edit: movesAtOnce(2)}, want: "migrate.max_parallel is 2"},
		"none moves in time": {scene: scene{work: both, count: 2, edit: movesAtOnce(0)}, want: "migrate.max_parallel is 0"},
		"beside a canary":    {scene: scene{work: append(both, "web[0] new running canary"), count: 2}, want: "counts its canaries"},
		"a batch job":        {scene: scene{work: []string{"batch[0] old running"}}, want: `within 1m0s: job "batch"`},
	} {
		now, all := c.scene.build()
		other := *nodeThatIs("eligible")
		other.ID = "new"
		f := Forecast{Settings: &Settings{Deadline: time.Minute}, Nodes: roster.Nodes{*nodeThatIs("eligible")}}
		f.All = append(roster.Nodes{other}, f.Nodes...)
		// The first paragraph says what moves.
		got := f.costs(now, all, func(service) bool { return c.surges })[1:]
		if len(got) != min(len(c.want), 1) || !strings.Contains(strings.Join(got, ""), c.want) {
			t.Errorf("%s: got %q", name, got)
		}
	}
}

func TestOpenSystemJobs(t *testing.T) {
	const old = "system[0] old running"
	for name, c := range map[string]struct {
		work []string
		want string
	}{
		"placed nowhere else":        {[]string{old}, ""},
		"healthy on the new node":    {[]string{old, "system[0] new running"}, ""},
		"no verdict there yet":       {[]string{old, "system[0] new running unjudged"}, "starting"},
		"this Nomad gives none":      {[]string{old + " unjudged", "system[0] new running unjudged"}, ""},
		"failed there":               {[]string{old, "system[0] third running", "system[0] new failed"}, "failed"},
		"failed there, and replaced": {[]string{old, "system[0] new failed", "system[0] new running"}, ""},
		"failed on one of the rest":  {[]string{old, "system[0] third failed", "system[0] fourth running"}, ""},
		"broken on the old node too": {[]string{old + " unhealthy", "system[0] new failed"}, ""},
	} {
		now, _ := scene{work: c.work}.build()
		open := now.openSystemJobs([]string{"old"}, []string{"old"}, []string{"new"})
		if got := joined(open, func(m move) string { return string(m.fate) }); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
