package job_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/nomad/api"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/acctest"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/devnomad"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/diff"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/spec"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/stored"
)

const alreadyRuns = "job: Nomad already runs this"

func TestAccRollback_AfterARevertRegistersNothing(t *testing.T) {
	p := acctest.NewProject(t, acctest.Guarded, acctest.WatchedJob)
	const deployer = `namespace "default" { capabilities = ["read-job", "submit-job"] }`
	p.UseToken(p.Token(deployer))
	p.WithArguments("hcl2 {\nvars_wo = { password = \"marker\" }\nvars_wo_version = 1\n}")
	p.Edit(`job "${var.id}" {`, `variable "password" {}`+"\n"+`job "${var.id}" {`)
	p.Edit(`driver = "raw_exec"`, "driver = \"raw_exec\"\nenv { PASSWORD = var.password }")
	p.Edit("max_parallel     = 1", "auto_revert = true")
	// The rollback comes while the revert is still rolling out.
	p.Edit(`min_healthy_time = "1s"`, `min_healthy_time = "6s"`)
	p.Apply()
	good := p.Read("main.tf")
	p.Edit(`"/bin/sh"`, `"/no/such/program"`)
	p.ApplyFails().Has("Nomad reverted the job")

	p.Write("main.tf", good)
	// As in a pipeline that logs in anew.
	p.UseToken(p.Token(deployer))
	p.Proxy.Requests()
	p.Plan().Changes(acctest.ThisJob, alreadyRuns).Apply()
	p.WantNoRequests(acctest.JobWrites)
	p.WantVersion(2)
	p.PlanNothing()
	p.Private(acctest.ThisJob).Lacks("marker", "PASSWORD")
}

// Each edit is taken for the bad version and for the good one in turn.
func TestAccRollback_OfEachKindOfFieldChangesNothing(t *testing.T) {
	p := acctest.NewProject(t, acctest.Own{Config: withVault}, "")
	type version struct {
		reading *diff.Reading
		live    *stored.Job
	}
	register := func(text string) (v version) {
		parsed, err := p.Nomad.API.Jobs().ParseHCL(text, true)
		acctest.Check(t, err)
		acctest.Answer(p.Nomad.API.Jobs().Register(parsed, nil))(t)
		var raw json.RawMessage
		_, err = p.Nomad.API.Raw().Query("/v1/job/"+p.ID, &raw, nil)
		acctest.Check(t, err)
		acctest.Check(t, json.Unmarshal(raw, &v.live))
		v.reading, err = diff.Read(spec.Input{Text: text}, spec.Basis{})
		acctest.Check(t, err)
		return v
	}
	text := fmt.Sprintf(runningJob, p.ID)
	base := register(text)
	for _, e := range editsOfRelease(p) {
		edited := register(e.applyTo(t, text))
		for _, pair := range [][2]version{{base, edited}, {edited, base}} {
			good, bad := pair[0], pair[1]
			drift := bad.live.Fingerprint().Edits(good.live, stored.Preserve{})
			lines := diff.Comparison{
				Before: bad.reading, After: good.reading, Drift: drift, Live: diff.NoteLive(good.live, drift, diff.Visibility{}, false),
				LiveCounts: good.live.Counts(), Counts: good.live.Counts(),
			}.Report().Lines()
			// Without drift, the two are one job to Nomad, and no revert could come between them.
			if len(drift) > 0 && len(lines) > 0 {
				t.Errorf("for %q and the drift %q, a rollback says %q", e.texts, drift, lines)
			}
		}
	}
}

// A dial is a field that the steps turn. Its path is that in changes, and each of its texts is one setting.
type dial struct {
	path  string
	texts []string
	// read gives what a live job has.
	read func(*api.Job) any
}

func serverOf(j *api.Job) *api.Task { return j.TaskGroups[0].Tasks[0] }

func templateWith(data string) string {
	return fmt.Sprintf("template {\ndata = %q\ndestination = \"local/a\"\n}", data)
}

var dials = []dial{
	{"priority", []string{"", "priority = 60", "priority = 70"}, func(j *api.Job) any { return j.Priority }},
	{"meta.rev", []string{"", `meta { rev = "1" }`, `meta { rev = "2" }`}, func(j *api.Job) any { return j.Meta["rev"] }},
	{"update", []string{`stagger = "20s"`, `stagger = "30s"`}, func(j *api.Job) any { return j.TaskGroups[0].Update }},
	{"group[g].task[side]", []string{"", sideTask}, func(j *api.Job) any { return len(j.TaskGroups[0].Tasks) }},
	{"env.A", []string{"", `env { A = "1" }`, `env { A = "2" }`}, func(j *api.Job) any { return serverOf(j).Env }},
	{"kill_timeout", []string{"", `kill_timeout = "6s"`}, func(j *api.Job) any { return serverOf(j).KillTimeout }},
	{
		"template", []string{"", templateWith("1"), templateWith("2")},
		func(j *api.Job) any { return serverOf(j).Templates },
	},
	{"resources", []string{"memory = 10", "memory = 11", "memory = 12"}, func(j *api.Job) any { return serverOf(j).Resources }},
	{"config.command", []string{`"/bin/sleep"`, `"/no/such/program"`}, func(j *api.Job) any { return serverOf(j).Config }},
}

const (
	sideTask = `task "side" {
	  driver = "raw_exec"
	  config {
	    command = "/bin/sleep"
	    args    = ["3600"]
	  }
	  resources {
	    cpu    = 1
	    memory = 10
	  }
	}`
	// dialledJob takes the text of each dial, and then the ID.
	dialledJob = `job %[10]q {
	  %[1]s
	  %[2]s
	  update {
	    %[3]s
	    auto_revert       = true
	    min_healthy_time  = "1ms"
	    progress_deadline = "0s"
	  }
	  group "g" {
	    restart {
	      attempts = 0
	      mode     = "fail"
	    }
	    task "server" {
	      driver = "raw_exec"
	      %[5]s
	      %[6]s
	      %[7]s
	      resources {
	        cpu = 1
	        %[8]s
	      }
	      config {
	        command = %[9]s
	        args    = ["3600"]
	      }
	    }
	    %[4]s
	  }
	}`
)

// settings have a position for each dial. The last one breaks the job.
type settings [9]int

func (s settings) jobspec(id string) string {
	var texts []any
	for i, d := range dials {
		texts = append(texts, d.texts[s[i]])
	}
	return fmt.Sprintf(dialledJob, append(texts, id)...)
}

func (s settings) turned(random *rand.Rand) settings {
	for range 1 + random.IntN(3) {
		i := random.IntN(len(dials) - 1)
		s[i] = (s[i] + 1 + random.IntN(len(dials[i].texts)-1)) % len(dials[i].texts)
	}
	return s
}

func TestAccChanges_AgreeWithTheApplyOverRandomSteps(t *testing.T) {
	t.Parallel()
	for seed := range uint64(2) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			p := acctest.NewProject(t, acctest.Worker, `
				resource "nomad_job" "this" {
				  detach  = false
				  jobspec = file("job.nomad")
				}`)
			random := rand.New(rand.NewPCG(seed, 0))
			var configured, live settings
			p.Write("job.nomad", configured.jobspec(p.ID))
			p.Apply()
			stable := map[uint64]settings{0: live}
			for _, step := range random.Perm(9) {
				switch step % 3 {
				case 0:
					configured = live.turned(random)
					broken := configured
					broken[len(broken)-1] = 1
					p.Write("job.nomad", broken.jobspec(p.ID))
					p.ApplyFails().Has("Nomad reverted the job")
				case 1:
					live = live.turned(random)
					p.Write("outside.nomad", live.jobspec(p.ID))
					p.NomadCLI("job", "run", "-detach", "outside.nomad")
				case 2:
					versions := slices.Sorted(maps.Keys(stable))
					if version := versions[max(len(versions)-2, 0)]; version != *p.Job().Version && version+5 > *p.Job().Version {
						acctest.Answer(p.Nomad.API.Jobs().Revert(p.ID, version, nil, nil, "", ""))(t)
						live = stable[version]
					}
				}
				awaitStable(p)
				// The next configuration is the last one, the live job, or an edit of either.
				configured = []settings{configured, live, configured.turned(random), live.turned(random)}[step%4]
				p.Write("job.nomad", configured.jobspec(p.ID))
				checkChangesAgainstApply(p)
				live = configured
				stable[*p.Job().Version] = live
			}
			p.PlanNothing()
		})
	}
}

func awaitStable(p *acctest.Project) {
	p.T.Helper()
	p.Until("the job is stable", func() bool { return *p.Job().Stable && len(p.Running()) == 1 })
}

func checkChangesAgainstApply(p *acctest.Project) {
	p.T.Helper()
	before, allocations := p.Job(), p.Running()
	applied := p.Apply()
	awaitStable(p)
	after := p.Job()
	var changes []string
	acctest.Check(p.T, json.Unmarshal([]byte(p.Attribute(acctest.ThisJob, "changes")), &changes))
	context := fmt.Sprintf(", with the changes %q, in\n%s\n", changes, applied.Text)

	fields := 0
	for _, d := range dials {
		was, _ := json.Marshal([]any{d.read(before)})
		is, _ := json.Marshal([]any{d.read(after)})
		mentions := 0
		if len(devnomad.Differences(was, is)) > 0 {
			mentions = 1
		}
		fields += mentions
		named := slices.DeleteFunc(slices.Clone(changes), func(entry string) bool {
			path, _, _ := strings.Cut(entry, ": ")
			return !strings.Contains("."+path+".", "."+d.path+".")
		})
		acctest.Equal(p.T, "entries for "+d.path+context, len(named), mentions)
	}
	acctest.Equal(p.T, "whether a version was made"+context, *after.Version != *before.Version, fields > 0)
	acctest.Equal(p.T, "whether Nomad is said to run it already"+context, slices.Contains(changes, alreadyRuns),
		fields == 0 && strings.Contains(applied.Flat, "1 changed"))
	acctest.Equal(p.T, "whether allocations were replaced"+context, !slices.Equal(allocations, p.Running()),
		slices.Contains(changes, "group[g]: replaces allocations"))
}
