package ledger

import (
	"cmp"
	"errors"
	"slices"
	"testing"
)

// A resource makes the calls that Terraform makes for it in one plan.
type resource struct {
	holder Holder
	// holds is what its state has. It is empty for a new resource.
	holds Thing
	// tainted resources get the plan of a create, without their holder.
	tainted bool
	// findsThing means that Nomad has the thing that the create takes.
	findsThing bool
	intents    []Entry
}

type refreshMode string

const (
	fullRefresh    refreshMode = "a refresh"
	noRefresh      refreshMode = "-refresh=false"
	minimalRefresh refreshMode = "-minimal-refresh"
)

var errExists = errors.New("it exists already")

func (r resource) steps(l *Ledger, mode refreshMode, found *[]Clash) []func() {
	// Each call makes up a holder for a state that has none.
	holder := func() Holder { return cmp.Or(r.holder, NewHolder()) }
	open := func() {
		l.Opened(Copy{Thing: r.holds, ResourceType: "any", Outlives: len(r.intents) > 0 && r.intents[0].Outlives})
	}
	refresh := func() {
		refreshed := holder()
		l.Refreshed(refreshed, r.holds)
		r.holder = Holder{ID: refreshed.ID}
	}
	plan := func() {
		var conflict *Conflict
		if r.tainted || r.holds.Name == "" {
			conflict = l.PlanCreate(NewHolder(), "any", r.intents...)
		} else {
			conflict = l.Plan(holder(), r.intents...)
		}
		if conflict == nil && r.findsThing && l.AdmitCreateOver(r.intents[0].Thing, errExists) != nil {
			conflict = &Conflict{Kind: Refused}
		}
		if conflict != nil {
			*found = append(*found, conflict.Kind)
		}
	}
	isRemoved := !r.tainted && !hasIntent(r.intents, Keeps) && !hasIntent(r.intents, Takes)
	switch {
	case r.holds.Name == "":
		return []func(){plan}
	case mode == fullRefresh:
		return []func(){open, refresh, plan}
	case mode == noRefresh, isRemoved:
		return []func(){open, plan}
	}
	return []func(){open, plan, refresh, plan}
}

// everyOrder lists each way to interleave the steps of resources that have so many left.
func everyOrder(left []int) (orders [][]int) {
	for next := range left {
		if left[next] == 0 {
			continue
		}
		rest := slices.Clone(left)
		rest[next]--
		for _, order := range everyOrder(rest) {
			orders = append(orders, append([]int{next}, order...))
		}
	}
	if orders == nil {
		return [][]int{nil}
	}
	return orders
}

func conflictsInOrder(resources []resource, mode refreshMode, order []int) (found []Clash) {
	l := &Ledger{OnePlan: true}
	var steps [][]func()
	for _, r := range resources {
		steps = append(steps, r.steps(l, mode, &found))
	}
	for _, next := range order {
		steps[next][0]()
		steps[next] = steps[next][1:]
	}
	return found
}

var (
	api, web       = Thing{Name: "api"}, Thing{Name: "web"}
	east, west     = Thing{Name: "api", Place: "east", ByDefault: true}, Thing{Name: "api", Place: "west"}
	agents, noNode = Thing{Name: "api", ByDefault: true}, Thing{Name: "api", Anywhere: true}
)

func held(thing Thing, intent Intent) resource {
	return resource{holder: recorded(), holds: thing, intents: []Entry{{Thing: thing, Intent: intent, Outlives: intent == Leaves}}}
}

func borrowed(thing Thing) resource {
	r := held(thing, Keeps)
	r.intents[0].Outlives = true
	return r
}

func created(thing Thing) resource { return resource{intents: []Entry{{Thing: thing, Intent: Takes}}} }

func tainted(holds, takes Thing) resource {
	return resource{holder: recorded(), holds: holds, tainted: true, intents: created(takes).intents}
}

func moved(from, to Thing) resource {
	r := held(from, GivesUp)
	r.intents = append(r.intents, created(to).intents...)
	return r
}

func recorded() Holder { return Holder{ID: NewHolder().ID} }

func (r resource) withoutHolder() resource {
	r.holder = Holder{}
	return r
}

func (r resource) findingIt() resource {
	r.findsThing = true
	return r
}

func needing(thing Thing) resource { return resource{intents: []Entry{{Thing: thing, Intent: Needs}}} }

func TestPlan_GivesTheSameVerdictInEveryOrder(t *testing.T) {
	for name, c := range map[string]struct {
		resources []resource
		want      Clash
	}{
		"strangers":                             {[]resource{held(api, GivesUp), created(web)}, 0},
		"a rename":                              {[]resource{held(api, GivesUp), created(api)}, Renamed},
		"a shifted list":                        {[]resource{moved(api, web), held(web, GivesUp)}, Shifted},
		"an insertion":                          {[]resource{moved(api, Thing{Name: "first"}), moved(web, api), created(web)}, Shifted},
		"a swap":                                {[]resource{moved(api, web), moved(web, api)}, Shifted},
		"a destroy that leaves it":              {[]resource{held(api, Leaves), created(api)}, 0},
		"two creates":                           {[]resource{created(api), created(api)}, TakenTwice},
		"a create of what is kept":              {[]resource{held(api, Keeps), created(api)}, TakenTwice},
		"two holders":                           {[]resource{held(api, Keeps), held(api, Keeps)}, HeldTwice},
		"one of two removed":                    {[]resource{held(api, Keeps), held(api, GivesUp)}, HeldTwice},
		"both of two removed":                   {[]resource{held(api, GivesUp), held(api, GivesUp)}, 0},
		"an edit":                               {[]resource{held(api, Keeps), moved(web, Thing{Name: "new"})}, 0},
		"a state without holders":               {[]resource{held(api, Keeps).withoutHolder(), held(web, Keeps).withoutHolder()}, 0},
		"two holders in such a state":           {[]resource{held(api, Keeps).withoutHolder(), held(api, Keeps).withoutHolder()}, HeldTwice},
		"a create of what Nomad has":            {[]resource{created(api).findingIt(), held(web, Keeps)}, Refused},
		"that, beside a destroy that leaves it": {[]resource{created(api).findingIt(), held(api, Leaves)}, Refused},
		"a tainted resource finds its own":      {[]resource{tainted(api, api).findingIt()}, 0},
		"a removal of what is needed":           {[]resource{held(west, GivesUp), needing(noNode), needing(west)}, Refused},
		"needs alone":                           {[]resource{held(east, GivesUp), needing(west), needing(west)}, 0},
		"two creates beside an edit":            {[]resource{created(api), created(api), held(web, Keeps)}, TakenTwice},
		"tainted, with a new name":              {[]resource{tainted(api, web)}, 0},
		"a tainted resource":                    {[]resource{tainted(api, api)}, 0},
		"tainted, with a deposed copy":          {[]resource{tainted(api, api), held(api, GivesUp)}, 0},
		"a tainted second holder":               {[]resource{tainted(api, api), held(api, Keeps)}, TakenTwice},
		"a tainted copy with a new name":        {[]resource{tainted(api, web), held(api, Keeps)}, HeldTwice},
		"a tainted copy without a name":         {[]resource{{holds: api, tainted: true}, held(api, Keeps)}, HeldTwice},
		"a copy that leaves it, and a create":   {[]resource{held(api, Leaves), held(api, Keeps), created(web)}, 0},
		"a tainted copy of what is borrowed":    {[]resource{tainted(api, web), borrowed(api)}, HeldTwice},
		"two regions":                           {[]resource{held(west, GivesUp), created(east)}, 0},
		"the agent's and a named one":           {[]resource{held(west, Keeps), created(agents)}, 0},
		"the agent's region twice":              {[]resource{held(east, Keeps), created(agents)}, TakenTwice},
		"one more volume without node":          {[]resource{held(west, Keeps), created(noNode), created(noNode)}, 0},
		"a volume without node renamed":         {[]resource{held(west, GivesUp), held(east, Keeps), created(noNode)}, Renamed},
		"one of two volumes tainted":            {[]resource{held(west, Keeps), tainted(east, noNode)}, 0},
		"a tainted copy without node":           {[]resource{held(west, Keeps), tainted(west, noNode)}, HeldTwice},
	} {
		for _, mode := range []refreshMode{fullRefresh, noRefresh, minimalRefresh} {
			var lengths []int
			for _, r := range c.resources {
				lengths = append(lengths, len(r.steps(nil, mode, nil)))
			}
			for _, order := range everyOrder(lengths) {
				found := conflictsInOrder(c.resources, mode, order)
				if mode == minimalRefresh && len(found) > 1 {
					// Terraform makes no second call after a first that has failed.
					found = found[:1]
				}
				if want := []Clash{c.want}; c.want == 0 && found != nil || c.want != 0 && !slices.Equal(slices.Compact(found), want) {
					t.Errorf("%s, with %s, in the order %v: got %v, want %v", name, mode, order, found, c.want)
					break
				}
			}
		}
	}
}

func TestSpares_OnlyWhatAnotherHolderWrote(t *testing.T) {
	var l Ledger
	writer, other := NewHolder(), NewHolder()
	l.Claim(writer, west)
	if l.Spares(writer, west) || l.Spares(other, east) || !l.Spares(other, west) {
		t.Error("a delete must spare just what another holder wrote in its place")
	}
	l.Gone(west)
	if l.Spares(other, west) {
		t.Error("a claim outlived its thing")
	}
}

func TestPlan_ForgetsEarlierPlansOfTheProcess(t *testing.T) {
	var l Ledger
	holder := NewHolder()
	plan := func(holder Holder, thing Thing, intent Intent) *Conflict {
		return l.Plan(holder, Entry{Thing: thing, Intent: intent})
	}
	for step, conflict := range []*Conflict{
		plan(NewHolder(), api, Takes), plan(NewHolder(), api, Takes),
		func() *Conflict { l.Claim(holder, api); return plan(holder, api, Keeps) }(),
		plan(holder, api, Keeps), plan(NewHolder(), noNode, Takes), plan(holder, api, GivesUp),
	} {
		if conflict != nil {
			t.Errorf("step %d: got %+v", step, conflict)
		}
	}
}

func TestAdmitCreateOver_LetsOnlyTheApplyOfAReplacementPass(t *testing.T) {
	holder := recorded()
	replace := func(l *Ledger) {
		l.Opened(Copy{Thing: api})
		l.Plan(holder, Entry{Thing: api, Intent: Keeps})
		l.PlanReplacement(holder)
	}
	keep := func(l *Ledger) {
		l.Opened(Copy{Thing: api})
		l.Plan(holder, Entry{Thing: api, Intent: Keeps})
	}
	taint := func(l *Ledger) {
		l.Opened(Copy{Thing: api})
		l.PlanCreate(NewHolder(), "any", Entry{Thing: api, Intent: Takes})
	}
	rename := func(intent Intent) func(*Ledger) {
		return func(l *Ledger) { taint(l); l.Plan(holder, Entry{Thing: api, Intent: intent}) }
	}
	for name, c := range map[string]struct {
		// Each step has a process of its own.
		steps []func(*Ledger)
		want  bool
	}{
		"no plan":            {nil, false},
		"a replacement":      {[]func(*Ledger){replace}, true},
		"a tainted resource": {[]func(*Ledger){taint}, true},
		"that, with an unknown name": {[]func(*Ledger){func(l *Ledger) {
			l.Opened(Copy{Thing: api, ResourceType: "any"})
			l.PlanCreate(NewHolder(), "any")
		}}, true},
		"an unknown address":       {[]func(*Ledger){func(l *Ledger) { l.Notes.Cluster = ""; replace(l) }}, true},
		"another cluster":          {[]func(*Ledger){func(l *Ledger) { l.Notes.Cluster = "other"; replace(l) }}, false},
		"another workspace":        {[]func(*Ledger){func(l *Ledger) { l.Notes.State = "other"; replace(l) }}, false},
		"a later plan without one": {[]func(*Ledger){replace, keep}, false},
		"one that was applied":     {[]func(*Ledger){replace, func(l *Ledger) { l.Claim(holder, api) }}, false},
		"a rename that leaves it":  {[]func(*Ledger){rename(Leaves)}, false},
		"a rename":                 {[]func(*Ledger){rename(GivesUp)}, false},
	} {
		notes := Notes{Dir: t.TempDir(), Cluster: "ours"}
		for _, step := range c.steps {
			step(&Ledger{OnePlan: true, Notes: notes})
		}
		apply := Ledger{OnePlan: true, Notes: notes}
		if got := apply.AdmitCreateOver(api, errExists) == nil; got != c.want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}
