package volume_test

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/hashicorp/nomad/api"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/acctest"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/devnomad"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/tfcli"
)

func onlyCSI(p *acctest.Project) *api.CSIVolume {
	p.T.Helper()
	volumes := p.CSIVolumes()
	acctest.Equal(p.T, "volumes", len(volumes), 1)
	return volumes[0]
}

func wantCalls(p *acctest.Project, method string, count int) []string {
	p.T.Helper()
	calls := p.PluginCalls(method, count)
	acctest.Equal(p.T, "calls of "+method, len(calls), count)
	return calls
}

func TestAccCSI_PluginVolumeAndJobInOneApplyAndOneDestroy(t *testing.T) {
	p := hostProject(t, plainCSI)
	p.Write("plugin.nomad", acctest.PluginJobspec(t))
	p.Write("plugin.tf", `resource "nomad_job" "plugin" { jobspec = file("plugin.nomad") }`)
	p.Edit("# more", "depends_on = [nomad_job.plugin]")
	useInside(p, "csi", thisCSI)
	p.ProviderFromResource()
	p.Apply().Lacks("not schedulable")
	p.WantAttributes(thisCSI, "id", "data", "external_id", "ext-disk", "capacity", "1073741824", "schedulable", "true", "topologies",
		`[{"segments":{"zone":"a"}}]`)
	awaitUser(p)
	p.PlanNothing()

	// A claim and its release are writes of Nomad's own, which must not look like someone else's to a blind apply.
	saved := p.PlanDuringOutage("-destroy")
	var claims []int
	p.Proxy.Inject(devnomad.Fault(func(w http.ResponseWriter, r *http.Request, nomad http.Handler) {
		claims = append(claims, len(onlyCSI(p).WriteAllocs))
		nomad.ServeHTTP(w, r)
	}).On("^DELETE /v1/volume"))
	saved.Apply()
	acctest.Equal(t, "claims at each delete", fmt.Sprint(claims), "[0]")
	acctest.Equal(t, "volumes", len(p.CSIVolumes()), 0)
}

func TestAccCSI_VolumeInUseIsNeverDeleted(t *testing.T) {
	p := csiProject(t, with(plainCSI, `timeouts { delete = "2s" }`))
	p.Apply()
	allocation := useOutside(p, "csi")
	p.Fail(tfcli.Destroy...).Has("still in use after 2s", allocation, p.ID)
	p.Fail("apply", "-auto-approve", "-replace="+thisCSI).Has(allocation)
	p.WantNoRequests("^DELETE")

	// The claim of an allocation that Nomad has collected is only a key.
	p.Stop()
	p.Until("the claim is released", func() bool { return len(onlyCSI(p).WriteAllocs) == 0 })
	p.RewriteAnswers("^GET /v1/volume/csi/data", `"ReadAllocs":{}`, `"ReadAllocs":{"`+allocation+`":null}`)
	p.Fail(tfcli.Destroy...).Has(allocation, "stale", "nomad volume detach")
	p.WantNoRequests("^DELETE")

	// A job takes the volume while a delete is lost on its way.
	var once sync.Once
	p.Proxy.Inject(devnomad.Fault(func(w http.ResponseWriter, r *http.Request, nomad http.Handler) {
		once.Do(func() { allocation = useOutside(p, "csi") })
		devnomad.ResetBefore(w, r, nomad)
	}).On("^DELETE"))
	p.Fail(tfcli.Destroy...).Has("still in use")
	acctest.Equal(t, "deletes", len(p.Requests("^DELETE")), 1)
	wantCalls(p, "DeleteVolume", 0)

	p.Proxy.Inject(nil)
	p.Edit(`"2s"`, `"1m"`)
	p.Apply()
	p.Stop()
	p.Destroy()
	wantCalls(p, "DeleteVolume", 1)
}

// Nomad offers no way to rule this out.
func TestAccCSI_ClaimInTheInstantOfTheDeleteIsReported(t *testing.T) {
	p := csiProject(t, plainCSI)
	p.Apply()
	p.JustBefore("^DELETE", func() { useOutside(p, "csi") })
	p.Fail(tfcli.Destroy...).Has("A job took the volume as it was being deleted")
	wantCalls(p, "DeleteVolume", 1)
	p.Proxy.Inject(nil)
	p.Stop()
	p.Destroy()
	acctest.Equal(t, "volumes", len(p.CSIVolumes()), 0)
}

func TestAccCSI_GrowsButRefusesWhatNomadWouldRefuseOrIgnore(t *testing.T) {
	const request = `topology_request { ` + "\n" + `required {` + "\n" + `topology { segments = { zone = "a" } }` + "\n}\n}"
	p := csiProject(t, with(plainCSI, `parameters = { tier = "fast" }`+"\n"+`snapshot_id = "snap"`+"\n"+request))
	p.Apply()
	p.Edit(`"1GiB"`, `"1.0 GiB"`)
	p.Edit(`"10GB"`, `"10000 MB"`)
	p.PlanNothing()
	p.Edit(`"1.0 GiB"`, `"2GiB"`)
	p.Plan().Does("update", thisCSI).Apply()
	acctest.NewOutput(t, wantCalls(p, "ControllerExpandVolume", 1)[0]).Has("2147483648")
	p.WantAttributes(thisCSI, "capacity", "2147483648", "capacity_min", "2GiB")

	wantRefusals(p,
		[3]string{`"2GiB"`, `"1GiB"`, "capacity_min cannot go below 2.0 GiB"},
		[3]string{"capacity_", "# capacity_", "cannot both be removed"},
		[3]string{`"disk"`, `"other"`, `name cannot be changed from "disk"`},
		[3]string{`"fast"`, `"slow"`, "parameters cannot be changed"},
		[3]string{"parameters", "# parameters", "parameters cannot be changed"},
		[3]string{"snapshot_id", "# snapshot_id", "snapshot_id cannot be removed"},
		[3]string{request, "", "topology_request cannot be removed"},
	)
	config := p.Read("main.tf")
	for _, edit := range [][2]string{
		{`"data"`, `"new"`}, {`"memory"`, `"new"`}, {`"snap"`, `"new"`}, {`"a"`, `"b"`}, {"# more", `namespace = "new"`},
	} {
		p.Edit(edit[0], edit[1])
		p.Plan().Does("delete create", thisCSI).Has(dataLost)
		p.Write("main.tf", config)
	}

	p.Edit(`"disk"`, `"other"`)
	p.Run("taint", thisCSI)
	p.Apply()
	acctest.Equal(t, "the disk", onlyCSI(p).ExternalID, "ext-other")
}

func TestAccCSI_SecretsAreSentAtEachWriteAndKeptNowhere(t *testing.T) {
	const marker = "m4rk3r"
	p := csiProject(t, `
		variable "secret" { ephemeral = true }`+with(plainCSI, `
		secrets_wo = { password = var.secret }
		mount_options { mount_flags_wo = ["key=${var.secret}"] }`))
	p.Set("secret", marker+"-1")
	p.Trace()
	printed := p.Apply().Text
	acctest.NewOutput(t, wantCalls(p, "CreateVolume", 1)[0]).Has(`"password":"`+marker, "key="+marker)
	p.PlanNothing()

	p.Set("secret", marker+"-2")
	printed += p.Apply().Has("secrets_wo_version = 1 -> 2", "mount_flags_wo_version = 1 -> 2").Text
	// Nomad lets this through for a volume in use only if the flags are sent again.
	useOutside(p, "csi")
	p.Edit(`"1GiB"`, `"2GiB"`)
	printed += p.Apply().Text
	acctest.NewOutput(t, wantCalls(p, "ControllerExpandVolume", 1)[0]).Has(`"password":"` + marker + "-2")

	p.Edit(`"2GiB"`, `"2TiB"`)
	p.Edit(`"10GB"`, `"3TiB"`)
	printed += p.ApplyFails().Has("no room").Text
	printed += p.Plan().Does("update", thisCSI).Has(`"2GiB" -> "2TiB"`).Text
	acctest.NewOutput(t, printed+p.EverythingKept().Text).Lacks(marker)
}

func TestAccCSI_UpdateAndImportOfAVolumeInUse(t *testing.T) {
	p := csiProject(t, plainCSI)
	p.CreateNamespace("shop")
	p.Namespace = "shop"
	p.Edit("# more", `namespace = "shop"`+"\n# more")
	p.Apply()
	p.Write("user.nomad", user(p.ID, "csi"))
	p.NomadCLI("job", "run", "-detach", "-namespace=shop", "user.nomad")
	allocation := awaitUser(p)

	p.Run("state", "rm", thisCSI)
	p.Fail("import", thisCSI, "data").Has("There is nothing to import")
	p.Run("import", thisCSI, "data@shop")
	p.PlanNothing()
	p.Edit(`"1GiB"`, `"2GiB"`)
	p.Fail("plan").Has("Refusing to erase a secret", "secrets = {}")
	p.Edit("# more", "secrets = {}\n# more")
	p.Apply().Lacks("in use")
	p.Edit("secrets = {}", "")

	p.Edit("# more", `mount_options { fs_type = "xfs" }`)
	saved := p.Plan()
	saved.Has("The volume is in use", allocation)
	saved.ApplyFails().Has("Stop the job", allocation)
	acctest.Equal(t, "the allocation", awaitUser(p), allocation)

	// A job that is stopping is waited for.
	saved = p.Plan().Does("update", thisCSI)
	p.Stop()
	p.AwaitScheduler()
	saved.Apply()
	acctest.Equal(t, "the file system", onlyCSI(p).MountOptions.FSType, "xfs")
	p.Edit("single-node-writer", "multi-node-multi-writer")
	p.Apply()
	p.PlanNothing()
	wantCalls(p, "CreateVolume", 1)
}

// refusedOnce plans an update that Nomad refuses. Before the provider hears of that, the claim ends and meanwhile runs.
func refusedOnce(p *acctest.Project, meanwhile func()) *acctest.Plan {
	p.Apply()
	useOutside(p, "csi")
	p.Edit("# more", `mount_options { fs_type = "xfs" }`)
	saved := p.Plan()

	p.Proxy.Requests()
	p.JustAfter("^PUT", func() {
		p.Stop()
		p.Until("the claim is gone", func() bool { return len(onlyCSI(p).WriteAllocs) == 0 })
		meanwhile()
	})
	return saved
}

func TestAccCSI_UpdateGoesOnIfTheClaimEndsRightAfterARefusal(t *testing.T) {
	p := csiProject(t, plainCSI)
	refusedOnce(p, func() {}).Apply()
	acctest.Equal(t, "writes", len(p.Requests("^PUT")), 2)
	acctest.Equal(t, "the file system", onlyCSI(p).MountOptions.FSType, "xfs")
}

func TestAccCSI_UpdateSparesAVolumeThatIsMadeAnewAfterARefusal(t *testing.T) {
	p := csiProject(t, plainCSI)
	refusedOnce(p, func() {
		theirs := onlyCSI(p)
		acctest.Check(t, p.Nomad.API.CSIVolumes().Deregister(theirs.ID, false, nil))
		// The library's Register cannot read the empty answer of older releases.
		_, err := p.Nomad.API.Raw().Write("/v1/volume/csi/"+theirs.ID,
			api.CSIVolumeRegisterRequest{Volumes: []*api.CSIVolume{theirs}}, nil, nil)
		acctest.Check(t, err)
	}).ApplyFails().Has("changed outside Terraform")
	acctest.Equal(t, "writes", len(p.Requests("^PUT")), 1)
}

func TestAccCSI_UnknownValueNeverReplacesAVolume(t *testing.T) {
	p := csiProject(t, plainCSI+`
		resource "nomad_endpoint" "ready" {}
		resource "terraform_data" "id" { input = "data" }
		data "nomad_plugin" "this" {
		  plugin_id  = "memory"
		  depends_on = [nomad_endpoint.ready]
		}`)
	p.Edit(`plugin_id    = "memory"`, "plugin_id = data.nomad_plugin.this.id")
	p.Edit(`volume_id    = "data"`, "volume_id = terraform_data.id.output")
	p.Apply()
	p.Proxy.Requests()
	p.PlanDuringOutage().Does("read", "data.nomad_plugin.this").Does("update", thisCSI).Apply()
	p.Plan("-replace=terraform_data.id").Does("update", thisCSI).Apply()
	p.PlanNothing()

	p.Edit(`input = "data"`, `input = "new"`)
	p.Plan().Does("update", thisCSI).ApplyFails().Has("would have to be replaced", "Plan again")
	p.WantNoRequests(writes)
	p.Plan().Does("delete create", thisCSI).Has(dataLost)
}

func TestAccCSI_DiskThatTwoVolumesShareOutlivesTheFirst(t *testing.T) {
	p := csiProject(t, plainCSI)
	p.Apply()
	p.CreateNamespace("shop")
	p.Write("twin.tf", strings.NewReplacer(`"this"`, `"twin"`, "# more", `namespace = "shop"`).Replace(plainCSI))
	p.Apply().Has("Two volumes would share a disk")
	p.Remove("twin.tf")
	p.Apply().Has("The disk was kept")
	wantCalls(p, "DeleteVolume", 0)
	p.Destroy()
	wantCalls(p, "DeleteVolume", 1)
}

func TestAccCSI_ImportErasesNoFlagsAndOutsideGrowthIsNoDriftWithoutASize(t *testing.T) {
	flagged := with(plainCSI, `mount_options { mount_flags = ["noatime"] }`)
	p := csiProject(t, strings.ReplaceAll(flagged, "capacity_", "# capacity_"))
	p.Apply()
	p.PlanNothing()

	other := acctest.ProjectOn(t, p.Nomad, plainCSI)
	other.ApplyFails().Has("mount flags", `"data@default"`)
	other.Run("import", thisCSI, "data")
	other.Edit(`"10GB"`, `"20GB"`)
	other.Edit("# more", "secrets = {}")
	other.ApplyFails().Has("Refusing to erase a secret", "mount flags").Lacks("-replace")
	other.Write("main.tf", strings.Replace(with(flagged, "secrets = {}"), `"1GiB"`, `"2GiB"`, 1))
	other.Apply()

	p.PlanNothing()
	other.Edit(`mount_options { mount_flags = ["noatime"] }`, "")
	other.Apply()
	acctest.Equal(t, "flags", len(onlyCSI(p).MountOptions.MountFlags), 0)
}

func TestAccCSI_RegistrationLeavesTheDiskAlone(t *testing.T) {
	const this = "nomad_csi_volume_registration.this"
	p := csiProject(t,
		strings.Replace(with(plainCSI, `external_id = terraform_data.disk.output`+"\n"+`context = { pool = "a" }`), "csi_volume",
			"csi_volume_registration", 1)+`
		resource "terraform_data" "disk" { input = "one" }`)
	p.Apply()
	p.Edit(`"one"`, `"two"`)
	p.Plan().Does("delete create", this).Apply().Lacks(dataLost)
	acctest.Equal(t, "the disk", onlyCSI(p).ExternalID, "two")
	wantRefusals(p, [3]string{`{ pool = "a" }`, "{}", "context cannot be emptied"})

	p.Edit("# more", "deregister_on_destroy = false")
	p.Apply()
	p.Destroy()
	p.WantNoRequests(writes)
	p.Edit("= false", "= true")
	p.ApplyAdopting()
	p.Destroy()
	acctest.Equal(t, "volumes", len(p.CSIVolumes()), 0)
	wantCalls(p, "DeleteVolume", 0)
}

func TestAccCSI_MissingPluginEndsInABoundedError(t *testing.T) {
	p := hostProject(t, with(plainCSI, `timeouts { create = "1s" }`))
	p.Provider(`address = var.address`, `ready_timeout = "2s"`)
	p.ApplyFails().Has("no CSI plugin named: memory", "raise timeouts.create")
	p.StartPlugin()
	p.Apply()

	p.NomadCLI("job", "stop", "-detach", "plugin")
	p.Until("the plugin is gone", func() bool { return onlyCSI(p).ControllersHealthy == 0 })
	p.PlanNothing()
	p.Fail(tfcli.Destroy...).Has("Only its plugin can delete the disk", "nomad volume deregister")
	acctest.Equal(t, "in state", p.InState(thisCSI), true)
}

func TestAccCSI_VolumeThatIsNotSchedulableIsWaitedForButNotTainted(t *testing.T) {
	p := csiProject(t, with(plainCSI, `timeouts { create = "1s" }`))
	p.RewriteAnswers("^GET /v1/volume/csi", `"Schedulable":true`, `"Schedulable":false`)
	p.Apply().Has("not schedulable yet")
	p.PlanNothing()

	p.NomadCLI("volume", "deregister", "data")
	p.Proxy.Inject(devnomad.Rewrite(`"Schedulable":true`, `"Schedulable":false`).First(3).On("^GET /v1/volume/csi"))
	p.Edit(`"1s"`, `"1m"`)
	p.PlanDuringOutage().Apply().Has("The volume may be empty").Lacks("not schedulable yet")
}

func TestAccCSI_NoRefactoringDeletesADisk(t *testing.T) {
	byIndex := strings.NewReplacer(`"data"`, "local.ids[count.index]", `"disk"`, "local.ids[count.index]")
	listed := byIndex.Replace(with(plainCSI, "count = length(local.ids)"))
	p := csiProject(t, listed+"\n"+`locals { ids = ["a", "b", "c"] }`)
	p.Apply()
	p.Edit(`["a", `, `[`)
	p.Fail("plan").Has("passes from one resource to another", "for_each")

	for _, id := range []string{"a", "another-id"} {
		p.Write("main.tf", fmt.Sprintf(`
			resource "nomad_csi_volume_registration" "this" {
			  volume_id   = %q
			  name        = "a"
			  plugin_id   = "memory"
			  external_id = "ext-a"
			  %s
			}`, id, writer))
		p.Fail("plan").Has("One resource would destroy what another creates", "removed block")
	}
	wantCalls(p, "DeleteVolume", 0)
}

func TestAccAdvice_PluginIsFoundOnceItIsHealthy(t *testing.T) {
	p := csiProject(t, `
		data "nomad_plugin" "this" {
		  plugin_id        = "memory"
		  wait_for_healthy = true
		  timeouts { read = "1s" }
		}`)
	p.RewriteAnswers("/v1/plugin/", `"NodesHealthy":1`, `"NodesHealthy":0`)
	p.Fail("plan").Has("The plugin is not healthy", "0 of 1 nodes")
	p.Proxy.Inject(nil)
	p.Plan()
}
