package provider

import (
	"cmp"
	"context"
	"fmt"
	"maps"

	"github.com/hashicorp/nomad/api"
	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job"
)

type jobDataSource struct{ connectedDataSource }

// jobDataFacts differ from the resource's where the official data source does.
func jobDataFacts() map[string]fact {
	facts := maps.Clone(jobFacts)
	facts["name"] = textFact("The job's name.", func(j *job.Job) string { return j.Name })
	facts["modify_index"] = numberFact("The Raft index of the job's last change, also of its status.", func(j *job.Job) uint64 { return j.ModifyIndex })
	facts["job_modify_index"] = numberFact(jobFacts["modify_index"].description, func(j *job.Job) uint64 { return j.JobModifyIndex })
	facts["datacenters"] = fact{
		typ: types.ListType{ElemType: types.StringType}, description: jobFacts["datacenters"].description,
		of: func(j *job.Job) attr.Value { return textList(j.Datacenters) },
	}
	return facts
}

func (*jobDataSource) Metadata(_ context.Context, _ datasource.MetadataRequest, resp *datasource.MetadataResponse) {
	resp.TypeName = jobTypeName
}

func (*jobDataSource) Schema(_ context.Context, _ datasource.SchemaRequest, resp *datasource.SchemaResponse) {
	attributes := map[string]schema.Attribute{}
	for name, f := range jobDataFacts() {
		// The two kinds of schema share the interface of an attribute.
		attributes[name] = f.resourceAttribute()
	}
	attributes["job_id"] = schema.StringAttribute{Required: true, MarkdownDescription: "The job's ID."}
	attributes["namespace"] = schema.StringAttribute{Optional: true, Computed: true, MarkdownDescription: "The job's namespace. Default: `default`."}
	resp.Schema = schema.Schema{
		MarkdownDescription: "Reads a job. A job that does not exist is an error. Put a `nomad_endpoint` in `depends_on`, " +
			"so that the read moves to apply whenever Nomad is not there at plan.",
		Attributes: attributes,
	}
}

func (d *jobDataSource) Read(ctx context.Context, req datasource.ReadRequest, resp *datasource.ReadResponse) {
	if !d.reading(req, resp) {
		return
	}
	state := attributesOf(req.Config.Raw)
	key := job.Key{ID: state.text("job_id"), Namespace: cmp.Or(state.text("namespace"), api.DefaultNamespace)}
	if err := job.CheckID(key.ID); err != nil {
		resp.Diagnostics.AddError("Unusable job ID", sentence(err.Error()))
		return
	}
	switch live, err := job.Get(ctx, d.cluster.Within(defaultReadTimeout), key); {
	case err != nil:
		resp.Diagnostics.Append(explainRead(err, jobTypeName, ""))
	case live == nil:
		resp.Diagnostics.AddError("No such job", fmt.Sprintf("Nomad has no %s. If this apply creates it, add its resource to depends_on.", key))
	default:
		for name, f := range jobDataFacts() {
			state.setAll(ctx, attributeValues{name: f.of(live)})
		}
		resp.State.Raw = state.object(req.Config.Raw)
	}
}
