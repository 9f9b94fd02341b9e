package operate

import (
	"errors"
	"strings"
	"testing"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
)

func TestAdmit(t *testing.T) {
	for name, c := range map[string]struct {
		live *job.Job
		// want is for dispatchable, periodic, runsItself and deployed: "y", or the first letter of why not.
		want string
	}{
		"missing":           {nil, "mmmm"},
		"service":           {&job.Job{Type: "service"}, "kkyy"},
		"system":            {&job.Job{Type: "system"}, "kkyy"},
		"stopped":           {&job.Job{Type: "service", Stop: true}, "kkss"},
		"batch":             {&job.Job{Type: "batch"}, "kkyk"},
		"periodic":          {&job.Job{Type: "batch", Periodic: &job.Periodic{}}, "kykk"},
		"parameterized":     {&job.Job{Type: "batch", ParameterizedJob: &struct{}{}}, "ykkk"},
		"both":              {&job.Job{Type: "batch", ParameterizedJob: &struct{}{}, Periodic: &job.Periodic{}}, "ykkk"},
		"dispatched":        {&job.Job{Type: "batch", ParameterizedJob: &struct{}{}, Dispatched: true}, "kkyk"},
		"dispatched, timed": {&job.Job{Type: "batch", ParameterizedJob: &struct{}{}, Periodic: &job.Periodic{}, Dispatched: true}, "kykk"},
	} {
		var got strings.Builder
		for _, wanted := range []need{dispatchable, periodic, runsItself, deployed} {
			letter := "y"
			if refusal, refused := errors.AsType[*notice.Notice](admit(job.Key{}, c.live, wanted, nil)); refused {
				letter = map[string]string{"No such job": "m", "The job is of the wrong kind": "k", "The job is stopped": "s"}[refusal.Summary]
			}
			got.WriteString(letter)
		}
		if got.String() != c.want {
			t.Errorf("%s: got %s, want %s", name, &got, c.want)
		}
	}
}

func TestWatch_HidesTheInput(t *testing.T) {
	input := Input{Meta: map[string]string{"image": "plain", "pin": "42"}, Payload: "first  line\nsecond line\n"}
	got := Operator{}.watch(&job.Job{}, input.secrets()...).Scrub(`no /bin/plain, no "42", at first line or second line`)
	if want := "no /bin/(hidden), no (hidden), at (hidden) or (hidden)"; got != want {
		t.Errorf("got %q", got)
	}
}
