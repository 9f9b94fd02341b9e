package job

import (
	"cmp"
	"context"
	"errors"

	"github.com/hashicorp/nomad/api"
	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/generic"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/stored"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/tfvalue"
)

// DataSource is nomad_job.
func DataSource() datasource.DataSource {
	return generic.NewDataSource(generic.DataSourceDefinition[dataModel]{Name: "job", Schema: dataSchema, Read: readJob})
}

// dataModel differs from the resource's where the official data source does.
type dataModel struct {
	computed
	JobID          types.String `tfsdk:"job_id"`
	Name           types.String `tfsdk:"name"`
	ModifyIndex    types.Int64  `tfsdk:"modify_index"`
	JobModifyIndex types.Int64  `tfsdk:"job_modify_index"`
	Datacenters    types.List   `tfsdk:"datacenters"`

	Source *sourceModel `tfsdk:"source"`
}

type sourceModel struct {
	Jobspec types.String `tfsdk:"jobspec"`
	Vars    types.Map    `tfsdk:"vars"`
}

func dataSchema(context.Context) schema.Schema {
	attributes := map[string]schema.Attribute{
		"job_id": schema.StringAttribute{Required: true, MarkdownDescription: "The job's ID."},
		"namespace": schema.StringAttribute{
			Optional: true, Computed: true, MarkdownDescription: "The job's namespace. Default: `default`.",
		},
		"name":             computedString("The job's name."),
		"modify_index":     computedNumber("The Raft index of the job's last change, also of its status."),
		"job_modify_index": computedNumber(jobModifyIndexDescription),
		"datacenters": schema.ListAttribute{
			Computed: true, ElementType: types.StringType, MarkdownDescription: datacentersDescription,
		},
	}
	for name, attribute := range computedAttributes(false) {
		// The two kinds of schema share the interface of an attribute.
		attributes[name] = attribute
	}
	return schema.Schema{
		MarkdownDescription: "Reads a job. A job that does not exist is an error. Put a `nomad_endpoint` in `depends_on`, " +
			"so that the read moves to apply whenever the plan cannot reach Nomad.",
		Attributes: attributes, Blocks: map[string]schema.Block{"source": sourceBlock()},
	}
}

// sourceBlock is a block, because a sensitive attribute would make each output of the whole data source an error, even while null.
func sourceBlock() schema.Block {
	return schema.SingleNestedBlock{
		MarkdownDescription: "Add this block, empty, to read the source that Nomad has stored with the job's version. That puts it into " +
			"the state. Each such read makes Nomad URL-decode its stored `-var` values once more, which damages one that has `%` or `+`.",
		Attributes: map[string]schema.Attribute{
			"jobspec": schema.StringAttribute{
				Computed: true, Sensitive: true,
				MarkdownDescription: "The text that was run. If the version was registered without one, it is the job as JSON.",
			},
			"vars": schema.MapAttribute{
				Computed: true, Sensitive: true, ElementType: types.StringType,
				MarkdownDescription: "The values that its variables were given, as `hcl2.vars` takes them.",
			},
		},
	}
}

func readJob(ctx context.Context, client cluster.Client, m *dataModel) (*notice.Notice, error) {
	key := stored.Key{ID: m.JobID.ValueString(), Namespace: cmp.Or(m.Namespace.ValueString(), api.DefaultNamespace)}
	if err := stored.CheckID(key.ID); err != nil {
		return nil, notice.Titled("Unusable job ID", err)
	}
	live, err := stored.Get(ctx, client, key)
	if err != nil {
		return nil, err
	}
	if live == nil {
		return nil, notice.New("No such job", "Nomad has no %s. If this apply creates it, add its resource to depends_on.", key)
	}
	m.computed, m.Name, m.Datacenters = computedOf(live, false), types.StringValue(live.Name), tfvalue.ListValue(live.Datacenters)
	m.ModifyIndex, m.JobModifyIndex = types.Int64Value(int64(live.ModifyIndex)), types.Int64Value(int64(live.JobModifyIndex))
	if m.Source == nil {
		return nil, nil
	}
	return nil, m.Source.read(ctx, client, live)
}

func (m *sourceModel) read(ctx context.Context, client cluster.Client, live *stored.Job) error {
	source, err := stored.SourceOrJSON(ctx, client, live)
	if errors.Is(err, stored.ErrSecret) {
		source.Text, err = stored.SecretNote, nil
	}
	vars := map[string]string{}
	for name, value := range source.Vars {
		vars[name] = *value
	}
	m.Jobspec, m.Vars = types.StringValue(source.Text), tfvalue.MapValue(vars)
	return err
}
