package deploy

import (
	"errors"
	"testing"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/stored"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/ledger"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/phase"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/record"
)

func TestAdmitRerun(t *testing.T) {
	batch := sample{kind: "batch"}
	lost, unseen := outcomeUnknown(batch.job().Key()).Summary, outcomeUnseen(batch.job().Key()).Summary
	open := func(r *record.OfJob) { r.Run.Outcome = record.Open }
	collected := func(r *record.OfJob) { r.Run.Outcome, r.Seen.Missing = record.Open, true }
	for name, c := range map[string]struct {
		record func(*record.OfJob)
		// asked is the job as Nomad has parsed it for this plan. It is nil in a blind one.
		asked      *sample
		mayRunMore bool
		want       string
	}{
		"still running":            {record: open, asked: &batch},
		"collected unseen":         {record: collected, asked: &batch, want: lost},
		"stopped unseen":           {record: func(r *record.OfJob) { open(r); r.Seen.Stop = true }, asked: &batch, want: lost},
		"collected after success":  {record: func(r *record.OfJob) { r.Seen.Missing = true }, asked: &batch},
		"collected after failure":  {record: func(r *record.OfJob) { collected(r); r.Run.Outcome = record.Failed }, asked: &batch},
		"on another cluster":       {record: func(r *record.OfJob) { collected(r); r.Run.Site = record.OtherCluster }, asked: &batch},
		"its twin names a region":  {record: func(r *record.OfJob) { collected(r); r.Source.OwnRegion = true }, asked: &batch},
		"edited":                   {record: collected, asked: &sample{kind: "batch", rev: "2"}},
		"with another count":       {record: collected, asked: &sample{kind: "batch", count: 2}},
		"without run_once":         {record: collected, asked: &batch, mayRunMore: true},
		"blind, not seen to end":   {record: open, want: unseen},
		"blind, seen to have done": {record: func(*record.OfJob) {}},
	} {
		held := batch.applied(Settings{})
		c.record(&held.Record)
		next := record.Replacement{
			RunOnce: !c.mayRunMore, Blind: c.asked == nil, Candidates: []record.HeldJob{{Key: held.Key, Record: held.Record}},
		}
		plan := Plan{Key: stored.Key{ID: "api", Namespace: "default"}}
		if c.asked != nil {
			change := c.asked.change(stored.Preserve{})
			plan.Preview = &Preview{digest: change.Digest(nil), Sizes: sizesOf(*change, nil)}
		}
		refusal, _ := errors.AsType[*notice.Notice](admitRerun(plan, next))
		if got := summaries(refusal); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestRefreshedJobs_ForgetAnEarlierPlanOfTheProcess(t *testing.T) {
	holder, held := ledger.NewHolder(), record.HeldJob{Key: sample{}.job().Key()}
	for name, betweenPlans := range map[string]func(*Deployer) ledger.Holder{
		"another plan": func(*Deployer) ledger.Holder { return holder },
		"an apply":     func(d *Deployer) ledger.Holder { d.EndPlan(); return ledger.NewHolder() },
	} {
		var d Deployer
		d.refreshed.note(holder, held, phase.Unreachable)
		d.refreshed.note(betweenPlans(&d), held, phase.Sighted)
		if found, blind := d.refreshed.candidates(held.Key); len(found) != 1 || blind {
			t.Errorf("after %s: got %d candidates, and blind is %t", name, len(found), blind)
		}
	}
}
