package session

import (
	"fmt"
	"testing"
	"time"

	"github.com/hashicorp/nomad/api"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/acctest"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/store"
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
		"team-": {"team-12", "team-13"}, "team-a": {"team-api", "team-auth", "team-a"}, "": {"api", "web"}, "caf": {"café", "cafè"},
		"only": {"only"},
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
	current, key := &Session{Cluster: connection}, store.ObjectKey{Name: "a", Namespace: api.DefaultNamespace}
	current.Ledger.OnePlan = true
	find := func(key store.ObjectKey) store.ListVersion {
		listVersion, _ := current.Listed(t.Context(), store.VariableCatalog, key)
		return listVersion
	}
	listed := func() store.ListVersion {
		for i := range readsPerPage {
			find(store.ObjectKey{Name: fmt.Sprint(i)})
		}
		return find(key)
	}

	first, err := store.Variables.Create(t.Context(), connection.ForApply(), key, store.Variable{Items: map[string]string{"k": "1"}})
	acctest.Check(t, err)
	acctest.Equal(t, "the listed version", listed(), first.ListVersion())
	second, err := store.Variables.Update(t.Context(), connection.ForApply(), first, store.Variable{Items: map[string]string{"k": "2"}})
	acctest.Check(t, err)
	acctest.Equal(t, "the version right after a write", find(key), "")
	acctest.Equal(t, "the version in the next list", listed(), second.ListVersion())
	acctest.Equal(t, "the versions differ", first.ListVersion() != second.ListVersion(), true)
}
