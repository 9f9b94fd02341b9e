package deploy

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"testing"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/rollout"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/stored"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/record"
)

// A scene is one apply. Without was it is a create, and without asked the inputs are as they were.
type scene struct {
	was, asked *sample
	// live is under the asked key, and old under the state's where that is another.
	live, old *sample
	settings  Settings
	blind     bool
	restart   bool
	progress  Progress
	// prior and found adjust what the other fields give.
	prior func(*Prior)
	found func(*Live)
}

func found(s *sample) Found {
	if s == nil {
		return Found{}
	}
	return Found{Job: s.job()}
}

// decide hands over each part of what is live only when it is asked for, and lists those that were.
func (s scene) decide() (Decision, stored.Counts, []Action) {
	in, all := inputsWith(s.settings, nil), Live{Target: found(s.live), Rollout: &s.progress}
	in.Edited = InputDiff{Text: s.asked != nil, Triggers: s.restart}
	asked := cmp.Or(s.asked, s.was)
	if s.was != nil {
		prior := s.was.applied(s.settings)
		prior.Sight = sightOf(s.blind)
		if s.prior != nil {
			s.prior(&prior)
		}
		in.Prior, all.Held = &prior, &all.Target
		if asked.id != s.was.id {
			all.Held, all.Predecessors = new(found(s.old)), []Predecessor{prior.asPredecessor(found(s.old))}
		}
	}
	all.Change = asked.change(s.settings.Preserve)
	if s.found != nil {
		s.found(&all)
	}

	// A create is taken to have tried its register without a read.
	live := Live{NameIsTaken: true}
	var asks []Action
	supply := reads{}
	for action, fillIn := range map[Action]func(){
		readHeld: func() { live.Held = all.Held },
		parse: func() {
			live.Change, live.Predecessors, live.OldJobRuns, live.SeemsEqual = all.Change, all.Predecessors, all.OldJobRuns, all.SeemsEqual
		},
		readTarget: func() { live.Target, live.TargetIsRead = all.Target, true },
		compare: func() {
			live.Compared, live.TargetNeverRan = true, all.TargetNeverRan
			if all.Change.Digest(nil) != s.live.change(s.settings.Preserve).Digest(nil) ||
				!maps.Equal(all.Change.Counts(all.Target.Job), all.Target.Job.Counts()) {
				live.Differences = []string{"something"}
			}
		},
		readRollout: func() { live.Rollout = all.Rollout },
	} {
		supply[action] = func(context.Context) error {
			fillIn()
			asks = append(asks, action)
			return nil
		}
	}
	decision, _ := in.decideReading(context.Background(), &live, supply) // No read fails.
	all.Change.Carried = decision.Carried
	return decision, all.Change.Counts(all.Target.Job), asks
}

func TestDecide(t *testing.T) {
	const (
		lowered   = "A count was lowered"
		lowers    = "refuse: Refusing to lower a live count"
		outside   = "refuse: The job was changed outside Terraform"
		unknown   = "refuse: The job's outcome is not known"
		unplanned = "refuse: The job would have to be replaced"
		exists    = "refuse: The job exists already"
		adopts    = "keep: An existing job was adopted"
		takesOver = "register at 1: A job that had never been healthy was taken over"
		inDoubt   = "refuse: The cluster may be a new one"
	)
	plain, edit, renamed := &sample{}, &sample{rev: "2"}, &sample{id: "new"}
	batch, ended := &sample{kind: "batch"}, &sample{kind: "batch", status: stored.StatusDead}
	preserve, wait := Settings{Preserve: stored.Preserve{Counts: true}}, Settings{Wait: true}
	once := Settings{RunOnce: true, Wait: true}
	drifted := func(p *Prior) { p.Drifted = true }
	unfinished := func(p *Prior) { p.Drifted, p.Record.Run.Outcome = true, record.Open }
	failed := func(p *Prior) { unfinished(p); p.Record.Run.Outcome = record.Failed }
	saw := func(s sample) func(*Prior) { return func(p *Prior) { p.Record.See(s.job(), p.Preserve) } }
	reverted := sample{version: 2}
	sawRevert := func(p *Prior) { failed(p); saw(reverted)(p) }
	neverRan := func(l *Live) { l.TargetNeverRan = true }
	byDefault := Settings{RunOnce: true, OnceByDefault: true}
	onUnknownCluster := func(p *Prior) {
		p.Drifted, p.Record.Run.Site = true, record.UnknownCluster
		p.Record.See(nil, p.Preserve)
	}
	seemsEqual := func(l *Live) { l.SeemsEqual = true }
	stoppedAt := func(s sample) func(*Live) {
		return func(l *Live) {
			l.Target.Stopped = s.job()
			l.Predecessors = []Predecessor{{Key: s.job().Key(), Found: found(&s), Released: true, Blind: true}}
		}
	}

	for name, c := range map[string]struct {
		scene
		want string
	}{
		"nothing has changed":        {scene{was: plain, live: plain}, "leave"},
		"an edit":                    {scene{was: plain, asked: edit, live: plain}, "register at 1"},
		"the same job in other text": {scene{was: plain, asked: plain, live: plain}, "keep"},
		"drift that the plan saw": {scene{was: plain, live: &sample{rev: "x", version: 1}, prior: func(p *Prior) {
			saw(sample{rev: "x", version: 1})(p)
			drifted(p)
		}}, "register at 1"},

		"blind, missing":           {scene{was: plain, blind: true}, "register at 1: A missing job was registered"},
		"blind, missing, run_once": {scene{was: batch, blind: true, settings: once}, "leave: The job was not run again"},
		"blind, unchanged":         {scene{was: plain, blind: true, live: plain}, "leave"},
		"blind, edited outside":    {scene{was: plain, blind: true, live: &sample{rev: "x", version: 1}}, "leave"},
		"blind, stopped outside":   {scene{was: plain, blind: true, live: &sample{stopped: true, version: 1}}, "leave"},

		"an update, edited since":  {scene{was: plain, asked: edit, live: &sample{rev: "x", version: 1}}, outside},
		"an update, stopped since": {scene{was: plain, asked: edit, live: &sample{stopped: true, version: 1}}, outside},
		"an update, purged since":  {scene{was: plain, asked: edit}, outside},
		"an update, scaled since": {
			scene{was: plain, asked: edit, live: &sample{count: 7, version: 1}, settings: preserve}, "register at 7",
		},

		"a rename": {
			scene{was: &sample{count: 6}, asked: renamed, old: &sample{count: 6}, settings: preserve}, "register at 6",
		},
		"a rename, old job edited": {scene{was: plain, asked: renamed, old: &sample{rev: "x", version: 1}}, outside},
		"a rename on another cluster": {
			scene{was: plain, asked: renamed, old: &sample{cluster: 1}, blind: true}, "refuse: The job is not the one that Terraform saw",
		},
		"a rename, old job claimed by another": {scene{was: plain, asked: renamed, old: &sample{rev: "x", count: 6, version: 1},
			settings: preserve, found: func(l *Live) { l.Predecessors[0].Spared = true }}, "register at 1"},
		"a rename onto another job":  {scene{was: plain, asked: renamed, old: plain, live: &sample{id: "new", rev: "x"}}, exists},
		"a rename onto an equal job": {scene{was: plain, asked: renamed, old: plain, live: renamed}, adopts},
		"a rename onto a stopped job": {scene{was: &sample{count: 9}, asked: renamed, old: &sample{count: 9}, settings: preserve,
			live: &sample{id: "new", count: 3, stopped: true}}, "register at 9"},
		"the fix of a failed rename": {scene{was: plain, live: plain, settings: preserve, prior: drifted,
			found: func(l *Live) {
				l.Predecessors = []Predecessor{{Key: renamed.job().Key(), Found: found(&sample{id: "new", count: 4})}}
			}}, "register at 4"},

		"a create":                           {scene{asked: plain}, "register at 1"},
		"a create over another job":          {scene{asked: edit, live: plain}, exists},
		"a create over another type":         {scene{asked: batch, live: plain}, exists},
		"a create over another count":        {scene{asked: plain, live: &sample{count: 10}}, exists},
		"a create over an equal job":         {scene{asked: plain, live: plain}, adopts},
		"equal but for a preserved count":    {scene{asked: plain, live: &sample{count: 10}, settings: preserve}, adopts},
		"a create over a job that never ran": {scene{asked: edit, live: plain, found: neverRan}, takesOver},
		"that job, unchanged": {
			scene{asked: plain, live: plain, settings: wait, found: neverRan, progress: Progress{State: rollout.Failed}},
			takesOver + ", forced",
		},
		"a create over a stopped job": {scene{asked: edit, live: &sample{stopped: true}}, "register at 1"},
		"a create over its predecessor": {scene{asked: edit, live: plain, found: func(l *Live) {
			l.Predecessors = []Predecessor{{Key: plain.job().Key(), Found: found(plain), Released: true}}
		}}, "register at 1"},
		"a stopped job of another type": {
			scene{asked: batch, live: &sample{stopped: true, count: 5}, settings: preserve}, "replace at 5",
		},
		"a type that the plan did not know": {scene{was: plain, asked: batch, live: plain}, unplanned},
		"a new ID that the plan did not know, under on_job_rename": {
			scene{was: plain, asked: renamed, old: plain, settings: Settings{ReplaceOnRename: true, StopOld: true}}, unplanned,
		},
		"a rename onto a stopped job of another type": {
			scene{was: plain, asked: renamed, old: plain, live: &sample{id: "new", kind: "batch", stopped: true}},
			"refuse: A job of another type has the new ID",
		},
		"that type on another cluster": {
			scene{was: plain, asked: batch, live: &sample{cluster: 1}, blind: true}, unplanned,
		},
		"counts from before a purge": {scene{was: plain, asked: batch, settings: preserve,
			prior: func(p *Prior) { p.Record.See(nil, p.Preserve); p.Record.Carried = stored.Counts{"g": 9} }}, "register at 9"},

		"risen since the plan":        {scene{was: plain, asked: edit, live: &sample{count: 4, version: 1}}, lowers},
		"risen since a rename's plan": {scene{was: plain, asked: renamed, old: &sample{count: 4, version: 1}}, lowers},
		"scaled, blind": {
			scene{was: &sample{count: 7, most: 9}, asked: &sample{most: 9}, live: &sample{count: 7, most: 9}, blind: true}, lowers,
		},
		"scaled, stopped by this apply": {
			scene{asked: plain, live: &sample{count: 7, most: 9, stopped: true}, found: stoppedAt(sample{count: 7, most: 9})},
			lowers + ", and restart",
		},
		"scaled, and named by the plan": {
			scene{was: &sample{count: 7, most: 9}, asked: &sample{most: 9}, live: &sample{count: 7, most: 9}}, "register at 1",
		},
		"an edited count":  {scene{was: &sample{count: 7}, asked: plain, live: &sample{count: 7}}, "register at 1"},
		"that in a rename": {scene{was: &sample{count: 7}, asked: renamed, old: &sample{count: 7}}, "register at 1"},
		"not scaled, blind": {
			scene{was: &sample{count: 7}, asked: plain, live: &sample{count: 7}, blind: true}, "register at 1: " + lowered,
		},
		"new bounds, blind": {scene{
			was: &sample{count: 15, most: 20}, asked: &sample{most: 5}, live: &sample{count: 15, most: 20}, blind: true, settings: preserve,
		},
			"register at 5: " + lowered},

		"a failed rollout": {
			scene{was: plain, live: plain, settings: wait, prior: unfinished, progress: Progress{State: rollout.Failed}},
			"register at 1, forced",
		},
		"a failed rollout of a detached rename": {scene{
			was: plain, live: plain, prior: unfinished, progress: Progress{State: rollout.Failed}, found: func(l *Live) { l.OldJobRuns = true },
		}, "register at 1, forced"},
		"a stuck rollout": {scene{was: plain, live: plain, settings: wait, prior: unfinished}, "register at 1, forced"},
		"a rollback, while the revert rolls out": {
			scene{was: edit, asked: &reverted, live: &reverted, settings: wait, prior: sawRevert, found: seemsEqual}, "keep",
		},
		"a rollback, after the revert has failed too": {scene{
			was: edit, asked: &reverted, live: &reverted, settings: wait, prior: sawRevert, found: seemsEqual,
			progress: Progress{State: rollout.Failed},
		}, "keep"},
		"a rollback that only seems to be one": {
			scene{was: edit, asked: &sample{rev: "3"}, live: &reverted, settings: wait, prior: sawRevert, found: seemsEqual},
			"register at 1",
		},
		"canaries that still wait": {
			scene{was: plain, live: plain, settings: wait, prior: unfinished, progress: Progress{AwaitsPromotion: true}}, "keep",
		},
		"leave becomes promote": {scene{was: plain, live: plain,
			settings: Settings{Wait: true, Goal: rollout.Goal{Canaries: rollout.CanariesPromote}},
			prior:    func(p *Prior) { p.Goal.Canaries = rollout.CanariesLeave }}, "keep"},
		"rerun_if_dead": {
			scene{was: batch, live: ended, settings: Settings{RerunIfDead: true}, prior: func(p *Prior) { p.Finished = true }},
			"register at 1, forced",
		},

		"a restart":              {scene{was: plain, live: plain, restart: true}, "register at 1, forced"},
		"a restart, blind":       {scene{was: plain, live: plain, restart: true, blind: true}, "register at 1, forced"},
		"a restart with an edit": {scene{was: plain, asked: edit, live: plain, restart: true}, "register at 1, forced"},
		"a restart of a scaled job": {
			scene{was: plain, live: &sample{count: 4, version: 1}, restart: true, settings: preserve}, "register at 4, forced",
		},
		"a restart that would lower": {scene{was: plain, live: &sample{count: 4, version: 1}, restart: true}, lowers},
		"a restart of run_once, collected": {
			scene{was: batch, restart: true, settings: once, prior: func(p *Prior) { p.Record.See(nil, p.Preserve) }},
			"register at 1, forced",
		},
		"a restart that was reverted": {
			scene{was: plain, live: plain, prior: func(p *Prior) { p.Drifted, p.Record.RestartUndone = true, true }},
			"register at 1, forced",
		},

		"run_once, stopped after its end": {
			scene{was: batch, asked: batch, live: &sample{kind: "batch", stopped: true, version: 1}, settings: once}, "leave",
		},
		"run_once, collected":               {scene{was: batch, asked: batch, settings: once}, "leave"},
		"run_once, collected, count edited": {scene{was: batch, asked: &sample{kind: "batch", count: 2}, settings: once}, "register at 2"},
		"on an unknown cluster":             {scene{was: batch, settings: byDefault, prior: onUnknownCluster}, inDoubt},
		"on an unknown cluster, blind":      {scene{was: batch, settings: byDefault, prior: onUnknownCluster, blind: true}, inDoubt},
		"on an unknown cluster, edited": {
			scene{was: batch, asked: &sample{kind: "batch", rev: "2"}, settings: byDefault, prior: onUnknownCluster}, "register at 1",
		},
		"on an unknown cluster, with run_once": {scene{was: batch, settings: Settings{RunOnce: true}, prior: onUnknownCluster}, "leave"},
		"run_once, still running":              {scene{was: batch, live: batch, settings: once, prior: unfinished}, "keep"},
		"run_once, still running, blind":       {scene{was: batch, live: batch, settings: once, prior: unfinished, blind: true}, "keep"},
		"run_once, collected unwatched":        {scene{was: batch, settings: once, prior: unfinished}, unknown},
		"run_once, allocations collected":      {scene{was: batch, live: ended, settings: once, prior: unfinished}, unknown},
		"run_once, taken as done":              {scene{was: batch, settings: Settings{RunOnce: true}, prior: unfinished}, "leave"},
		"run_once, failed and collected":       {scene{was: batch, settings: once, prior: failed}, "register at 1"},
	} {
		decision, counts, _ := c.decide()
		got := string(decision.Action)
		if decision.Action == Register || decision.Action == Replace {
			got += fmt.Sprint(" at ", counts["g"])
		}
		if said := summaries(append(decision.Warnings, decision.Refusal)...); said != "" {
			got += ": " + said
		}
		if decision.Force {
			got += ", forced"
		}
		if decision.Restart {
			got += ", and restart"
		}
		if got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestDecide_AsksForNoMoreThanItNeeds(t *testing.T) {
	plain := &sample{}
	for want, s := range map[int]scene{
		0: {was: plain, live: plain},
		1: {was: plain, live: plain, blind: true},
		3: {was: plain, asked: &sample{rev: "2"}, live: plain, settings: Settings{Wait: true}},
		4: {was: plain, asked: plain, live: plain, settings: Settings{Wait: true}},
	} {
		if _, _, reads := s.decide(); len(reads) != want {
			t.Errorf("got %q, want %d reads", reads, want)
		}
	}
}

func TestAdopts_IsOnlyACreateOverARunningJob(t *testing.T) {
	plain := &sample{}
	for name, c := range map[string]struct {
		prior  *Prior
		target *sample
		want   bool
	}{
		"an adoption":   {nil, plain, true},
		"a new job":     {nil, nil, false},
		"a stopped job": {nil, &sample{stopped: true}, false},
		"a rename":      {new(sample{id: "old"}.applied(Settings{})), plain, false},
	} {
		if got := (Inputs{Prior: c.prior}).adopts(Live{Change: plain.change(stored.Preserve{}), Target: found(c.target)}); got != c.want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}

func TestMayRegisterUnread(t *testing.T) {
	plain := sample{}
	for name, c := range map[string]struct {
		job          sample
		in           Inputs
		predecessors []Predecessor
		want         bool
	}{
		"a new service":       {want: true},
		"an update":           {in: inputsWith(Settings{}, new(plain.applied(Settings{})))},
		"a replacement":       {predecessors: []Predecessor{{Key: plain.job().Key()}}},
		"one that is awaited": {in: inputsWith(Settings{Wait: true}, nil)},
		"a batch job":         {job: sample{kind: "batch"}},
	} {
		if got := c.in.mayRegisterUnread(Live{Change: c.job.change(stored.Preserve{}), Predecessors: c.predecessors}); got != c.want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}
