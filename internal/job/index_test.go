package job

import (
	"fmt"
	"testing"
	"time"

	"github.com/hashicorp/nomad/api"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/acctest"
)

func TestAccIndex_ServesNothingFromBeforeAWrite(t *testing.T) {
	agent := acctest.Own{}.Get(t)
	nomad, err := cluster.New(cluster.Config{Address: agent.Address, ReadyTimeout: time.Minute})
	acctest.Check(t, err)
	_, _, err = agent.API.Jobs().Register(api.NewServiceJob("a", "a", "", 50).AddTaskGroup(api.NewTaskGroup("g", 0).AddTask(api.NewTask("t", "exec"))), nil)
	acctest.Check(t, err)
	live, err := Get(t.Context(), nomad.ForApply(), Key{ID: "a", Namespace: "default"})
	acctest.Check(t, err)

	var index Index
	unchanged := func() bool {
		for i := range readsPerPage {
			index.Unchanged(t.Context(), nomad.ForApply(), Key{ID: fmt.Sprint(i), Region: live.Region}, Stamp{})
		}
		_, same := index.Unchanged(t.Context(), nomad.ForApply(), live.Key(), live.Stamp())
		return same
	}
	if !unchanged() {
		t.Fatal("the list does not show the job")
	}
	acctest.Check(t, Stop(t.Context(), nomad.ForApply(), live, false))
	if unchanged() {
		t.Fatal("the list from before the stop was served")
	}
}
