package job

import (
	"cmp"
	"context"
	"encoding/json"

	"github.com/hashicorp/nomad/api"
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/generic"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/deploy"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/spec"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/stored"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/tfschema"
)

// ParserDataSource is nomad_job_parser.
var ParserDataSource = generic.NewLookup(generic.Lookup[parsing]{
	Name: "job_parser", Description: "Has Nomad turn a jobspec into JSON, and registers nothing. The file functions cannot be used.",
	Read: readParsing,
	Attributes: map[string]schema.Attribute{
		"hcl": tfschema.RequiredString("The text of the jobspec, in HCL."),
		"variables": tfschema.PlainString("Values for the jobspec's variables, in the form of a var file, such as `replicas = 3`. " +
			"As in `nomad_job`, each has to be declared and of its type, and no error repeats one."),
		"namespace": tfschema.PlainString("The namespace, for a jobspec that names none. The token needs `parse-job` there. " +
			"A conflict between the two is an error. Default: `default`."),
		"canonicalize": generic.Switch("Whether to fill in the defaults."),
	},
	Results: generic.Results{"id": "The job's ID.", "json": "The job in the form of Nomad's API."},
})

type parsing struct {
	ID, HCL, Variables, Namespace, JSON string
	Canonicalize                        bool
}

func readParsing(ctx context.Context, client cluster.Client, m *parsing) (*notice.Notice, error) {
	jobspec, err := spec.LoadWithVarFile(m.HCL, m.Variables)
	if err != nil {
		return nil, notice.Titled(deploy.InvalidJobspec, err)
	}
	if err := (deploy.Settings{Namespace: m.Namespace}).CheckNamespace(jobspec.Namespace.Value); err != nil {
		return nil, err
	}
	namespace := cmp.Or(jobspec.Namespace.Value, m.Namespace, client.Cluster().Namespace(), api.DefaultNamespace)
	raw, err := stored.ParseHCL[json.RawMessage](ctx, client, jobspec, namespace, m.Canonicalize)
	if err == nil && m.Namespace != "" && jobspec.Namespace.Known {
		raw, err = stored.InNamespace(raw, m.Namespace)
	}
	if err != nil {
		return nil, err
	}
	m.ID, m.JSON, err = stored.Reencode(raw)
	return nil, err
}
