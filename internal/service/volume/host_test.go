package volume_test

import (
	"fmt"
	"net/http"
	"os"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/hashicorp/nomad/api"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/acctest"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/devnomad"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/tfcli"
)

func onlyHost(p *acctest.Project) *api.HostVolume {
	p.T.Helper()
	volumes := p.HostVolumes()
	acctest.Equal(p.T, "volumes", len(volumes), 1)
	return volumes[0]
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

const createsHost = "^PUT /v1/volume/host/create"

func TestAccHost_VolumeInUseIsNeitherChangedNorDeleted(t *testing.T) {
	p := hostProject(t, with(plainHost, `timeouts { delete = "1s" }`))
	p.Apply()
	p.WantAttributes(thisHost, "state", "ready", "node_id", p.Nomad.NodeID)
	allocation, path := useOutside(p, "host"), p.Attribute(thisHost, "host_path")

	p.Run("state", "rm", thisHost)
	p.Run("import", thisHost, onlyHost(p).ID+"@default")
	p.Proxy.Requests()
	p.Apply()
	p.Fail(tfcli.Destroy...).Has("still in use after 1s", allocation)
	p.Edit(`"1GiB"`, `"2GiB"`)
	saved := p.Plan()
	saved.Has("The volume is in use", allocation)
	saved.ApplyFails().Has("Stop the job", allocation)
	p.WantNoRequests(writes)

	saved = p.Plan().Does("update", thisHost)
	p.Stop()
	p.AwaitScheduler()
	saved.Apply()
	acctest.Equal(t, "the least size", onlyHost(p).RequestedCapacityMinBytes, 2<<30)

	p.Edit(`"1s"`, `"1m"`)
	useInside(p, "host", thisHost)
	p.Apply()
	awaitUser(p)
	acctest.Equal(t, "the folder exists", exists(path), true)
	p.Destroy()
	acctest.Equal(t, "the folder exists", exists(path), false)
}

func TestAccHost_RefusesWhatNomadWouldRefuseOrIgnore(t *testing.T) {
	p := hostProject(t, with(plainHost, `
		parameters = { mode = "0750" }
		constraint {
		  attribute = "$${attr.kernel.name}"
		  value     = "linux"
		}`))
	p.Apply()
	p.Edit(`"1GiB"`, `"1.0 GiB"`)
	p.PlanNothing()
	wantRefusals(p,
		[3]string{`"data"`, `"other"`, "name cannot be changed"},
		[3]string{`"0750"`, `"0700"`, "parameters cannot be changed"},
		[3]string{`"linux"`, `"plan9"`, "constraint cannot be changed"},
		[3]string{"# more", `namespace = "other"`, "namespace cannot be changed"},
		[3]string{"# more", `node_pool = "other"`, "node_pool cannot be changed"},
	)
	p.Edit("# more", fmt.Sprintf("node_id = %q", p.Nomad.NodeID))
	p.PlanNothing()
	other := p.AddNode()
	p.Edit(p.Nomad.NodeID, other.NodeID)
	saved := p.Plan().Does("delete create", thisHost)
	saved.Has(dataLost)
	saved.Apply()
	acctest.Equal(t, "the node", onlyHost(p).NodeID, other.NodeID)

	other.Kill()
	advice := "nomad volume delete -type=host -force -namespace=default " + onlyHost(p).ID
	p.Fail(tfcli.Destroy...).Has("The volume's node is lost", advice)
	p.NomadCLI(strings.Fields(advice)[1:]...)
	p.Destroy()
	p.Edit("capacity_max", "# capacity_max")
	p.Fail("plan").Has("needs a capacity_max")
}

func TestAccHost_LostAnswerMakesNoSecondVolumeOnAnotherNode(t *testing.T) {
	var attempts atomic.Int64
	for name, fault := range map[string]devnomad.Fault{
		"before Nomad": devnomad.Fault(devnomad.ResetBefore).First(1),
		"after Nomad":  devnomad.ResetAfter,
		"lands late": func(w http.ResponseWriter, r *http.Request, nomad http.Handler) {
			if attempts.Add(1) == 1 {
				devnomad.ResetBefore(w, r, nomad)
				return
			}
			devnomad.Twice(w, r, nomad)
		},
	} {
		t.Run(name, func(t *testing.T) {
			p := hostProject(t, plainHost)
			p.AddNode()
			p.Proxy.Inject(fault.On(createsHost))
			p.Apply()
			acctest.Equal(t, "the ID in state", p.Attribute(thisHost, "id"), onlyHost(p).ID)
			p.PlanNothing()
		})
	}
	t.Run("and an outage that outlasts the apply", func(t *testing.T) {
		p := hostProject(t, plainHost)
		p.AddNode()
		p.Provider(`address = var.address`, `ready_timeout = "1s"`)
		var down atomic.Bool
		p.Proxy.Inject(func(w http.ResponseWriter, r *http.Request, nomad http.Handler) {
			switch {
			case down.Load():
				devnomad.ResetBefore(w, r, nomad)
			case r.Method == http.MethodPut:
				down.Store(true)
				devnomad.ResetAfter(w, r, nomad)
			default:
				nomad.ServeHTTP(w, r)
			}
		})
		p.ApplyFails().Has("Nomad may have made it")
		p.Proxy.Inject(nil)
		p.Apply()
		acctest.Equal(t, "the ID in state", p.Attribute(thisHost, "id"), onlyHost(p).ID)
	})
}

func TestAccHost_OneNameOnSeveralNodes(t *testing.T) {
	p := hostProject(t, with(plainHost, "count = 2"))
	p.Proxy.Inject(devnomad.Fault(devnomad.ResetAfter).Nth(1).On(createsHost))
	applied := p.Background(t.Context(), tfcli.Apply...)
	// The second volume has to wait for its node.
	p.Until("the first volume exists", func() bool { return len(p.HostVolumes()) == 1 })
	p.AddNode()
	out, err := applied()
	acctest.Check(t, err)
	out.Lacks("Two resources")
	acctest.Equal(t, "volumes", len(p.HostVolumes()), 2)
	p.PlanNothing().Lacks("Two resources")

	other := acctest.ProjectOn(t, p.Nomad, plainHost)
	other.ApplyFails().Has("Another node has a volume of this name", "No node is left", p.HostVolumes()[0].ID)

	p.AddNode()
	p.Edit("count = 2", "count = 3")
	p.Apply()
	acctest.Equal(t, "volumes", len(p.HostVolumes()), 3)

	p.Edit("count = 3", "count = 1")
	p.Apply()
	other.Edit("# more",
		"constraint {\nattribute = \"$${node.unique.id}\"\nvalue = \""+onlyHost(p).NodeID+"\"\n}\ntimeouts { create = \"1s\" }")
	other.ApplyFails().Has("no node meets constraints", "raise timeouts.create")
}

func TestAccHost_CreateNeverTakesAVolumeOfItsName(t *testing.T) {
	p := hostProject(t, with(plainHost, "count = 1"))
	p.Apply()
	id := onlyHost(p).ID
	p.Edit("count = 1", "count = 2")
	p.ApplyFails().Has("No node is left", id+"@default")
	acctest.Equal(t, "the second is in state", p.InState(thisHost+"[1]"), false)

	p.Write("main.tf", with(plainHost, `for_each = toset(["new"])`))
	p.Fail("plan").Has("Add a moved block")

	p.Write("main.tf", with(plainHost, "count = 2"))
	p.Run("import", thisHost+"[1]", id+"@default")
	p.Run("taint", thisHost+"[1]")
	p.Fail("plan").Has("Two resources manage the same thing")
	acctest.Equal(t, "the volume", onlyHost(p).ID, id)

	other := acctest.ProjectOn(t, p.Nomad, with(plainHost, `namespace = "shop"`+"\n"+fmt.Sprintf("node_id = %q", p.Nomad.NodeID)))
	p.CreateNamespace("shop")
	other.ApplyFails().Has("unique on its node across all namespaces")
}

func TestAccHost_WaitsForANodeAndForTheVolumeToBeReady(t *testing.T) {
	p := acctest.NewProject(t, acctest.Own{Since: acctest.HostVolumesSince}, plainHost)
	p.ProviderFromResource()
	applied := p.Background(t.Context(), tfcli.Apply...)
	p.Until("Nomad was asked", func() bool { return len(p.Requests(createsHost)) > 0 })
	p.AddNode()
	_, err := applied()
	acctest.Check(t, err)
	p.WantAttributes(thisHost, "state", "ready")

	p.ReplaceCluster()
	node := p.AddNode()
	p.Apply("-replace=terraform_data.cluster").Has("The volume may be empty")
	p.WantAttributes(thisHost, "node_id", node.NodeID, "id", onlyHost(p).ID)

	p.Destroy()
	p.Edit("# more", `timeouts { create = "1s" }`)
	p.RewriteAnswers("/v1/volume/host", `"State":"ready"`, `"State":"pending"`)
	p.ApplyFails().Has("pending, not ready", "raise timeouts.create")
	p.WantAttributes(thisHost, "id", onlyHost(p).ID)
}

func TestAccHost_NodeFromALookupSurvivesAnOutageAndFollowsANewCluster(t *testing.T) {
	p := hostProject(t, with(plainHost, "node_id = data.nomad_nodes.all.nodes[0].id")+`
		resource "nomad_endpoint" "ready" { min_nodes = 1 }
		data "nomad_nodes" "all" { depends_on = [nomad_endpoint.ready] }`)
	p.ProviderFromResource()
	p.Apply()
	p.Proxy.Requests()
	p.PlanDuringOutage().Does("update", thisHost).Apply()

	// Here the lookup turns out to give another node of the same cluster.
	saved := p.PlanDuringOutage()
	p.AddNode()
	saved.ApplyFails().Has("would have to be replaced")
	p.WantNoRequests(writes)

	p.ReplaceClusterWith(acctest.StorageAgent(t))
	p.Apply("-replace=terraform_data.cluster").Has("The volume may be empty")
	acctest.Equal(t, "the node", onlyHost(p).NodeID, p.Nomad.NodeID)
}

func TestAccHost_RegistrationLeavesTheDataAlone(t *testing.T) {
	const this = "nomad_dynamic_host_volume_registration.this"
	first, second := t.TempDir(), t.TempDir()
	p := hostProject(t, plainHost)
	registration := fmt.Sprintf(`
		resource "nomad_dynamic_host_volume_registration" "this" {
		  name      = "data"
		  node_id   = %q
		  host_path = %q
		  capacity  = "10GB"`+writer+"\n}", p.Nomad.NodeID, first)
	p.Apply()

	other := acctest.ProjectOn(t, p.Nomad, registration)
	other.ApplyFails().Has(`which plugin "mkdir" made`)
	other.Edit("capacity ", "# capacity ")
	other.Run("import", this, onlyHost(p).ID)
	other.Fail(tfcli.Destroy...).Has("Refusing to delete the volume's data")
	p.Destroy()

	p.Write("main.tf", registration)
	p.Apply()
	wantRefusals(p, [3]string{p.Nomad.NodeID, devnomad.RootToken, "node_id cannot be changed"})
	p.Edit(first, second)
	p.Edit(`"10GB"`, `"9GB"`)
	p.Apply()
	acctest.Equal(t, "the size", onlyHost(p).CapacityBytes, 9e9)
	p.Until("the node has the new path", func() bool {
		return acctest.Answer(p.Nomad.API.Nodes().Info(p.Nomad.NodeID, nil))(t).HostVolumes["data"].Path == second
	})
	p.Destroy()
	acctest.Equal(t, "the folders exist", exists(first) && exists(second), true)
}

func TestAccHost_BlankArgumentsAreOmittedOnes(t *testing.T) {
	p := hostProject(t, with(plainHost, "namespace = \"\"\nnode_id = \"\"\nnode_pool = \"\""))
	p.ProviderFromResource()
	p.Apply()
	p.PlanNothing()
	useOutside(p, "host")
	p.Apply("-replace=terraform_data.cluster")
	p.PlanNothing()
	p.ReplaceClusterWith(acctest.StorageAgent(t))
	p.Apply("-replace=terraform_data.cluster")
	acctest.Equal(t, "the node", onlyHost(p).NodeID, p.Nomad.NodeID)
}

func TestAccHost_OlderNomadGetsAnErrorThatSaysSo(t *testing.T) {
	p := acctest.NewProject(t, acctest.Own{Release: "1.7.7"}, plainHost)
	p.Provider(`address = var.address`, `ready_timeout = "1s"`)
	p.ApplyFails().Has("That needs Nomad 1.10 or later")
}

// Before 2.0, Nomad itself overlooks such a claim.
func TestAccHost_VolumeThatAJobUsesPerAllocIsNotDeleted(t *testing.T) {
	p := hostProject(t, strings.Replace(with(plainHost, "count = 2\n"+`timeouts { delete = "1s" }`), `"data"`, `"data[${count.index}]"`, 1))
	p.Apply()
	p.Write("user.nomad", strings.Replace(user(p.ID, "host"), "source ", "per_alloc = true\nsource ", 1))
	p.NomadCLI("job", "run", "-detach", "user.nomad")
	allocation := awaitUser(p)
	p.Fail(tfcli.Destroy...).Has("still in use", allocation)
	acctest.Equal(t, "the volume that is left", onlyHost(p).Name, "data[0]")
	p.Stop()
	p.Until("the job has stopped", func() bool { return len(p.Running()) == 0 })
	p.Edit(`"1s"`, `"1m"`)
	p.Apply()
	p.Destroy()
}

func TestAccHost_ReplacementsOfOneNameAreNoConflict(t *testing.T) {
	p := hostProject(t, with(plainHost, "count = 2"))
	p.AddNode()
	p.Apply()
	p.Run("taint", thisHost+"[0]")
	p.Apply("-replace=" + thisHost + "[1]")
	p.Run("taint", thisHost+"[0]")
	p.Edit("count = 2", "count = 1")
	p.Apply()
	onlyHost(p)
}

func TestAccOwnership_VolumeIsNotDeletedBesideACreateOfUnknownName(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		project         func(*testing.T, string) *acctest.Project
		config, address string
	}{"CSI": {csiProject, plainCSI, thisCSI}, "host": {hostProject, plainHost, thisHost}} {
		t.Run(name, func(t *testing.T) {
			p := c.project(t, strings.Replace(c.config, `"data"`, "terraform_data.this.output", 1)+`
				resource "terraform_data" "this" { input = "data" }`)
			p.Apply()
			p.Proxy.Requests()
			p.Edit("this", "renamed")
			p.Fail("plan", "-refresh=false", "-parallelism=1").Has("A volume may have been renamed")
			refusal := p.Fail("plan").Has(`volume "data"`, "with all its data", "with -target and the old resource's address")
			renamed := strings.Replace(c.address, "this", "renamed", 1)
			p.AddAdvisedMove(refusal, c.address, renamed)
			p.Apply()
			p.WantNoRequests("^DELETE")

			p.Remove("moved.tf")
			p.Edit("renamed", "another")
			p.Fail("plan").Has("A volume may have been renamed")
			p.Apply("-target="+renamed).Has("0 added", "1 destroyed")
			p.Apply()
			p.PlanNothing()
		})
	}
}
