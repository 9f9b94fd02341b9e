package session

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
)

var (
	errStated = notice.New("Stated", "In its own words.")
	errDenied = &cluster.DeniedError{Message: "Permission denied"}
	errOutage = &cluster.UnreachableError{Cause: "nomad.invalid does not resolve"}
)

func summaries(diagnostics diag.Diagnostics) (all []string) {
	for _, d := range diagnostics {
		all = append(all, fmt.Sprintf("%s: %s", d.Severity(), d.Summary()))
	}
	return all
}

func TestExplain_ReportsEveryJoinedError(t *testing.T) {
	const stated, denied, outage = "Error: Stated", "Error: Permission denied by Nomad", "Error: Nomad is not reachable"
	for name, c := range map[string]struct {
		err        error
		want       []string
		lastDetail string
	}{
		"none":         {nil, nil, ""},
		"wrapped":      {fmt.Errorf("the stop failed: %w", errDenied), []string{denied}, "The stop failed: Nomad answered 403"},
		"joined":       {errors.Join(errDenied, errStated), []string{denied, stated}, "In its own words."},
		"joined twice": {errors.Join(errors.Join(errStated, errOutage), errDenied), []string{stated, outage, denied}, "403"},
		"joined, then wrapped": {
			fmt.Errorf("the stop failed: %w", errors.Join(errStated, errDenied)), []string{stated, denied}, "The stop failed: Nomad",
		},
		"one sentence": {fmt.Errorf("%w: %w", errors.New("no check"), errDenied), []string{denied}, "No check: Nomad"},
	} {
		got := Explain(c.err)
		if !slices.Equal(summaries(got), c.want) || len(got) > 0 && !strings.Contains(got[len(got)-1].Detail(), c.lastDetail) {
			t.Errorf("%s: got %v, want %q ending in %q", name, got, c.want, c.lastDetail)
		}
	}
}

func TestExplainDelete_ForgetsOnlyAnOutage(t *testing.T) {
	got := summaries((&Session{ForgetUnreachable: true}).ExplainDelete("it", errors.Join(errOutage, errDenied)))
	if want := []string{"Warning: Removed from state without reaching Nomad", "Error: Permission denied by Nomad"}; !slices.Equal(got,
		want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
