package job

import (
	"cmp"
	"context"

	"github.com/hashicorp/nomad/api"
	"github.com/hashicorp/terraform-plugin-framework-timeouts/datasource/timeouts"
	"github.com/hashicorp/terraform-plugin-framework-validators/int64validator"
	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/generic"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/stored"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/notice"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/session"
)

var tallyType = types.ObjectType{
	AttrTypes: map[string]attr.Type{"desired": types.Int64Type, "running": types.Int64Type, "healthy": types.Int64Type},
}

// CountDataSource is nomad_job_count.
func CountDataSource() datasource.DataSource {
	return generic.NewDataSource(generic.DataSourceDefinition[countModel]{
		Name: "job_count", Subject: "job_id", Schema: countSchema, ReadWith: readCount,
		Alternative: "Or set fallback_count, if a fixed number is safe while Nomad is away.",
	})
}

type countModel struct {
	JobID         types.String   `tfsdk:"job_id"`
	Namespace     types.String   `tfsdk:"namespace"`
	Region        types.String   `tfsdk:"region"`
	Group         types.String   `tfsdk:"group"`
	MinCount      types.Int64    `tfsdk:"min_count"`
	FallbackCount types.Int64    `tfsdk:"fallback_count"`
	Address       types.String   `tfsdk:"address"`
	SecretID      types.String   `tfsdk:"secret_id"`
	Timeouts      timeouts.Value `tfsdk:"timeouts"`

	Value   types.Int64  `tfsdk:"value"`
	Source  types.String `tfsdk:"source"`
	Exists  types.Bool   `tfsdk:"exists"`
	Stopped types.Bool   `tfsdk:"stopped"`
	Counts  types.Map    `tfsdk:"counts"`
}

func countSchema(ctx context.Context) schema.Schema {
	// An empty name is more likely a mistake than a wish for the default, and would give min_count.
	named := []validator.String{stringvalidator.LengthAtLeast(1)}
	count := []validator.Int64{int64validator.AtLeast(0)}
	return schema.Schema{
		MarkdownDescription: "Reads the live count of a job's group. You do not need it to keep a count through a deploy, since " +
			"`nomad_job` does that. Put a `nomad_endpoint` in `depends_on`, so that the read moves to apply whenever the plan cannot " +
			"reach Nomad.",
		Attributes: map[string]schema.Attribute{
			"job_id": schema.StringAttribute{Required: true, Validators: named, MarkdownDescription: "The job's ID."},
			"namespace": schema.StringAttribute{
				Optional: true, Validators: named, MarkdownDescription: "The job's namespace. Default: `default`.",
			},
			"region": schema.StringAttribute{Optional: true, MarkdownDescription: "The job's region. Default: the provider's."},
			"group": schema.StringAttribute{
				Optional: true, Validators: named,
				MarkdownDescription: "The group whose count is `value`. It may be left out if the job has only one.",
			},
			"min_count": schema.Int64Attribute{
				Optional: true, Validators: count,
				MarkdownDescription: "The least `value`, and the value while the job or the group does not exist. Default: 0.",
			},
			"fallback_count": schema.Int64Attribute{
				Optional: true, Validators: count,
				MarkdownDescription: "The `value` to give, with a warning, when the plan cannot reach Nomad. " +
					"Without this, that is an error.",
			},
			"address": schema.StringAttribute{
				Optional: true, Validators: named,
				MarkdownDescription: "Replaces the provider's address; its token and TLS settings still apply. " +
					"An unknown value moves the read to apply.",
			},
			"secret_id": schema.StringAttribute{
				Optional: true, Sensitive: true, MarkdownDescription: "Replaces the provider's token. It is kept in state.",
			},

			"value": schema.Int64Attribute{
				Computed: true, MarkdownDescription: "The group's desired count, and at least `min_count`. A stopped job keeps its count.",
			},
			"source": schema.StringAttribute{
				Computed: true, MarkdownDescription: "Where `value` comes from: `live`, `min_count` or `fallback`.",
			},
			"exists":  schema.BoolAttribute{Computed: true, MarkdownDescription: "Whether the job exists. Null with a fallback."},
			"stopped": schema.BoolAttribute{Computed: true, MarkdownDescription: "Whether the job is stopped. Null with a fallback."},
			"counts": schema.MapNestedAttribute{
				Computed: true, MarkdownDescription: "The counts of each group, by its name. Null with a fallback.",
				NestedObject: schema.NestedAttributeObject{Attributes: map[string]schema.Attribute{
					"desired": computedNumber("How many allocations the group is to have."),
					"running": computedNumber("How many of the group's allocations run."),
					"healthy": computedNumber("How many of the group's allocations a deployment has found healthy."),
				}},
			},
		},
		Blocks: generic.ReadTimeout(ctx, "How long to wait for Nomad. Default: `1m`, or a few seconds with `fallback_count`."),
	}
}

func readCount(ctx context.Context, data session.ProviderData, provided cluster.Client, m *countModel) (*notice.Notice, error) {
	client, err := m.client(ctx, provided.Cluster())
	if err != nil {
		return nil, notice.Titled("Invalid nomad_job_count", err)
	}
	key := stored.Key{
		ID: m.JobID.ValueString(), Namespace: cmp.Or(m.Namespace.ValueString(), api.DefaultNamespace), Region: m.Region.ValueString(),
	}
	jobs, _ := data.(SharedSource) // The provider has only one kind.
	scale, err := jobs.Jobs().getScale(ctx, client, key)
	if cluster.IsUnavailable(err) && !m.FallbackCount.IsNull() {
		jobs.Jobs().fellBack.Store(key, true)
		m.setValue(m.FallbackCount.ValueInt64(), "fallback")
		m.Source = types.StringValue("fallback")
		return notice.New("Using fallback_count", "%s The count of %s is taken to be %d, which may be lower than the live one.",
			notice.Sentence(err.Error()), key, m.Value.ValueInt64()), nil
	}
	jobs.Jobs().fellBack.Delete(key)
	if err != nil {
		return nil, err
	}
	if err := m.setLive(scale); err != nil {
		return nil, notice.Titled("The job has several groups", err)
	}
	return nil, nil
}

func (m *countModel) client(ctx context.Context, provided *cluster.Cluster) (cluster.Client, error) {
	nomad, err := provided.With(m.Address.ValueStringPointer(), m.SecretID.ValueStringPointer())
	if err != nil {
		return cluster.Client{}, err
	}
	const unset = -1
	switch timeout, _ := m.Timeouts.Read(ctx, unset); {
	case timeout != unset:
		return nomad.Within(timeout), nil
	case m.FallbackCount.IsNull():
		return nomad.Within(generic.DefaultReadTimeout), nil
	}
	return nomad.ForPlan(), nil
}

func (m *countModel) setValue(count int64, source string) {
	if least := m.MinCount.ValueInt64(); count < least {
		count, source = least, "min_count"
	}
	m.Value, m.Source = types.Int64Value(count), types.StringValue(source)
}

func (m *countModel) setLive(scale *stored.Scale) error {
	desired, exists, err := scale.Desired(m.Group.ValueString())
	m.setValue(desired, "live")
	if !exists {
		m.Source = types.StringValue("min_count")
	}
	counts := map[string]attr.Value{}
	if scale != nil {
		for name, tally := range scale.TaskGroups {
			counts[name] = types.ObjectValueMust(tallyType.AttrTypes, map[string]attr.Value{
				"desired": types.Int64Value(tally.Desired), "running": types.Int64Value(tally.Running),
				"healthy": types.Int64Value(tally.Healthy),
			})
		}
	}
	m.Exists, m.Stopped = types.BoolValue(scale != nil), types.BoolValue(scale != nil && scale.JobStopped)
	m.Counts = types.MapValueMust(tallyType, counts)
	return err
}
