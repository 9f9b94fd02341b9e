package volume

import (
	"cmp"
	"context"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/store"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/tfvalue"
)

// hostFields are what the two types of host volume share.
type hostFields struct {
	ID            types.String      `tfsdk:"id"`
	Name          types.String      `tfsdk:"name"`
	Namespace     types.String      `tfsdk:"namespace"`
	PluginID      types.String      `tfsdk:"plugin_id"`
	NodeID        types.String      `tfsdk:"node_id"`
	NodePool      types.String      `tfsdk:"node_pool"`
	HostPath      types.String      `tfsdk:"host_path"`
	Parameters    types.Map         `tfsdk:"parameters"`
	Capabilities  []capabilityModel `tfsdk:"capability"`
	Capacity      types.String      `tfsdk:"capacity"`
	CapacityBytes types.Int64       `tfsdk:"capacity_bytes"`
	State         types.String      `tfsdk:"state"`
}

func (m *hostFields) toAPI() store.HostVolume {
	return store.HostVolume{
		ID: m.ID.ValueString(), Name: m.Name.ValueString(), Namespace: namespaceOf(m.Namespace), PluginID: m.PluginID.ValueString(),
		NodeID: strings.ToLower(m.NodeID.ValueString()), NodePool: m.NodePool.ValueString(), HostPath: m.HostPath.ValueString(),
		CapacityBytes: sizeOf(m.CapacityBytes),
		Parameters:    tfvalue.StringMap(m.Parameters), RequestedCapabilities: capabilitiesToAPI(m.Capabilities),
	}
}

func (m *hostFields) fromAPI(v store.HostVolume) {
	m.Name, m.Namespace, m.PluginID = types.StringValue(v.Name), types.StringValue(v.Namespace), types.StringValue(v.PluginID)
	m.NodeID, m.NodePool, m.HostPath = types.StringValue(v.NodeID), types.StringValue(v.NodePool), types.StringValue(v.HostPath)
	m.Parameters, m.Capabilities = tfvalue.MapOrNull(v.Parameters), capabilitiesFromAPI(v.RequestedCapabilities)
	m.CapacityBytes, m.State = bytesOf(v.CapacityBytes), types.StringValue(v.State)
}

// createdHost is nomad_dynamic_host_volume.
type createdHost struct {
	hostFields
	requestedSizes
	Constraints []constraintModel `tfsdk:"constraint"`
}

type constraintModel struct {
	Attribute types.String `tfsdk:"attribute"`
	Operator  types.String `tfsdk:"operator"`
	Value     types.String `tfsdk:"value"`
}

const defaultOperator = "="

func (m *createdHost) ToAPI() (v store.HostVolume, err error) {
	v = m.toAPI()
	for _, c := range m.Constraints {
		v.Constraints = append(v.Constraints, store.HostConstraint{
			LTarget: c.Attribute.ValueString(), Operand: cmp.Or(c.Operator.ValueString(), defaultOperator), RTarget: c.Value.ValueString(),
		})
	}
	v.RequestedCapacityMinBytes, v.RequestedCapacityMaxBytes, err = m.parse()
	return v, err
}

func (m *createdHost) FromAPI(v store.HostVolume) {
	m.fromAPI(v)
	m.set(v.RequestedCapacityMinBytes, v.RequestedCapacityMaxBytes)
	m.Capacity, m.Constraints = types.StringValue(v.CapacityBytes.Rounded()), constraintsFromAPI(v.Constraints)
}

func constraintsFromAPI(all []store.HostConstraint) []constraintModel {
	blocks := []constraintModel{}
	for _, c := range all {
		blocks = append(blocks, constraintModel{types.StringValue(c.LTarget), types.StringValue(c.Operand), types.StringValue(c.RTarget)})
	}
	return blocks
}

// registeredHost is nomad_dynamic_host_volume_registration.
type registeredHost struct {
	hostFields
	MinBytes    types.Int64 `tfsdk:"capacity_min_bytes"`
	MaxBytes    types.Int64 `tfsdk:"capacity_max_bytes"`
	Constraints types.List  `tfsdk:"constraint"`
}

var constraintType = types.ObjectType{
	AttrTypes: map[string]attr.Type{"attribute": types.StringType, "operator": types.StringType, "value": types.StringType},
}

func (m *registeredHost) ToAPI() (v store.HostVolume, err error) {
	v = m.toAPI()
	v.RequestedCapacityMinBytes, v.RequestedCapacityMaxBytes = sizeOf(m.MinBytes), sizeOf(m.MaxBytes)
	v.CapacityBytes, err = store.ParseSize(m.Capacity.ValueString())
	return v, err
}

func (m *registeredHost) FromAPI(v store.HostVolume) {
	m.fromAPI(v)
	m.Capacity = sizeText(v.CapacityBytes)
	m.MinBytes = bytesOf(v.RequestedCapacityMinBytes)
	m.MaxBytes = bytesOf(v.RequestedCapacityMaxBytes)
	m.Constraints, _ = types.ListValueFrom(context.Background(), constraintType, constraintsFromAPI(v.Constraints)) // The two agree.
}
