package lifecycle

import (
	"fmt"
	"testing"
	"time"

	"github.com/hashicorp/nomad/api"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/acctest"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/nomad"
)

func TestEarnsFetch(t *testing.T) {
	for _, c := range []struct {
		missed, fetches    int
		small, whole, want bool
	}{
		{missed: 4, small: true},
		{missed: 5, small: true, want: true},
		{missed: 10, small: true, whole: true},
		{missed: 1},
		{missed: 2, want: true},
		{missed: 2, whole: true, want: true},
		{missed: 4, fetches: 1},
		{missed: 5, fetches: 7, want: true},
	} {
		if got := earnsFetch(c.missed, c.fetches, c.small, c.whole); got != c.want {
			t.Errorf("%+v: got %t", c, got)
		}
	}
}

func TestSharedPrefix(t *testing.T) {
	for want, names := range map[string][]string{
		"team-": {"team-12", "team-13"}, "team-a": {"team-api", "team-auth", "team-a"}, "": {"api", "web"}, "caf": {"café", "cafè"}, "only": {"only"},
	} {
		if got := sharedPrefix(names); got != want {
			t.Errorf("%q: got %q, want %q", names, got, want)
		}
	}
}

func TestAccSharedList_ServesNothingFromBeforeAWrite(t *testing.T) {
	t.Parallel()
	agent := acctest.Own{}.Get(t)
	connection, err := cluster.New(cluster.Config{Address: agent.Address, ReadyTimeout: time.Minute})
	acctest.Check(t, err)
	session, key := &Session{Cluster: connection}, nomad.Key{Name: "a", Namespace: api.DefaultNamespace}
	session.Ledger.OnePlan = true
	find := func(key nomad.Key) nomad.Edition {
		edition, _ := session.listed(t.Context(), nomad.VariableCatalog, key)
		return edition
	}
	listed := func() nomad.Edition {
		for i := range readsPerPage {
			find(nomad.Key{Name: fmt.Sprint(i)})
		}
		return find(key)
	}

	first, err := nomad.Variables.Create(t.Context(), connection.ForApply(), key, nomad.Variable{Items: map[string]string{"k": "1"}})
	acctest.Check(t, err)
	acctest.Equal(t, "the listed edition", listed(), first.Edition())
	second, err := nomad.Variables.Update(t.Context(), connection.ForApply(), first, nomad.Variable{Items: map[string]string{"k": "2"}})
	acctest.Check(t, err)
	acctest.Equal(t, "the edition right after a write", find(key), "")
	acctest.Equal(t, "the edition in the next list", listed(), second.Edition())
	acctest.Equal(t, "the editions differ", first.Edition() != second.Edition(), true)
}
