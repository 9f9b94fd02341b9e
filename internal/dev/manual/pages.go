// Package manual has what the reference says of each type beyond its schema. The tests use the same policies.
package manual

// The kinds of type, as the folders of docs and examples name them.
const (
	Resources          = "resources"
	DataSources        = "data-sources"
	EphemeralResources = "ephemeral-resources"
	Actions            = "actions"
	Lists              = "list-resources"
	Functions          = "functions"
)

// A Page is one type's part of the reference.
type Page struct {
	Family Family
	// Use is what any use needs, which for a resource is a plan. Apply is for a resource that needs more then.
	Use, Apply Access
	// Note follows the policies.
	Note string
}

// A Family is a subcategory of the reference, and the guides that go with it.
type Family struct{ Name, Guides string }

const whatAnApplyDoes = "[what an apply does](../guides/variables-and-namespaces.md#what-an-apply-does)"

var (
	jobs = Family{
		"Jobs",
		"[jobspecs](../guides/jobspecs.md), [autoscaled jobs](../guides/autoscaled-jobs.md), " +
			"[sharing a job](../guides/sharing-a-job.md), " +
			"[rollouts](../guides/rollouts.md), [pipelines](../guides/pipelines.md) and [operations](../guides/operations.md)",
	}
	policies  = Family{jobs.Name, "[policies and overlays](../guides/policies.md)"}
	packs     = Family{jobs.Name, "[packs](../guides/packs.md)"}
	workloads = Family{"Allocations and Services", "[when data sources are read](../guides/bootstrapping.md#data-sources)"}
	cluster   = Family{
		"Cluster and Nodes",
		"[a cluster and its jobs in one apply](../guides/bootstrapping.md) and " + whatAnApplyDoes,
	}
	machines   = Family{cluster.Name, "[replacing machines](../guides/machines.md)"}
	namespaces = Family{"Namespaces and Variables", "[variables and namespaces](../guides/variables-and-namespaces.md)"}
	acls       = Family{"ACLs", "[a cluster with ACLs](../guides/secured-cluster.md)"}
	volumes    = Family{"Volumes", "[volumes](../guides/volumes.md)"}
	enterprise = Family{
		"Nomad Enterprise", "[quotas and Sentinel policies](../guides/variables-and-namespaces.md#quotas-and-sentinel-policies)",
	}
)

var (
	readJob    = inNamespace("read-job")
	readNodes  = rule("node", "read")
	readPlugin = rule("plugin", "read")
	readPool   = rule(`node_pool "POOL"`, "read")
	drainNodes = rule("node", "write") + "\n\n" + Access(inNamespace("read-job", "submit-job", "alloc-lifecycle").For("*", ""))
	// anyCapability lets a token see a namespace.
	anyCapability = inNamespace("list-jobs")

	managedACL = Page{Family: acls, Use: Management}
	ownACL     = Page{Family: acls, Use: Management, Note: "A client token can read itself, and its own policies and roles."}
	csiVolume  = Page{
		Family: volumes, Use: inNamespace("csi-read-volume"),
		Apply: inNamespace("csi-read-volume", "csi-write-volume") + "\n\n" + readPlugin,
	}
	csiList      = Page{Family: volumes, Use: inNamespace("csi-list-volume", "csi-read-volume")}
	hostLookup   = Page{Family: volumes, Use: inNamespace("host-volume-read")}
	variableRead = Page{Family: namespaces, Use: onPath("read")}
	nodeLookup   = Page{Family: cluster, Use: readNodes}
	poolLookup   = Page{Family: cluster, Use: readPool}
	seeNamespace = Page{Family: namespaces, Use: anyCapability, Note: "Any other capability in the namespace serves as well."}
	jobLookup    = Page{Family: workloads, Use: readJob}
)

func hostVolume(verb string) Page {
	return Page{
		Family: volumes, Use: hostLookup.Use, Apply: inNamespace("host-volume-read", "host-volume-"+verb, "host-volume-delete"),
		Note: "To delete a volume with a name such as `data[0]`, which a job may use through `per_alloc`, " +
			"add `read-job` and `node { policy = \"read\" }`.",
	}
}

const onlyForDrain = "The rule for `\"*\"` is only for a `drain` block, and any other `namespace` rule of the token needs the same. " +
	"`plan-job` serves in place of `submit-job`, but not for `surge`. Without `submit-job` and `alloc-lifecycle`, " +
	"work that has failed on a new node comes back later, or has to be moved by hand. With `read-job`, a plan says what the drain does."

const jobExtras = "With `read-job` alone you still get a plan, but Nomad does not check the jobspec.\n\n" +
	"| Add | For |\n|---|---|\n" +
	"| `list-jobs` | a plan of many jobs in a few requests, and `stop_children_on_destroy` |\n" +
	"| `plan-job` (Nomad 1.11.2 and later) | placement failures in a plan, without `submit-job` |\n" +
	"| `read-logs` | `failure_log_lines` |\n" +
	"| `csi-mount-volume`, or a `host_volume` rule | a job that mounts volumes |\n" +
	"| `sentinel-override` | `policy_override` |"

// Pages is by kind, and then by the type's name.
var Pages = map[string]map[string]Page{
	Resources: {
		"nomad_job": {
			Family: jobs, Use: inNamespace("read-job", "parse-job"), Apply: inNamespace("read-job", "submit-job"), Note: jobExtras,
		},
		"nomad_endpoint": {
			Family: cluster, Use: AnyToken,
			Note: "`min_nodes` needs `node { policy = \"read\" }`, and `min_voters` needs `operator { policy = \"read\" }`.",
		},
		"nomad_node":       {Family: machines, Use: readNodes, Apply: drainNodes, Note: onlyForDrain},
		"nomad_node_group": {Family: machines, Use: readNodes, Apply: drainNodes, Note: onlyForDrain},

		"nomad_node_pool":        {Family: cluster, Use: readPool, Apply: rule(`node_pool "POOL"`, "write")},
		"nomad_scheduler_config": {Family: cluster, Use: rule("operator", "read"), Apply: rule("operator", "write")},
		"nomad_namespace": {
			Family: namespaces, Use: anyCapability, Apply: Management,
			Note: "For a plan, any other capability in the namespace serves as well.",
		},
		"nomad_variable": {
			Family: namespaces, Use: onPath("read"), Apply: onPath("read", "write", "destroy"),
			Note: "`read` includes `list`, with which many variables plan in a few requests. " +
				"With `list-jobs` and `read-job`, a plan also names the jobs that a write restarts.",
		},

		"nomad_acl_bootstrap":   {Family: acls, Use: NoToken},
		"nomad_acl_auth_method": managedACL, "nomad_acl_binding_rule": managedACL, "nomad_acl_policy": managedACL,
		"nomad_acl_role": managedACL, "nomad_acl_token": managedACL,

		"nomad_csi_volume": csiVolume, "nomad_csi_volume_registration": csiVolume, "nomad_external_volume": csiVolume,
		"nomad_volume":              csiVolume,
		"nomad_dynamic_host_volume": hostVolume("create"), "nomad_dynamic_host_volume_registration": hostVolume("register"),

		"nomad_sentinel_policy": {Family: enterprise, Use: Management},
		"nomad_quota_specification": {
			Family: enterprise, Use: rule("quota", "read"), Apply: rule("quota", "write"),
			Note: "To delete a quota that a namespace has takes a management token.",
		},
	},
	DataSources: {
		"nomad_job":              {Family: jobs, Use: readJob},
		"nomad_job_count":        {Family: jobs, Use: inNamespace("read-job-scaling"), Note: "`read-job` serves as well."},
		"nomad_job_parser":       {Family: jobs, Use: inNamespace("parse-job"), Note: "`submit-job` serves as well."},
		"nomad_scaling_policies": {Family: jobs, Use: inNamespace("list-scaling-policies")},
		"nomad_scaling_policy":   {Family: jobs, Use: inNamespace("read-scaling-policy")},

		"nomad_allocations": jobLookup, "nomad_deployments": jobLookup, "nomad_service": jobLookup, "nomad_services": jobLookup,

		"nomad_datacenters": nodeLookup, "nomad_node": nodeLookup, "nomad_nodes": nodeLookup,
		"nomad_node_pool": poolLookup, "nomad_node_pools": poolLookup,
		"nomad_regions":          {Family: cluster, Use: NoToken},
		"nomad_scheduler_config": {Family: cluster, Use: rule("operator", "read")},
		"nomad_servers":          {Family: cluster, Use: rule("operator", "read")},

		"nomad_namespace": seeNamespace, "nomad_namespaces": seeNamespace, "nomad_variable": variableRead,

		"nomad_acl_policies": ownACL, "nomad_acl_policy": ownACL, "nomad_acl_role": ownACL, "nomad_acl_roles": ownACL,
		"nomad_acl_token":  ownACL,
		"nomad_acl_tokens": managedACL,
		"nomad_jwks":       {Family: acls, Use: NoToken},

		"nomad_dynamic_host_volume": hostLookup,
		"nomad_plugin":              {Family: volumes, Use: readPlugin},
		"nomad_plugins":             {Family: volumes, Use: rule("plugin", "list")},
		"nomad_volumes":             {Family: volumes, Use: inNamespace("csi-list-volume")},
	},
	EphemeralResources: {
		"nomad_acl_token":        {Family: acls, Use: Management, Note: "A client token can read itself."},
		"nomad_node_intro_token": {Family: cluster, Use: rule("node", "write")},
		"nomad_variable":         variableRead,
	},
	Actions: {
		"nomad_job_dispatch": {Family: jobs, Use: inNamespace("dispatch-job", "read-job"), Note: "`read-job` is only for the wait."},
		"nomad_job_run_periodic": {
			Family: jobs, Use: inNamespace("dispatch-job", "read-job"),
			Note: "`submit-job` serves in place of `dispatch-job`, and `read-job` is only for the wait. " +
				"With `list-jobs` too, the action can find its launch after a lost answer.",
		},
		"nomad_job_restart": {Family: jobs, Use: inNamespace("read-job", "alloc-lifecycle")},
		"nomad_job_promote": {Family: jobs, Use: inNamespace("read-job", "submit-job")},
		"nomad_job_wait":    {Family: jobs, Use: readJob},
		"nomad_node_drain":  {Family: machines, Use: drainNodes},
	},
	Functions: {"decode_jobspec": {Family: policies}, "overlay_jobspec": {Family: policies}, "render_pack": {Family: packs}},
	Lists: {
		"nomad_job": {
			Family: jobs, Use: inNamespace("list-jobs", "read-job", "parse-job", "plan-job"),
			Note: "`list-jobs` finds the jobs, and the rest is for generating configuration. " +
				"`plan-job` needs Nomad 1.11.2; without it or `submit-job`, each jobspec is written as JSON.",
		},
		"nomad_namespace": seeNamespace, "nomad_node_pool": poolLookup, "nomad_node": {Family: machines, Use: readNodes},
		"nomad_variable": {
			Family: namespaces, Use: onPath("read"), Note: "`list` alone finds the variables, but cannot generate their configuration.",
		},

		"nomad_acl_auth_method": managedACL, "nomad_acl_binding_rule": managedACL, "nomad_acl_policy": managedACL,
		"nomad_acl_role": managedACL, "nomad_acl_token": managedACL,

		"nomad_csi_volume": csiList, "nomad_csi_volume_registration": csiList,
		"nomad_dynamic_host_volume": hostLookup, "nomad_dynamic_host_volume_registration": hostLookup,
	},
}
