package variable

import (
	"context"
	"fmt"

	"github.com/hashicorp/nomad/api"
	"github.com/hashicorp/terraform-plugin-framework-validators/mapvalidator"
	"github.com/hashicorp/terraform-plugin-framework-validators/setvalidator"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/generic"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/store"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/tfschema"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/tfvalue"
)

const (
	aboutPath      = "The variable's path, such as `nomad/jobs/api`. Spaces and slashes at its ends are dropped."
	aboutNamespace = "The variable's namespace. Default: `default`."
)

var (
	isPath      = tfschema.StringRule("Invalid variable path", store.CheckVariablePath)
	isNamespace = tfschema.StringRule("Invalid namespace name", store.CheckVariableNamespace)
)

// Resource is nomad_variable.
var Resource = generic.NewResource(generic.Definition[variableModel, store.Variable]{
	Name: "variable", Schema: resourceSchema, Store: store.Variables, Identity: generic.Named("path").InNamespace(),
	Key: variableModel.key, Catalog: store.VariableCatalog, Local: []string{"shown_items"},
	Reports: generic.Reports[variableModel, store.Variable]{Changes: changes, Forecast: forecastRestarts},
	Hidden: generic.Hidden[variableModel, store.Variable]{
		NotInState: variableModel.contentIsWriteOnly, Contents: contents, Differences: differingKeys,
	},
	Listing: &generic.Listing{
		Find: store.VariableCatalog.Find, PrefixOf: "path",
		Description: "Finds variables, except those that are locked. Their items are never listed.",
	},
})

func resourceSchema(context.Context) schema.Schema {
	items := tfschema.OptionalMap("The variable's keys and values: at least one, and at most 64 KiB. They are kept in state. " +
		"A variable that is in the state may omit both this and `items_wo`, and then keeps whatever items Nomad has.")
	items.Sensitive, items.Validators = true, []validator.Map{mapvalidator.ConflictsWith(path.MatchRoot("items_wo"))}
	items.PlanModifiers = []planmodifier.Map{storableItems{}}
	return schema.Schema{
		MarkdownDescription: "A Nomad variable: items that jobs can read, which Nomad stores encrypted.",
		Attributes: map[string]schema.Attribute{
			"path":      tfschema.RequiredString(aboutPath, isPath),
			"namespace": tfschema.StringWithDefault(api.DefaultNamespace, aboutNamespace, isNamespace),
			"items":     items,
			"items_wo": schema.StringAttribute{
				Optional: true, Sensitive: true, WriteOnly: true,
				Validators: []validator.String{tfschema.StringRule("Invalid items_wo", checkItemsJSON)},
				MarkdownDescription: "The items as a JSON object, in place of `items`. " +
					"The state keeps only a salted hash of them, which shows an outside edit.",
			},
			"items_wo_version": tfschema.WriteOnlyVersion("items_wo"),
			"shown_items": schema.SetAttribute{
				Optional: true, ElementType: types.StringType,
				Validators: []validator.Set{setvalidator.NoNullValues(), setvalidator.ConflictsWith(path.MatchRoot("items_wo"))},
				MarkdownDescription: "Keys of `items` that hold no secret, and whose values `changes` shows. " +
					"`*` stands for any part of a key.",
			},
		},
	}
}

func checkItemsJSON(text string) error {
	items, err := parseItems(text)
	if err != nil {
		return err
	}
	return store.CheckVariableItems(items)
}

// storableItems is no validator, because that would also judge items that ignore_changes keeps from being sent.
type storableItems struct{}

func (storableItems) Description(context.Context) string { return "must be items that Nomad stores" }
func (storableItems) MarkdownDescription(context.Context) string {
	return "must be items that Nomad stores"
}

func (storableItems) PlanModifyMap(ctx context.Context, req planmodifier.MapRequest, resp *planmodifier.MapResponse) {
	var writeOnly types.String
	resp.Diagnostics.Append(req.Config.GetAttribute(ctx, path.Root("items_wo"), &writeOnly)...)
	if req.ConfigValue.IsNull() && writeOnly.IsNull() {
		// Generated configuration has neither, since both are sensitive. Nor has a plan whose items_wo is under ignore_changes.
		resp.PlanValue = req.StateValue
		if req.State.Raw.IsNull() {
			resp.Diagnostics.AddAttributeError(req.Path, "The variable has no items", "Set items or items_wo. "+
				"Both may be omitted only for a variable that is in the state and exists, as after an import.")
		}
	}
	if !tfvalue.IsSet(req.ConfigValue) || req.ConfigValue.Equal(req.StateValue) {
		return
	}
	items := tfvalue.StringMap(req.ConfigValue)
	for key, value := range req.ConfigValue.Elements() {
		if value.IsUnknown() {
			items[key] = ""
		}
	}
	if err := store.CheckVariableItems(items); err != nil {
		resp.Diagnostics.AddAttributeError(req.Path, "Invalid items", fmt.Sprintf("%s %v.", req.Path, err))
	}
}
