package drain

import (
	"cmp"
	"strings"
	"testing"
	"time"

	"github.com/hashicorp/nomad/api"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/node/roster"
)

var (
	began = time.Unix(1000, 0)
	web   = taskGroup{"default", "web", "g"}
)

// alloc takes "JOB[INDEX] NODE CLIENT_STATUS", and any of the words stop, migrate, earlier and unjudged.
// The jobs batch and system are of those types.
func alloc(text string) allocation {
	words := strings.Fields(text)
	job, _, _ := strings.Cut(words[0], "[")
	a := allocation{
		Name: words[0], Namespace: "default", JobID: job, JobType: "service", TaskGroup: "g", NodeID: words[1], ClientStatus: words[2],
		DesiredStatus: "run", ModifyTime: began.UnixNano(), ID: words[1],
	}
	a.DeploymentStatus.Healthy = new(true)
	if job == "batch" || job == "system" {
		a.JobType = job
	}
	for _, word := range words[3:] {
		switch word {
		case "stop":
			a.DesiredStatus = word
		case "migrate":
			a.DesiredTransition.Migrate = true
		case "unjudged":
			a.DeploymentStatus.Healthy = nil
		case "earlier":
			a.ModifyTime--
		}
	}
	return a
}

func workOf(texts ...string) (w work) {
	for _, text := range texts {
		w.allocations = append(w.allocations, alloc(text))
	}
	return w
}

// nodeThatIs takes eligible, cordoned, down, or the status of its drain. "theirs" is one under way that someone else has started.
func nodeThatIs(state string) *roster.Node {
	n := &roster.Node{ID: "old", Name: "old", NodePool: "default", Status: "ready", SchedulingEligibility: "ineligible"}
	switch state {
	case "gone":
		return nil
	case "eligible":
		n.SchedulingEligibility = state
	case "down", "disconnected", "initializing":
		n.Status = state
	case "theirs":
		n.Drain, n.LastDrain = true, &api.DrainMetadata{Status: api.DrainStatusDraining}
	case "draining", "complete", "canceled":
		n.Drain = state == "draining"
		n.LastDrain = &api.DrainMetadata{Status: api.DrainStatus(state), Meta: map[string]string{attemptKey: "1"}}
	}
	return n
}

func TestDecide(t *testing.T) {
	const here, moved = "web[0] old running", "web[0] old complete stop migrate"
	noRoom := func(f *facts) { f.blockedFor = roomGrace }
	last := func(f *facts) { f.othersRemain = false }
	resumed := func(f *facts) { f.following = false }
	for name, c := range map[string]struct {
		node    string
		work    []string
		blocked bool
		query   loadQuery
		adjust  func(*facts)
		want    step
	}{
		"gone":                  {node: "gone", want: stepDone},
		"down":                  {node: "down", work: []string{here}, want: stepDone},
		"disconnected":          {node: "disconnected", work: []string{here}, want: stepDone},
		"not begun":             {node: "cordoned", work: []string{here}, adjust: resumed, want: stepStart},
		"not begun, and empty":  {node: "cordoned", adjust: resumed, want: stepStart},
		"under way":             {node: "draining", work: []string{here}, adjust: resumed, want: stepWait},
		"someone else's":        {node: "theirs", work: []string{here}, want: stepWait},
		"cancelled":             {node: "canceled", work: []string{here}, want: stepCancelled},
		"cancelled last time":   {node: "canceled", work: []string{here}, adjust: resumed, want: stepStart},
		"made eligible":         {node: "eligible", want: stepCancelled},
		"complete and empty":    {node: "complete", want: stepDone},
		"a system task stops":   {node: "complete", work: []string{"system[0] old running stop migrate"}, want: stepWait},
		"a system task is left": {node: "complete", work: []string{"system[0] old running"}, want: stepStart},
		"that, ignored": {
			node: "complete", work: []string{"system[0] old running"}, query: loadQuery{ignoreSystem: true}, want: stepDone,
		},
		"a batch job, cut off": {node: "complete", work: []string{"batch[0] old complete stop migrate"}, want: stepDone},

		"the replacement is pending":  {node: "complete", work: []string{moved, "web[0] new pending"}, want: stepWait},
		"that, in the next apply":     {node: "complete", work: []string{moved, "web[0] new pending"}, adjust: resumed, want: stepWait},
		"the replacement runs":        {node: "complete", work: []string{moved, "web[0] new running"}, want: stepDone},
		"only its prestart task runs": {node: "complete", work: []string{moved, "web[0] new running unjudged"}, want: stepWait},
		"all its tasks have started": {
			node: "complete", work: []string{moved, "web[0] new running unjudged"},
			query: loadQuery{started: map[string]bool{"new": true}},
			want:  stepDone,
		},
		"only a sibling runs":      {node: "complete", work: []string{moved, "web[1] new running"}, want: stepWait},
		"the replacement moves on": {node: "complete", work: []string{moved, "web[0] new running migrate"}, want: stepWait},
		"the job has been stopped": {
			node: "complete", work: []string{moved}, query: loadQuery{counts: map[taskGroup]int{web: 0}}, want: stepDone,
		},
		"moved by an earlier drain": {node: "complete", work: []string{moved + " earlier"}, want: stepDone},
		"its work came back":        {node: "complete", work: []string{moved, here}, adjust: resumed, want: stepStart},

		"no room, just now": {node: "complete", work: []string{moved}, blocked: true, want: stepWait},
		"no room":           {node: "complete", work: []string{moved}, blocked: true, adjust: noRoom, want: stepGiveBack},
		"no room before it began": {
			node: "cordoned", work: []string{here}, blocked: true, adjust: func(f *facts) { resumed(f); noRoom(f) }, want: stepGiveBack,
		},
		"no room for a sibling": {
			node: "complete", work: []string{moved, "web[0] new running"}, blocked: true, adjust: noRoom, want: stepDone,
		},
		"no room, proceed": {
			node: "complete", work: []string{moved}, blocked: true, adjust: func(f *facts) { noRoom(f); f.proceed = true }, want: stepDone,
		},
		"the last node": {node: "complete", work: []string{moved}, blocked: true, adjust: last, want: stepDone},
		"the last, and stuck": {
			node: "draining", work: []string{moved, "web[1] old running", "system[0] old running"},
			blocked: true, adjust: last, want: stepForce,
		},
		"stuck beside a batch": {
			node: "draining", work: []string{here, "batch[0] old running"}, blocked: true, adjust: last, want: stepWait,
		},
		"stuck in their drain": {node: "theirs", work: []string{here}, blocked: true, adjust: last, want: stepWait},
	} {
		now := workOf(c.work...)
		if c.blocked {
			now.blocked = map[taskGroup]*api.AllocationMetric{web: {}}
		}
		c.query.nodeID, c.query.since = "old", began
		f := facts{node: nodeThatIs(c.node), load: now.loadOf(c.query), following: true, othersRemain: true}
		if c.adjust != nil {
			c.adjust(&f)
		}
		if got := decide(f); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestOthersRemain(t *testing.T) {
	for name, c := range map[string]struct {
		other, pool   string
		leaving, want bool
	}{
		"ready":               {other: "eligible", want: true},
		"not admitted yet":    {other: "cordoned", want: true},
		"still starting":      {other: "initializing", want: true},
		"disconnected":        {other: "disconnected", want: true},
		"down":                {other: "down"},
		"of another pool":     {other: "eligible", pool: "gpu"},
		"goes in this apply":  {other: "cordoned", leaving: true},
		"is being drained":    {other: "theirs"},
		"was drained already": {other: "complete"},
	} {
		n, other := *nodeThatIs("draining"), *nodeThatIs(c.other)
		other.ID, other.NodePool = "other", cmp.Or(c.pool, n.NodePool)
		if got := othersRemain(roster.Nodes{n, other}, n, func(string) bool { return c.leaving }); got != c.want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}

func TestCosts(t *testing.T) {
	for name, c := range map[string]struct {
		work []string
		want string
	}{
		"a group of two":         {[]string{"web[0] old running", "web[1] new running", "system[0] old running"}, ""},
		"a group of one":         {[]string{"web[0] old running", "web[0] new complete stop"}, "An outage"},
		"a group of one, not on": {[]string{"web[0] new running"}, ""},
		"a batch job of two":     {[]string{"batch[0] old running", "batch[1] old pending"}, "Cut off unless it ends within 1m0s"},
	} {
		got := workOf(c.work...).costs(roster.Nodes{*nodeThatIs("eligible")}, time.Minute)
		if len(got) != min(len(c.want), 1) || !strings.HasPrefix(strings.Join(got, ""), c.want) {
			t.Errorf("%s: got %q", name, got)
		}
	}
}
