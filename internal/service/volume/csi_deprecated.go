package volume

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/generic"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/store"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/tfschema"
)

// Each of these two is its successor, with what only the older type has.

// DeprecatedCSIResource is nomad_external_volume.
var DeprecatedCSIResource = generic.NewResource(owningDisk(generic.Definition[externalVolume, store.CSIVolume]{
	Name:   "external_volume",
	Schema: func(ctx context.Context) schema.Schema { return deprecated(createdSchema(ctx), "nomad_csi_volume") },
}))

// DeprecatedRegistrationResource is nomad_volume.
var DeprecatedRegistrationResource = generic.NewResource(csiDefinition(generic.Definition[plainVolume, store.CSIVolume]{
	Name: "volume", Schema: plainVolumeSchema,
}))

const csiType = "csi"

func deprecated(s schema.Schema, successor string) schema.Schema {
	s.DeprecationMessage = "Use " + successor +
		". Change the resource's type, drop the argument type, and add a moved block: the volume is not touched."
	s.MarkdownDescription = "**Deprecated.** Use `" + successor + "`, to which a `moved` block takes it. " + s.MarkdownDescription
	s.Attributes["type"] = tfschema.StringWithDefault(csiType, "The kind of volume, which can only be `csi`.",
		stringvalidator.OneOf(csiType))
	// To make the flags sensitive would break an output that has them.
	s.Blocks["mount_options"] = mountOptionsBlock(false)
	return s
}

func plainVolumeSchema(ctx context.Context) schema.Schema {
	s := deprecated(registeredSchema(ctx), "nomad_csi_volume_registration")
	s.Version = 1
	mode := func(name, other string, valid validator.String) {
		attribute := tfschema.NullableString("The `"+name+"` of the only capability.",
			valid, stringvalidator.AlsoRequires(path.MatchRoot(other)))
		attribute.DeprecationMessage = "Use a capability block."
		s.Attributes[name] = attribute
	}
	mode("access_mode", "attachment_mode", stringvalidator.OneOf(csiAccessModes...))
	mode("attachment_mode", "access_mode", isAttachmentMode)
	return s
}

type externalVolume struct {
	createdCSI
	Type types.String `tfsdk:"type"`
}

func (m *externalVolume) FromAPI(v store.CSIVolume) {
	m.createdCSI.FromAPI(v)
	m.Type = types.StringValue(csiType)
}

type plainVolume struct {
	registeredCSI
	capabilityModel
	Type types.String `tfsdk:"type"`
}

func (m *plainVolume) ToAPI() (store.CSIVolume, error) {
	v, err := m.registeredCSI.ToAPI()
	if m.AccessMode.ValueString() != "" {
		v.RequestedCapabilities = append(capabilitiesToAPI([]capabilityModel{m.capabilityModel}), v.RequestedCapabilities...)
	}
	return v, err
}

func (m *plainVolume) FromAPI(v store.CSIVolume) {
	inArguments := m.AccessMode.ValueString() != ""
	m.registeredCSI.FromAPI(v)
	m.Type, m.capabilityModel = types.StringValue(csiType), capabilityModel{}
	if inArguments && len(m.Capabilities) > 0 {
		m.capabilityModel, m.Capabilities = m.Capabilities[0], m.Capabilities[1:]
	}
}
