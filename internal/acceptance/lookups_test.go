package acceptance

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/hashicorp/nomad/api"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/acctest"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/devnomad"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/tfcli"
)

const (
	officialLookups = "testdata/official/data-sources"
	officialAddress = "http://127.0.0.1:14646"
)

// The client on which the official provider gave its values.
const lookupClient = `
	client {
	  node_class = "small"
	  meta { rack = "r1" }
	  reserved {
	    cpu            = 100
	    memory         = 256
	    disk           = 512
	    reserved_ports = "22,80-81"
	  }
	  host_volume "static" {
	    path      = "/tmp"
	    read_only = true
	  }
	}`

var (
	uuids = regexp.MustCompile(`[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}`)
	// These differ from run to run, or from machine to machine, so only their JSON type has to agree.
	incidental = regexp.MustCompile(`(_index|_time|\.(port|node_name|host_path|path|http_addr|version|key_id|modulus|pem_keys\.\d+))$|` +
		`^nodes?\.\w+\.(nodes\.0\.)?(name|attributes|node_resources\.0\.(cpu|memory|disk)\.0\.\w+|node_resources\.0\.networks)$|` +
		`^(acl_policies|jwks|datacenters|scaling_policies|scheduler_config)\.\w+\.id$`)
	// The official provider loses a token's roles, and sends a volume a mode before any job has claimed it.
	corrected = regexp.MustCompile(`^acl_token\.full\.roles$|^acl_tokens\.all\.acl_tokens$|^volumes\.\w+\.volumes\.0\.(access|attachement)_mode$`)
	// The official provider lacks these.
	onlyOurs = regexp.MustCompile(`\.timeouts$|^job\.\w+\.source$|^job_parser\..*\.namespace$|^namespace\.\w+\.\w+_extra_claims$|` +
		`^scheduler_config\.\w+\.node_limit_\w+$|^service\.\w+\.(read_checks|registrations\.\d+\.(status|checks))$`)
	// These come in random order there.
	sortedHere = regexp.MustCompile(`\.host_volumes$|^services\..*\.tags$`)
)

// sameLookup compares decoded JSON.
func sameLookup(t *testing.T, at string, got, want any) {
	t.Helper()
	switch official := want.(type) {
	case map[string]any:
		if ours, ok := got.(map[string]any); ok && !incidental.MatchString(at) {
			maps.DeleteFunc(ours, func(key string, _ any) bool { return onlyOurs.MatchString(at + "." + key) })
			acctest.Equal(t, at+"'s keys", fmt.Sprint(slices.Sorted(maps.Keys(ours))), fmt.Sprint(slices.Sorted(maps.Keys(official))))
			for key := range official {
				sameLookup(t, strings.TrimPrefix(at+"."+key, "."), ours[key], official[key])
			}
			return
		}
	case []any:
		if ours, ok := got.([]any); ok && len(ours) == len(official) && !incidental.MatchString(at) && !corrected.MatchString(at) {
			if sortedHere.MatchString(at) {
				slices.SortFunc(official, func(a, b any) int { return strings.Compare(sortKey(a), sortKey(b)) })
			}
			for i := range official {
				sameLookup(t, fmt.Sprint(at, ".", i), ours[i], official[i])
			}
			return
		}
	}
	lenient := incidental.MatchString(at) || corrected.MatchString(at)
	if reflect.TypeOf(got) != reflect.TypeOf(want) || !lenient && !reflect.DeepEqual(got, want) {
		t.Errorf("%s:\n got %#v\nwant %#v", at, got, want)
	}
}

func sortKey(entry any) string {
	if object, ok := entry.(map[string]any); ok {
		entry = object["name"]
	}
	return fmt.Sprint(entry)
}

// fullCluster has a configuration with something of each type, and every lookup of it.
func fullCluster(t *testing.T) *acctest.Project {
	t.Helper()
	p := acctest.NewProject(t, acctest.Own{Client: true, ACL: true, Release: "1.11.3", Config: lookupClient}, "")
	p.UseToken(devnomad.RootToken)
	p.Remove("versions.tf")
	p.Remove("provider.tf")
	p.Write("main.tf", strings.NewReplacer(
		`"hashicorp/nomad"`, strconv.Quote(tfcli.Source), officialAddress, p.Proxy.Address, "/srv/data/memory-csi", acctest.PluginBinary(t),
		// This is the order that the two jobs happened to have.
		`resource "nomad_job" "plugin" {`, `resource "nomad_job" "plugin" {`+"\ndepends_on = [nomad_job.web]",
	).Replace(textOf(t, filepath.Join(officialLookups, "main.tf"))))
	return p
}

func TestAccLookups_GiveTheOfficialProvidersValues(t *testing.T) {
	p := fullCluster(t)
	p.Apply().Has("Not found in Nomad", "The type is ignored")
	p.PlanNothing()

	// The order of two allocations of one age follows their random IDs.
	alike := func(text string) []byte {
		return []byte(uuids.ReplaceAllString(strings.NewReplacer("web.g[1]", "web.g[0]", officialAddress, p.Proxy.Address).Replace(text),
			"ID"))
	}
	var got map[string]struct{ Value any }
	var want map[string]any
	acctest.Check(t, json.Unmarshal(alike(p.Run("output", "-json").Text), &got))
	acctest.Check(t, json.Unmarshal(alike(textOf(t, filepath.Join(officialLookups, "outputs.json"))), &want))
	acctest.Equal(t, "outputs", len(got), len(want))
	for name, official := range want {
		sameLookup(t, name, got[name].Value, official)
	}
}

// lookupArguments has those of each data source that needs any, and names nothing that exists.
var lookupArguments = map[string]string{
	"nomad_acl_policy": `name = "none"`, "nomad_acl_role": `id = "` + exampleID + `"`,
	"nomad_acl_token":           `accessor_id = "` + exampleID + `"`,
	"nomad_dynamic_host_volume": `id = "` + exampleID + `"`, "nomad_job": `job_id = "none"`, "nomad_job_count": `job_id = "none"`,
	"nomad_job_parser": `hcl = "job \"a\" {}"`, "nomad_namespace": `name = "none"`, "nomad_node": `node_id = "` + exampleID + `"`,
	"nomad_node_pool": `name = "none"`, "nomad_plugin": `plugin_id = "none"`, "nomad_scaling_policy": `id = "` + exampleID + `"`,
	"nomad_service": `service_name = "none"`, "nomad_variable": `path = "none"`,
}

func lookupsOf(names []string, more string) (config string) {
	for _, name := range names {
		config += fmt.Sprintf("data %q \"this\" {\n%s\n%s\n}\n", name, lookupArguments[name], more)
	}
	return config
}

func TestAccLookups_EachDefersOrSaysHowTo(t *testing.T) {
	names := slices.Sorted(maps.Keys(ourSchema(t).DataSourceSchemas))
	p := acctest.NewProject(t, acctest.Own{ACL: true, Since: acctest.HostVolumesSince}, lookupsOf(names, `timeouts { read = "1ms" }`))
	p.UseToken(devnomad.RootToken)
	p.Proxy.Down()
	unreachable := p.Fail("plan")
	acctest.Check(t, p.Proxy.Up())
	p.ProviderFromResource()
	unknown := p.Fail("plan")
	for _, name := range names {
		advice := fmt.Sprintf(`data %q "…" { depends_on = [nomad_endpoint.ready] }`, name)
		unreachable.Has(advice)
		unknown.Has(advice)
	}

	p.Write("main.tf", `resource "nomad_endpoint" "ready" {}`+"\n"+lookupsOf(names, "depends_on = [nomad_endpoint.ready]"))
	saved := p.Plan()
	p.WantNoRequests(acctest.AnyRequest)
	failing := []string{
		"nomad_dynamic_host_volume", "nomad_job", "nomad_namespace", "nomad_node", "nomad_node_pool", "nomad_plugin", "nomad_variable",
	}
	applied := saved.ApplyFails()
	acctest.Equal(t, "errors", strings.Count(applied.Flat, "Nomad has no")-strings.Count(applied.Flat, "so each attribute"), len(failing))
	for _, name := range names {
		saved.Does("read", "data."+name+".this")
		acctest.Equal(t, name+" is in state", p.InState("data."+name+".this"), !slices.Contains(failing, name))
	}
	for name, list := range map[string]string{
		"allocations": "allocations", "datacenters": "datacenters", "deployments": "deployments", "nodes": "nodes", "plugins": "plugins",
		"scaling_policies": "policies", "service": "registrations", "services": "services", "volumes": "volumes",
	} {
		p.WantAttributes("data.nomad_"+name+".this", list, "[]")
	}
}

func TestAccLookups_ListsFollowPagesAndAFilterStaysText(t *testing.T) {
	const odd = `a&b=c#d %2F+é`
	p := acctest.NewProject(t, acctest.Own{}, fmt.Sprintf(`
		data "nomad_node_pools" "all" { prefix = "p-" }
		data "nomad_node_pools" "odd" { filter = %q }
		output "all" { value = "${length(distinct(data.nomad_node_pools.all.node_pools[*].name))} of ${length(data.nomad_node_pools.all.node_pools)}" }
		output "odd" { value = join(" ", data.nomad_node_pools.odd.node_pools[*].name) }`, `Description == "`+odd+`"`))
	for i := range 450 {
		_, err := p.Nomad.API.NodePools().Register(&api.NodePool{
			Name: fmt.Sprint("p-", i), Description: map[bool]string{true: odd}[i == 99],
		}, nil)
		acctest.Check(t, err)
	}
	p.Apply().Has(`all = "450 of 450"`, `odd = "p-99"`)
	acctest.Equal(t, "further pages", len(p.Requests("next_token")), 2)

	p.Edit(`Description ==`, `Description =`)
	p.Fail("plan").Has("filter")
}

// Nomad 1.7.7 compares the indexes in its tokens as text, and "10" comes before "9".
func TestAccLookups_SmallPagesLoseAndRepeatNothing(t *testing.T) {
	t.Parallel()
	for _, release := range []string{"1.7.7", ""} {
		t.Run(cmp.Or(release, "selected"), func(t *testing.T) {
			p := acctest.NewProject(t, acctest.Own{ACL: true, Release: release}, `
				data "nomad_acl_tokens" "all" {}
				output "count" { value = length(data.nomad_acl_tokens.all.acl_tokens) }`)
			p.UseToken(devnomad.RootToken)
			for range 120 {
				acctest.Answer(p.Nomad.API.ACLTokens().Create(&api.ACLToken{Type: "management"}, nil))(t)
			}
			p.Proxy.Inject(func(w http.ResponseWriter, r *http.Request, nomad http.Handler) {
				r.URL.RawQuery = strings.Replace(r.URL.RawQuery, "per_page=200", "per_page=7", 1)
				nomad.ServeHTTP(w, r)
			})
			p.Apply().Has("count = 121")
			acctest.Equal(t, "some page was followed", len(p.Requests("next_token")) > 0, true)
		})
	}
}

func TestAccLookups_ListWithoutANamespaceTakesTheEnvironments(t *testing.T) {
	p := acctest.NewProject(t, acctest.Server,
		lookupsOf([]string{"nomad_allocations", "nomad_deployments", "nomad_scaling_policies", "nomad_services"}, ""))
	p.Env = append(p.Env, "NOMAD_NAMESPACE=shop")
	p.Plan()
	acctest.Equal(t, "requests in that namespace", len(p.Requests("namespace=shop")), 4)
	p.Env = append(p.Env, "TFC_RUN_ID=run")
	p.Plan()
	acctest.Equal(t, "requests in the default one", len(p.Requests("namespace=default")), 4)
}
