package governance

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework-validators/int64validator"
	"github.com/hashicorp/terraform-plugin-framework-validators/setvalidator"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/generic"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/store"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/tfschema"
)

// QuotaResource is nomad_quota_specification.
var QuotaResource = generic.NewResource(generic.Definition[quotaModel, store.Quota]{
	Name: "quota_specification", Schema: quotaSchema, Store: store.Quotas, Identity: generic.Named("name"),
	Rules:   generic.Rules[quotaModel, store.Quota]{Check: store.CheckQuota},
	Reports: generic.Reports[quotaModel, store.Quota]{Forecast: generic.Asking(store.ForecastQuotaDelete)},
})

func quotaSchema(context.Context) schema.Schema {
	pool := allowanceObject()
	pool.Attributes["node_pool"] = tfschema.RequiredString("The pool's name.")
	region := allowanceObject()
	region.Blocks["node_pools"] = schema.ListNestedBlock{
		MarkdownDescription: "Further limits for the nodes of one pool.", NestedObject: pool,
	}

	return schema.Schema{
		MarkdownDescription: "A quota, which limits what the namespaces that name it may use together. " +
			"Destroying it first takes it from each of them, also from those that Terraform does not manage, and the plan warns of that." +
			aboutEnterprise,
		Attributes: map[string]schema.Attribute{
			"name":        nameOf("quota"),
			"description": tfschema.OptionalString("A description of the quota. At most 256 bytes.", isDescription),
		},
		Blocks: map[string]schema.Block{"limits": schema.SetNestedBlock{
			MarkdownDescription: "The limits in one region. At least one block.",
			Validators:          []validator.Set{setvalidator.IsRequired(), setvalidator.SizeAtLeast(1)},
			NestedObject: schema.NestedBlockObject{
				Attributes: map[string]schema.Attribute{"region": tfschema.RequiredString("The region in which the limits apply.")},
				Blocks: map[string]schema.Block{"region_limit": schema.SetNestedBlock{
					MarkdownDescription: "What jobs may use in the region. Zero or no number is no limit, " +
						"and a negative one allows nothing. Exactly one block.",
					Validators: []validator.Set{setvalidator.IsRequired(), setvalidator.SizeBetween(1, 1)}, NestedObject: region,
				}},
			},
		}},
	}
}

func allowanceObject() schema.NestedBlockObject {
	limit := func(description string, validators ...validator.Int64) schema.Attribute {
		return schema.Int64Attribute{Optional: true, MarkdownDescription: description, Validators: validators}
	}
	return schema.NestedBlockObject{
		Attributes: map[string]schema.Attribute{
			"cpu":           limit("The limit on CPU, in MHz. Default: no limit."),
			"cores":         limit("The limit on reserved cores. Default: no limit."),
			"memory_mb":     limit("The limit on memory, in MB. Default: no limit."),
			"memory_max_mb": limit("The limit on oversubscribed memory, in MB. Default: no limit."),
		},
		Blocks: map[string]schema.Block{
			"devices": schema.ListNestedBlock{
				MarkdownDescription: "A limit on devices.",
				NestedObject: schema.NestedBlockObject{Attributes: map[string]schema.Attribute{
					"name":  tfschema.RequiredString("The kind of device, as a jobspec names it, such as `nvidia/gpu`."),
					"count": limit("How many devices of this kind may be used.", int64validator.AtLeast(0)),
				}},
			},
			"storage": tfschema.AtMostOneBlock("The limits on storage.", map[string]schema.Attribute{
				"variables_mb":    limit("The limit on variables, in MB. Default: no limit."),
				"host_volumes_mb": limit("The limit on dynamic host volumes, in MB. Default: no limit."),
			}),
		},
	}
}
