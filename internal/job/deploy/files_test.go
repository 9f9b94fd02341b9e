package deploy

import (
	"errors"
	"testing"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/spec"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/phase"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/record"
)

func TestCheckFilesOfSecondPlan(t *testing.T) {
	type digests = map[string]string
	one, two, three := digests{"a": "1"}, digests{"a": "2"}, digests{"a": "3"}
	editText := func(in *Inputs) { in.Edited.Text = true }
	blind := func(in *Inputs) { in.Prior.Sight = phase.Unreachable }
	for name, c := range map[string]struct {
		// The last apply has read one, the refresh has read seen, and this plan reads now.
		seen, now digests
		adjust    func(*Inputs)
		refused   bool
	}{
		"as the refresh saw them":          {seen: two, now: two},
		"a second edit":                    {seen: two, now: three, refused: true},
		"an edit that is undone":           {seen: two, now: one, refused: true},
		"one more file":                    {seen: two, now: digests{"a": "2", "b": "1"}, refused: true},
		"an edit, planned without refresh": {seen: one, now: two},
		"an edit beside drift":             {seen: one, now: two, adjust: func(in *Inputs) { in.Prior.Drifted = true }, refused: true},
		"blind, and the folder is gone":    {seen: one, now: digests{}, adjust: blind, refused: true},
		"beside an edit of the jobspec":    {seen: one, now: two, adjust: editText, refused: true},
		"a jobspec that reads other files": {seen: one, now: digests{"b": "1"}, adjust: editText},
		"another base_dir":                 {seen: two, now: three, adjust: func(in *Inputs) { in.Jobspec.BaseDir = "jobs" }},
		"write-only variables":             {seen: two, now: three, adjust: func(in *Inputs) { in.Spec.Secret = true }},
		"a first plan":                     {seen: two, now: three, adjust: func(in *Inputs) { in.Phase = phase.Plan }},
		"no refresh has read any":          {now: three},
	} {
		in := Inputs{
			Phase: phase.Apply, Spec: &spec.Spec{Files: c.now},
			Prior: &Prior{State: State{Files: one}, Record: record.OfJob{FilesSeen: c.seen}},
		}
		if c.adjust != nil {
			c.adjust(&in)
		}
		if _, refused := errors.AsType[*notice.Notice](in.checkFilesOfSecondPlan()); refused != c.refused {
			t.Errorf("%s: refused is %t", name, refused)
		}
	}
}
