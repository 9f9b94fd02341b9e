// Package volume is the family of CSI volumes, their plugins, and dynamic host volumes.
package volume

import (
	"cmp"
	"context"
	"strings"

	"github.com/hashicorp/nomad/api"
	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/store"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/tfschema"
)

const (
	aboutNamespace = "The volume's namespace. Default: `default`."
	aboutShrinking = " To raise it grows the volume, and to lower it is an error."
	aboutFixed     = " It cannot be changed."
)

var (
	isNamespace = tfschema.StringRule("Invalid namespace name", unlessBlank(store.CheckName))
	isPluginID  = tfschema.StringRule("Invalid plugin ID", store.CheckPathSegment)
	isSize      = tfschema.StringRule("Invalid size", func(text string) error {
		_, err := store.ParseSize(text)
		return err
	})
	notEmpty         = stringvalidator.LengthAtLeast(1)
	isAttachmentMode = stringvalidator.OneOf("file-system", "block-device")
)

// unlessBlank is for an argument of which the official provider takes "" for the default.
func unlessBlank(rule func(string) error) func(string) error {
	return func(text string) error {
		if text == "" {
			return nil
		}
		return rule(text)
	}
}

func namespaceOf(argument types.String) string {
	return cmp.Or(argument.ValueString(), api.DefaultNamespace)
}

func capabilityObject(accessModes ...string) schema.NestedBlockObject {
	return schema.NestedBlockObject{Attributes: map[string]schema.Attribute{
		"access_mode": tfschema.RequiredString("Who may use the volume at once: `"+strings.Join(accessModes, "`, `")+"`.",
			stringvalidator.OneOf(accessModes...)),
		"attachment_mode": tfschema.RequiredString(aboutAttachmentMode, isAttachmentMode),
	}}
}

const aboutAttachmentMode = "How a task sees the volume: `file-system` or `block-device`."

func timeoutsBlock(ctx context.Context, awaited string) schema.Block {
	const fallback = " Default: `10m`."
	return tfschema.Timeouts(ctx, "How long to wait for "+awaited+", and for the volume to be ready."+fallback,
		"How long to wait for the volume to be ready again, and for a job that is stopping to let go of the volume."+fallback,
		"How long to wait until nothing uses the volume."+fallback)
}

type capabilityModel struct {
	AccessMode     types.String `tfsdk:"access_mode"`
	AttachmentMode types.String `tfsdk:"attachment_mode"`
}

func capabilitiesToAPI(blocks []capabilityModel) (all []store.Capability) {
	for _, c := range blocks {
		all = append(all, store.Capability{AccessMode: c.AccessMode.ValueString(), AttachmentMode: c.AttachmentMode.ValueString()})
	}
	return all
}

func capabilitiesFromAPI(all []store.Capability) []capabilityModel {
	blocks := []capabilityModel{}
	for _, c := range all {
		blocks = append(blocks, capabilityModel{types.StringValue(c.AccessMode), types.StringValue(c.AttachmentMode)})
	}
	return blocks
}

// requestedSizes are the arguments, and what Nomad has made of them.
type requestedSizes struct {
	Min      types.String `tfsdk:"capacity_min"`
	Max      types.String `tfsdk:"capacity_max"`
	MinBytes types.Int64  `tfsdk:"capacity_min_bytes"`
	MaxBytes types.Int64  `tfsdk:"capacity_max_bytes"`
}

func sizeAttributes(aboutMin string) map[string]schema.Attribute {
	return map[string]schema.Attribute{
		"capacity_min": tfschema.NullableString("The smallest size of the volume, such as `10GiB` or `500MB`."+aboutShrinking+
			aboutMin, isSize),
		"capacity_max":       tfschema.NullableString("The largest size that the plugin may give the volume, such as `20GiB`.", isSize),
		"capacity_min_bytes": tfschema.ComputedNumber("`capacity_min` in bytes."),
		"capacity_max_bytes": tfschema.ComputedNumber("`capacity_max` in bytes."),
	}
}

func (m *requestedSizes) parse() (least, most store.Size, err error) {
	least, minErr := store.ParseSize(m.Min.ValueString())
	most, maxErr := store.ParseSize(m.Max.ValueString())
	return least, most, cmp.Or(minErr, maxErr)
}

func (m *requestedSizes) set(least, most store.Size) {
	*m = requestedSizes{sizeText(least), sizeText(most), bytesOf(least), bytesOf(most)}
}

func sizeText(size store.Size) types.String {
	if size == 0 {
		return types.StringNull()
	}
	return types.StringValue(size.String())
}

func sizeOf(bytes types.Int64) store.Size { return store.Size(bytes.ValueInt64()) }
func bytesOf(size store.Size) types.Int64 { return types.Int64Value(int64(size)) }
