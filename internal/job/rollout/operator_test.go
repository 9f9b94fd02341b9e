package rollout

import (
	"errors"
	"strings"
	"testing"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/stored"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
)

func TestAdmit(t *testing.T) {
	for name, c := range map[string]struct {
		live *stored.Job
		// want is for dispatchable, periodic, runsItself and deployed: "y", or the first letter of why not.
		want string
	}{
		"missing":       {nil, "mmmm"},
		"service":       {&stored.Job{Type: "service"}, "kkyy"},
		"system":        {&stored.Job{Type: "system"}, "kkyy"},
		"stopped":       {&stored.Job{Type: "service", Stop: true}, "kkss"},
		"batch":         {&stored.Job{Type: "batch"}, "kkyk"},
		"periodic":      {&stored.Job{Type: "batch", Periodic: &stored.Periodic{}}, "kykk"},
		"parameterized": {&stored.Job{Type: "batch", ParameterizedJob: &struct{}{}}, "ykkk"},
		"both":          {&stored.Job{Type: "batch", ParameterizedJob: &struct{}{}, Periodic: &stored.Periodic{}}, "ykkk"},
		"dispatched":    {&stored.Job{Type: "batch", ParameterizedJob: &struct{}{}, Dispatched: true}, "kkyk"},
		"dispatched, timed": {
			&stored.Job{Type: "batch", ParameterizedJob: &struct{}{}, Periodic: &stored.Periodic{}, Dispatched: true}, "kykk",
		},
	} {
		var got strings.Builder
		for _, wanted := range []need{dispatchable, periodic, runsItself, deployed} {
			letter := "y"
			if refusal, refused := errors.AsType[*notice.Notice](admit(stored.Key{}, c.live, wanted, nil)); refused {
				letter = map[string]string{
					"No such job": "m", "The job is of the wrong kind": "k", "The job is stopped": "s",
				}[refusal.Summary]
			}
			got.WriteString(letter)
		}
		if got.String() != c.want {
			t.Errorf("%s: got %s, want %s", name, &got, c.want)
		}
	}
}

func TestWatch_HidesTheInput(t *testing.T) {
	input := DispatchInput{Meta: map[string]string{"image": "plain", "pin": "42"}, Payload: "first  line\nsecond line\n"}
	got := Operator{}.watch(&stored.Job{}, input.secrets()...).Scrub(`no /bin/plain, no "42", at first line or second line`)
	if want := "no /bin/(hidden), no (hidden), at (hidden) or (hidden)"; got != want {
		t.Errorf("got %q", got)
	}
}
