package diff

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/spec"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/stored"
)

const (
	server   = "group[api].task[server]."
	replaces = "group[api]: replaces allocations"
	mayBe    = "group[api]: may replace allocations"
	inPlace  = "group[api]: updates in place"
)

func TestReport_Edits(t *testing.T) {
	const first = "template {\n        destination = \"local/a\"\n        data        = \"first\\nsecond\\nthird\"\n      }"
	for name, c := range map[string]struct{ edit, want []string }{
		"an image":          {[]string{`"1.4"`, `"1.5"`}, []string{server + "config.image: api:1.4 -> api:1.5", replaces}},
		"env":               {[]string{"one", "two"}, []string{server + "env.DB_URL: changed", replaces}},
		"a number in env":   {[]string{"8080", "8081"}, []string{server + "env.PORT: changed", replaces}},
		"another spelling":  {[]string{"8080", `"8080"`}, nil},
		"a block in config": {[]string{"p1", "p2"}, []string{server + "config.auth.password: changed", replaces}},
		"a block as a map":  {[]string{"auth {", "auth = {"}, nil},
		"a block as a computed map": {
			[]string{"auth {", "auth = merge({", `"p1" }`, `"p1" })`}, []string{server + "config.auth: changed", replaces},
		},
		"a null in config": {[]string{"auth {", "ports = null\nauth {"}, nil},
		"a bound": {
			[]string{"max = 9", "max = 12"}, []string{"group[cache].scaling.max: 9 -> 12", "group[cache]: updates in place"},
		},
		"a duration": {[]string{"# task", `kill_timeout = "90s"`}, []string{server + "kill_timeout: 5s -> 1m30s", inPlace}},
		"a default": {
			[]string{"memory = 128 }", "memory = 128\ncpu = 100\nmemory_max = 0\n}", "resources {", "resources {\n"}, nil,
		},
		"the default identity": {[]string{"# task", "identity {}"}, nil},
		"a priority": {
			[]string{"# job", "priority = 70"}, []string{"priority: 50 -> 70", inPlace, "group[cache]: updates in place"},
		},
		"what groups inherit": {
			[]string{"max_parallel = 2", "max_parallel = 3"},
			[]string{"update.max_parallel: 2 -> 3", inPlace, "group[cache]: updates in place"},
		},
		"what tasks inherit": {
			[]string{"# group", "restart { render_templates = true }"},
			[]string{"group[api].restart.render_templates: false -> true", replaces},
		},
		"the job's vault": {
			[]string{"# job", "vault {}"}, []string{"vault: added", replaces, "group[cache]: replaces allocations"},
		},
		"meta that one task overrides": {
			[]string{"ann", "amy"}, []string{"meta.owner: changed", replaces, "group[cache]: updates in place"},
		},
		"meta that moves down": {
			[]string{"# group", `meta = { owner = "ann" }`}, []string{"group[api].meta.owner: added", inPlace},
		},
		"an insertion": {
			[]string{"# task", "template {\ndestination = \"local/0\"\ndata = \"new\"\n}"},
			[]string{server + "template[0]: added", replaces},
		},
		"an insertion and an edit": {
			[]string{"# task", "template {\ndestination = \"local/0\"\ndata = \"new\"\n}", `"other"`, `"another"`},
			[]string{server + "template[0]: added", server + "template[2].data: changed", replaces},
		},
		"a removal": {[]string{first, ""}, []string{server + "template[0]: removed", replaces}},
		"reordered blocks": {
			[]string{first, "", "resources {", first + "\nresources {"}, []string{server + "template: reordered", replaces},
		},
		"reordered ports": {
			[]string{`"http"`, `"x"`, `"admin"`, `"http"`, `"x"`, `"admin"`}, []string{"group[api].network.port: reordered", replaces},
		},
		"a new task":  {[]string{"# group", `task "log" {}`}, []string{"group[api].task[log]: added", replaces}},
		"a new group": {[]string{"# job", `group "web" {}`}, []string{"group[web]: added"}},
		"a renamed group": {
			[]string{`"cache"`, `"kv"`}, []string{"group[kv]: added", "group[cache]: removed", "group[cache]: stops allocations"},
		},
		"tags":                   {[]string{`["a"]`, `["a", "b"]`}, []string{"group[api].service.tags: changed", inPlace}},
		"a first Consul service": {[]string{`"nomad"`, `"consul"`}, []string{"group[api].service.provider: changed", mayBe}},
		"a constraint": {
			[]string{"# group", "constraint { distinct_hosts = true }"}, []string{"group[api].constraint: added", mayBe},
		},
		"a newer field":  {[]string{"# task", "turbo = true"}, []string{server + "turbo: added", mayBe}},
		"a random value": {[]string{"8080", "uuidv4()"}, []string{server + "env.PORT: may have changed", mayBe}},
		"a dynamic block that gives the same": {
			[]string{`port "admin" {}`, "dynamic \"port\" {\nfor_each = [\"admin\"]\nlabels = [port.value]\ncontent {}\n}"}, nil,
		},
	} {
		t.Run(name, func(t *testing.T) {
			wantLines(t, changesBetween(readText(t, sample), readText(t, edited(t, sample, c.edit...))), c.want...)
		})
	}
}

func TestReport_EffectOfPlacementAndMesh(t *testing.T) {
	mesh := func(connect string) string { return "service {\nname = \"m\"\nconnect {\n" + connect + "\n}\n}" }
	const consul = "service { name = \"c\" }\n"
	for _, c := range []struct {
		at, before, after string
		want              Effect
	}{
		{"# job", `datacenters = ["a"]`, `datacenters = ["a", "b"]`, InPlace},
		{"# job", `datacenters = ["a"]`, ``, InPlace},
		{"# job", `datacenters = ["a", "b"]`, `datacenters = ["a"]`, MayReplace},
		{"# job", `node_pool = "a"`, `node_pool = "b"`, Replaces},
		{"# job", `node_pool = "a"`, `node_pool = "all"`, InPlace},
		{"# job", `node_pool = "all"`, `node_pool = "a"`, MayReplace},
		{"# job", `constraint { distinct_hosts = true }`, ``, InPlace},
		{"# job", `constraint { semver = "> 1" }`, "constraint {\noperator = \"semver\"\nvalue = \"> 1\"\n}", NoEffect},
		{"# group", "volume \"a\" {}\nvolume \"b\" {}", "volume \"b\" {}\nvolume \"a\" {}", NoEffect},
		{"# group", consul, consul + mesh("sidecar_service {}"), Replaces},
		{"# group", mesh("sidecar_service {}"), mesh(`sidecar_service { tags = ["a"] }`), InPlace},
		{"# group", mesh("sidecar_service {}"), mesh("sidecar_service {}\nsidecar_task { user = \"u\" }"), Replaces},
		{"# group", mesh("native = true"), mesh("sidecar_service {}"), Replaces},
		{"# group", ``, `consul { namespace = "n" }`, MayReplace},
		{"# task", `vault { policies = ["a"] }`, `vault { policies = ["b"] }`, MayReplace},
	} {
		report := Comparison{
			Before: readText(t, edited(t, sample, c.at, c.before)), After: readText(t, edited(t, sample, c.at, c.after)),
		}.Report()
		if got := report.group("api").Effect; got != c.want {
			t.Errorf("from %q to %q: %q, want %q", c.before, c.after, got, c.want)
		}
	}
}

func TestReport_OneEditOfManyGroupsIsShort(t *testing.T) {
	text := sample
	for i := range 3 {
		text = edited(t, text, "# job", fmt.Sprintf("# job\ntask \"t%d\" {}", i))
	}
	wantLines(t, changesBetween(readText(t, text), readText(t, edited(t, text, "ann", "amy"))),
		"meta.owner: changed", "group[t2], group[t1], group[t0], group[api]: replaces allocations", "group[cache]: updates in place")
}

func TestReport_VaultCountsAsTheTasksGetIt(t *testing.T) {
	wantLines(t,
		changesBetween(readText(t, edited(t, sample, "# task", "vault {}")), readText(t, edited(t, sample, "# group", "vault {}"))))
}

func TestReport_Visibility(t *testing.T) {
	c := Comparison{Before: readText(t, sample), After: readText(t, edited(t, sample, `"1.4"`, `"1.5"`, "second", "2nd", "128", "256"))}
	wantLines(t, c.Report().Lines(), server+"config.image: changed", server+"resources.memory: changed", server+"template[0].data: changed",
		replaces)
	c.Values.Level = AllValues
	wantLines(t, c.Report().Lines(),
		server+"config.image: api:1.4 -> api:1.5", server+"resources.memory: 128 -> 256", server+"template[0].data: … second … -> … 2nd …",
		replaces)
}

func TestReport_SecretVariablesGoByTheirVersion(t *testing.T) {
	read := func(text, password, version string) *Reading {
		return mustRead(t, spec.Input{Text: text, SecretVars: map[string]*string{"password": &password}},
			spec.Basis{SecretVersion: version})
	}
	viaLocal := edited(t, sample, `job "shop"`, "locals { url = lower(var.password) }\n"+`job "shop"`, "${var.password}", "${local.url}")
	for _, text := range []string{sample, viaLocal} {
		before := read(text, "a", "1")
		wantLines(t, changesBetween(before, read(text, "b", "1")))
		wantLines(t, changesBetween(before, read(edited(t, text, `["a"]`, "[]"), "a", "1")), "group[api].service.tags: removed", inPlace)
		wantLines(t, changesBetween(before, read(text, "a", "2")), server+"env.DB_URL: may have changed", mayBe)
		wantLines(t, changesBetween(before, read(edited(t, text, "one", "two"), "a", "1")), server+"env.DB_URL: may have changed", mayBe)
	}
	wantLines(t, changesBetween(read(viaLocal, "a", "1"), read(edited(t, viaLocal, "lower", "upper"), "a", "1")),
		server+"env.DB_URL: may have changed", mayBe)
}

func TestReport_SideFiles(t *testing.T) {
	input := spec.Input{AllowFS: true, BaseDir: t.TempDir(), Text: edited(t, sample,
		"8080", `jsondecode(file("settings")).port`, "128", `jsondecode(file("settings")).memory`, `"other"`, `file("steady")`)}
	write := func(name, content string) {
		if err := os.WriteFile(filepath.Join(input.BaseDir, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	basis := func() spec.Basis {
		jobspec, err := spec.Load(input)
		if err != nil {
			t.Fatal(err)
		}
		return spec.Basis{Calls: jobspec.Calls}
	}
	write("steady", "marker")
	write("settings", `{"port": 1, "memory": 64}`)
	then := basis()
	memo := mustRead(t, input, then).Memo(Visibility{Level: AllValues})
	if strings.Contains(string(memo), "marker") || strings.Contains(string(memo), "db://") {
		t.Errorf("the memo holds a value: %s", memo)
	}

	write("settings", `{"port": 1, "memory": 96}`)
	after := mustRead(t, input, basis())
	recalled, err := memo.Recall()
	if err != nil {
		t.Fatal(err)
	}
	wantLines(t, changesBetween(recalled, after), server+"resources.memory: 64 -> 96", replaces)
	// Without a memo, only the digests tell which file is as it was.
	wantLines(t, changesBetween(mustRead(t, input, then), after), server+"env.PORT: may have changed",
		server+"resources.memory: may have changed", mayBe)
}

func TestReport_DriftAndCounts(t *testing.T) {
	const undone = " outside Terraform, which is undone"
	env := stored.Edit{Group: "api", Task: "server", Field: "Env", Key: "DB_URL", Verb: "changed"}
	for name, c := range map[string]struct {
		Comparison
		edit, want []string
	}{
		"env": {Comparison{Drift: []stored.Edit{env}}, nil, []string{server + "env.DB_URL: changed" + undone, replaces}},
		"meta": {
			Comparison{Drift: []stored.Edit{{Field: "Meta", Key: "owner", Verb: "changed"}}}, nil,
			[]string{"meta.owner: changed" + undone, replaces, "group[cache]: updates in place"},
		},
		"a part of which counts": {
			Comparison{Drift: []stored.Edit{{Group: "api", Task: "server", Field: "LogConfig", Verb: "changed"}}}, nil,
			[]string{server + "logs: changed" + undone, mayBe},
		},
		"a newer field": {
			Comparison{Drift: []stored.Edit{{Group: "api", Field: "Turbo", Verb: "added"}}}, nil,
			[]string{"group[api].Turbo: added" + undone, mayBe},
		},
		"an added group": {
			Comparison{Drift: []stored.Edit{{Group: "x", Verb: "added"}}}, nil,
			[]string{"group[x]: added" + undone, "group[x]: stops allocations"},
		},
		"an edit of a drifted field, in a state without a note": {
			Comparison{Drift: []stored.Edit{env}}, []string{"one", "two"}, []string{server + "env.DB_URL: may have changed", mayBe},
		},
		"a count that falls": {
			Comparison{LiveCounts: stored.Counts{"api": 7}, Counts: stored.Counts{"api": 2}, Values: public}, nil,
			[]string{"group[api].count: 7 -> 2", inPlace},
		},
		"a preserved count": {
			Comparison{LiveCounts: stored.Counts{"api": 7}, Counts: stored.Counts{"api": 7}}, []string{"count = 2", "count = 3"}, nil,
		},
		"preserved resources": {Comparison{Preserve: stored.Preserve{Resources: true}}, []string{"128", "256"}, nil},
		"an affinity on an older Nomad": {
			Comparison{}, []string{"# group", "affinity { weight = 5 }"}, []string{"group[api].affinity: added", mayBe},
		},
	} {
		t.Run(name, func(t *testing.T) {
			c.Before, c.After = readText(t, sample), readText(t, edited(t, sample, c.edit...))
			wantLines(t, c.Report().Lines(), c.want...)
		})
	}
}

func TestReport_EachSyntaxGivesTheSameJob(t *testing.T) {
	const (
		native = `job "j" {
		  group "b" {
		    network {
		      port "d" {}
		      port "s" { static = 80 }
		    }
		    volume "v" { type = "host" }
		    task "t" {
		      kill_timeout = "7s"
		      identity { env = true }
		      env { A = "${attr.x}" }
		      config {
		        image = "i:1"
		        mount { n = 1 }
		      }
		    }
		  }
		  group "a" {}
		}`
		inJSON = `{"job": {"j": {"group": {
		  "b": {"network": {"port": {"d": {}, "s": {"static": 80}}}, "volume": {"v": {"type": "host"}},
		    "task": {"t": {"kill_timeout": "7s", "identity": {"env": true}, "env": {"A": "$${attr.x}"}, "config": {"image": "i:1", "mount": [{"n": 1}]}}}},
		  "a": {}}}}}`
		inAPI = `{"Job": {"ID": "j", "Status": "running", "TaskGroups": [
		  {"Name": "b", "Networks": [{"DynamicPorts": [{"Label": "d"}], "ReservedPorts": [{"Label": "s", "Value": 80}]}], "Volumes": {"v": {"Type": "host"}},
		    "tasks": [{"Name": "t", "KillTimeout": 7000000000, "Identity": {"Env": true}, "Env": {"A": "${attr.x}"}, "User": "", "Vault": null,
		      "Config": {"image": "i:1", "mount": [{"n": 1.0}]}}]},
		  {"Name": "a"}]}}`
	)
	for _, text := range []string{inJSON, inAPI} {
		other := readText(t, text)
		wantLines(t, changesBetween(readText(t, native), other))
		wantLines(t, changesBetween(other, readText(t, edited(t, text, "i:1", "i:2"))), "group[b].task[t].config.image: i:1 -> i:2",
			"group[b]: replaces allocations")
		if len(other.Problems) > 0 || other.Job.TaskGroups[1].Name != "a" {
			t.Errorf("problems %v, groups %v", other.Problems, other.Job.TaskGroups)
		}
	}
}

func TestReport_EachValueOfALargeJobTakesAtMostThreeEntries(t *testing.T) {
	head, api, _ := strings.Cut(sample, `  group "api"`)
	api, tail, _ := strings.Cut(api, `  group "cache"`)
	text := head
	for i := range 9 {
		text += fmt.Sprintf(`  group "api-%d"%s`, i, api)
	}
	text += `  group "cache"` + tail
	before, values := readText(t, text), regexp.MustCompile(`[0-9a-z]"|= [0-9]`).FindAllStringIndex(text, -1)
	for _, at := range values {
		// The variables stand for several fields, and the job's ID is its caller's to name.
		if at[0] < strings.Index(text, "# job") {
			continue
		}
		end := at[1] - strings.Count(text[at[0]:at[1]], `"`)
		if lines := changesBetween(before, readText(t, text[:end]+"1"+text[end:])); len(lines) == 0 || len(lines) > 3 {
			t.Errorf("an edit of %q gives %q", text[at[0]-10:at[1]], lines)
		}
	}
	if lines := strings.Count(text, "\n"); lines < 300 || len(values) < 100 {
		t.Errorf("the job has only %d lines and %d values", lines, len(values))
	}
}
