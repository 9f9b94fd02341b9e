package job_test

import (
	"encoding/base64"
	"encoding/json"
	"strings"
	"testing"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/acctest"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/record/packing"
)

func TestAccPrivateState_IsSmallAndDamageIsNamed(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, acctest.ScaledJob)
	p.Apply()
	// A refresh adds the holder.
	p.Apply("-refresh-only")
	private := p.State()[acctest.ThisJob].Private
	inState := base64.StdEncoding.EncodeToString(private)
	if len(inState) > 800 {
		t.Errorf("the private state takes %d bytes: %s", len(inState), p.Private(acctest.ThisJob).Text)
	}

	keys := splitPrivate(t, private)
	keys["job"] = keys["job"][:len(keys["job"])/2]
	p.Write("terraform.tfstate",
		strings.Replace(p.Read("terraform.tfstate"), inState, base64.StdEncoding.EncodeToString(joinPrivate(t, keys)), 1))
	p.Fail("plan").Has("The private state cannot be read", "damaged", "state rm")
	p.Fail("plan", "-refresh=false").Has("The private state cannot be read")
	p.Run("state", "rm", acctest.ThisJob)
	p.Run("import", acctest.ThisJob, p.ID)
	p.Apply()
	p.WantRegisters(1)
}

// The list spares most of these jobs the framework, and the first few go through it.
func TestAccPrivateState_PlainOneIsPackedByEveryRefresh(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server, acctest.ManyJobs)
	p.Edit("count   = 40", "count = 8")
	p.Apply()
	state, before := p.Read("terraform.tfstate"), map[string]string{}
	for address, instance := range p.State() {
		keys := splitPrivate(t, instance.Private)
		plain, err := packing.Unpack(keys["job"])
		acctest.Check(t, err)
		acctest.Equal(t, "the record is JSON", json.Valid(plain), true)
		before[address], keys["job"] = string(keys["job"]), plain
		state = strings.Replace(state, base64.StdEncoding.EncodeToString(instance.Private),
			base64.StdEncoding.EncodeToString(joinPrivate(t, keys)), 1)
	}
	p.Write("terraform.tfstate", state)
	p.Apply().Has("0 added, 0 changed, 0 destroyed")
	for address, instance := range p.State() {
		acctest.Equal(t, "the record of "+address, string(splitPrivate(t, instance.Private)["job"]), before[address])
	}
}

func splitPrivate(t *testing.T, private []byte) (keys map[string][]byte) {
	t.Helper()
	acctest.Check(t, json.Unmarshal(private, &keys))
	return keys
}

func joinPrivate(t *testing.T, keys map[string][]byte) []byte {
	t.Helper()
	private, err := json.Marshal(keys)
	acctest.Check(t, err)
	return private
}
