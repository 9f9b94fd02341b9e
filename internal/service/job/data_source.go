package job

import (
	"cmp"
	"context"
	"errors"

	"github.com/hashicorp/nomad/api"
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/generic"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/stored"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/tfschema"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/tfvalue"
)

// DataSource is nomad_job.
var DataSource = generic.NewLookup(generic.Lookup[dataModel]{
	Name: "job", Read: readJob, Attributes: dataAttributes(), Blocks: map[string]schema.Block{"source": sourceBlock()},
	Description: "Reads a job. A job that does not exist is an error. Put a `nomad_endpoint` in `depends_on`, " +
		"so that the read moves to apply whenever the plan cannot reach Nomad.",
	Results: generic.Results{
		"name": "The job's name.", "datacenters": datacentersDescription, "job_modify_index": jobModifyIndexDescription,
		"modify_index": "The Raft index of the job's last change, also of its status.",
	},
})

// dataModel differs from the resource's where the official data source does.
type dataModel struct {
	computed
	JobID, Name                 string
	ModifyIndex, JobModifyIndex uint64
	Datacenters                 []string
	Source                      types.Object
}

func dataAttributes() map[string]schema.Attribute {
	attributes := map[string]schema.Attribute{
		"job_id": tfschema.RequiredString("The job's ID."), "namespace": generic.Defaulted("The job's namespace. Default: `default`."),
	}
	for name, attribute := range computedAttributes() {
		// The two kinds of schema share the interface of an attribute.
		attributes[name] = attribute
	}
	return attributes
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
	key := stored.Key{ID: m.JobID, Namespace: cmp.Or(m.Namespace.ValueString(), api.DefaultNamespace)}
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
	m.computed, m.Name, m.Datacenters = computedOf(live, exposure{meta: stored.ShownMeta{All: true}}), live.Name, live.Datacenters
	m.ModifyIndex, m.JobModifyIndex = live.ModifyIndex, live.JobModifyIndex
	if m.Source.IsNull() {
		return nil, nil
	}
	return nil, m.readSource(ctx, client, live)
}

func (m *dataModel) readSource(ctx context.Context, client cluster.Client, live *stored.Job) error {
	source, err := stored.SourceOrJSON(ctx, client, live)
	if errors.Is(err, stored.ErrSecret) {
		source.Text, err = stored.SecretNote, nil
	}
	vars := map[string]string{}
	for name, value := range source.Vars {
		vars[name] = *value
	}
	values := attributeValues{"jobspec": types.StringValue(source.Text), "vars": tfvalue.MapValue(vars)}
	m.Source = types.ObjectValueMust(m.Source.AttributeTypes(ctx), values)
	return err
}
