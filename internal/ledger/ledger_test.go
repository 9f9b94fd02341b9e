package ledger

import (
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
	intents []Entry
}

func (r resource) steps(l *Ledger, refresh bool, found *[]Clash) []func() {
	var steps []func()
	if r.holds.Name != "" {
		steps = append(steps, func() {
			l.Opened(Copy{Thing: r.holds, ResourceType: "any", Outlives: len(r.intents) > 0 && r.intents[0].Outlives})
		})
	}
	if r.holds.Name != "" && refresh {
		steps = append(steps, func() { r.holder = l.Refreshed(r.holder, r.holds) })
	}
	return append(steps, func() {
		var conflict *Conflict
		if r.tainted || r.holder.ID == "" {
			conflict = l.PlanCreate(NewHolder(), "any", r.intents...)
		} else {
			conflict = l.Plan(r.holder, r.intents...)
		}
		if conflict != nil {
			*found = append(*found, conflict.Kind)
		}
	})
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

func conflictsInOrder(resources []resource, refresh bool, order []int) (found []Clash) {
	l := &Ledger{OnePlan: true}
	var steps [][]func()
	for _, r := range resources {
		steps = append(steps, r.steps(l, refresh, &found))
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
	return resource{holder: NewHolder(), holds: thing, intents: []Entry{{Thing: thing, Intent: intent, Outlives: intent == Leaves}}}
}

func borrowed(thing Thing) resource {
	r := held(thing, Keeps)
	r.intents[0].Outlives = true
	return r
}

func created(thing Thing) resource { return resource{intents: []Entry{{Thing: thing, Intent: Takes}}} }

func tainted(holds, takes Thing) resource {
	return resource{holder: NewHolder(), holds: holds, tainted: true, intents: created(takes).intents}
}

func moved(from, to Thing) resource {
	r := held(from, GivesUp)
	r.intents = append(r.intents, created(to).intents...)
	return r
}

func (r resource) by(holder Holder) resource {
	r.holder = holder
	return r
}

func TestPlan_GivesTheSameVerdictInEveryOrder(t *testing.T) {
	adopter := NewHolder().Adopter()
	laterImporter := Holder{ID: "importer", Since: adopter.Since + 1}
	for name, c := range map[string]struct {
		resources []resource
		want      Clash
	}{
		"strangers":                           {[]resource{held(api, GivesUp), created(web)}, 0},
		"a rename":                            {[]resource{held(api, GivesUp), created(api)}, Renamed},
		"a shifted list":                      {[]resource{moved(api, web), held(web, GivesUp)}, Shifted},
		"an insertion":                        {[]resource{moved(api, Thing{Name: "first"}), moved(web, api), created(web)}, Shifted},
		"a swap":                              {[]resource{moved(api, web), moved(web, api)}, Shifted},
		"a destroy that leaves it":            {[]resource{held(api, Leaves), created(api)}, 0},
		"two creates":                         {[]resource{created(api), created(api)}, TakenTwice},
		"a create of what is kept":            {[]resource{held(api, Keeps), created(api)}, TakenTwice},
		"two holders":                         {[]resource{held(api, Keeps), held(api, Keeps)}, HeldTwice},
		"one of two removed":                  {[]resource{held(api, Keeps), held(api, GivesUp)}, HeldTwice},
		"both of two removed":                 {[]resource{held(api, GivesUp), held(api, GivesUp)}, 0},
		"an import and a removal":             {[]resource{held(api, Keeps).by(laterImporter), held(api, GivesUp).by(adopter)}, HeldTwice},
		"an imported copy is removed":         {[]resource{held(api, Keeps).by(adopter), held(api, GivesUp).by(laterImporter)}, HeldTwice},
		"a deposed copy":                      {[]resource{held(api, Keeps).by(adopter), held(api, GivesUp)}, 0},
		"a tainted resource":                  {[]resource{tainted(api, api)}, 0},
		"tainted, with a deposed copy":        {[]resource{tainted(api, api), held(api, GivesUp)}, 0},
		"a tainted second holder":             {[]resource{tainted(api, api), held(api, Keeps)}, TakenTwice},
		"a tainted copy with a new name":      {[]resource{tainted(api, web), held(api, Keeps)}, HeldTwice},
		"a tainted copy without a name":       {[]resource{{holds: api, tainted: true}, held(api, Keeps)}, HeldTwice},
		"a copy that leaves it, and a create": {[]resource{held(api, Leaves), held(api, Keeps), created(web)}, 0},
		"a deposed copy, and a create":        {[]resource{held(api, Keeps).by(adopter), held(api, GivesUp), created(web)}, 0},
		"a tainted copy of what is borrowed":  {[]resource{tainted(api, web), borrowed(api)}, HeldTwice},
		"two regions":                         {[]resource{held(west, GivesUp), created(east)}, 0},
		"the agent's and a named one":         {[]resource{held(west, Keeps), created(agents)}, 0},
		"the agent's region twice":            {[]resource{held(east, Keeps), created(agents)}, TakenTwice},
		"one more volume without node":        {[]resource{held(west, Keeps), created(noNode), created(noNode)}, 0},
		"a volume without node renamed":       {[]resource{held(west, GivesUp), held(east, Keeps), created(noNode)}, Renamed},
		"one of two volumes tainted":          {[]resource{held(west, Keeps), tainted(east, noNode)}, 0},
		"a tainted copy without node":         {[]resource{held(west, Keeps), tainted(west, noNode)}, HeldTwice},
	} {
		for _, refresh := range []bool{true, false} {
			var lengths []int
			for _, r := range c.resources {
				lengths = append(lengths, len(r.steps(nil, refresh, nil)))
			}
			for _, order := range everyOrder(lengths) {
				found := conflictsInOrder(c.resources, refresh, order)
				if want := []Clash{c.want}; c.want == 0 && found != nil || c.want != 0 && !slices.Equal(slices.Compact(found), want) {
					t.Errorf("%s, refresh = %t, in the order %v: got %v, want %v", name, refresh, order, found, c.want)
					break
				}
			}
		}
	}
}

func TestPlan_RefreshTellsTheDeposedCopyOfAThingThatWasMadeAnew(t *testing.T) {
	resources := []resource{held(api, Keeps).by(NewHolder().Creator()), held(api, GivesUp), created(web)}
	for _, order := range everyOrder([]int{3, 3, 1}) {
		if found := conflictsInOrder(resources, true, order); found != nil {
			t.Fatalf("in the order %v: got %v", order, found)
		}
	}
}

func TestRefreshed_MarksADeposedCopyOrItsSuccessor(t *testing.T) {
	deposed, successor := NewHolder(), NewHolder().Adopter()
	var deposedFirst, successorFirst, alone Ledger
	if first, later := deposedFirst.Refreshed(deposed, api), deposedFirst.Refreshed(successor, api); first.Superseded || !later.Guarding {
		t.Errorf("with the deposed copy first, got %+v and %+v", first, later)
	}
	first, later := successorFirst.Refreshed(successor, api), successorFirst.Refreshed(deposed, api)
	if first.Guarding || !later.Superseded {
		t.Errorf("with the successor first, got %+v and %+v", first, later)
	}
	if got := alone.Refreshed(successor, api); got.Guarding || !got.Created {
		t.Errorf("alone, got %+v", got)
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

func TestInherits_OnlyFromAReplacement(t *testing.T) {
	var l Ledger
	l.Left(NewHolder(), api)
	if l.Inherits(api) {
		t.Error("a create inherits from a resource that was only removed")
	}
	l.Left(Holder{ID: "old", Replaced: true}, api)
	if !l.Inherits(api) || l.Inherits(api) {
		t.Error("the create of a replacement must inherit, and only once")
	}
}
