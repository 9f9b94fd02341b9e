package volume

import (
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/generic"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/store"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/tfvalue"
)

// csiFields are what the four CSI types share.
type csiFields struct {
	requestedSizes
	VolumeID         types.String        `tfsdk:"volume_id"`
	Namespace        types.String        `tfsdk:"namespace"`
	Name             types.String        `tfsdk:"name"`
	PluginID         types.String        `tfsdk:"plugin_id"`
	ExternalID       types.String        `tfsdk:"external_id"`
	Parameters       types.Map           `tfsdk:"parameters"`
	Context          types.Map           `tfsdk:"context"`
	Secrets          types.Map           `tfsdk:"secrets"`
	SecretsWO        types.Map           `tfsdk:"secrets_wo"`
	SecretsWOVersion types.Int64         `tfsdk:"secrets_wo_version"`
	Capabilities     []capabilityModel   `tfsdk:"capability"`
	MountOptions     []mountOptionsModel `tfsdk:"mount_options"`

	Capacity            types.Int64  `tfsdk:"capacity"`
	Schedulable         types.Bool   `tfsdk:"schedulable"`
	Provider            types.String `tfsdk:"plugin_provider"`
	ProviderVersion     types.String `tfsdk:"plugin_provider_version"`
	ControllerRequired  types.Bool   `tfsdk:"controller_required"`
	ControllersHealthy  types.Int64  `tfsdk:"controllers_healthy"`
	ControllersExpected types.Int64  `tfsdk:"controllers_expected"`
	NodesHealthy        types.Int64  `tfsdk:"nodes_healthy"`
	NodesExpected       types.Int64  `tfsdk:"nodes_expected"`
	Topologies          types.List   `tfsdk:"topologies"`
}

type mountOptionsModel struct {
	FSType         types.String `tfsdk:"fs_type"`
	Flags          types.List   `tfsdk:"mount_flags"`
	FlagsWO        types.List   `tfsdk:"mount_flags_wo"`
	FlagsWOVersion types.Int64  `tfsdk:"mount_flags_wo_version"`
}

func (o mountOptionsModel) flags() []string {
	return append(tfvalue.Strings(o.Flags), tfvalue.Strings(o.FlagsWO)...)
}

func (m *csiFields) toAPI() (v store.CSIVolume, err error) {
	v.CSIRequest = store.CSIRequest{
		ID: m.VolumeID.ValueString(), Namespace: namespaceOf(m.Namespace), Name: m.Name.ValueString(), PluginID: m.PluginID.ValueString(),
		ExternalID: m.ExternalID.ValueString(), RequestedCapabilities: capabilitiesToAPI(m.Capabilities),
		Parameters: tfvalue.StringMap(m.Parameters), Context: tfvalue.StringMap(m.Context), Secrets: tfvalue.StringMap(m.Secrets),
	}
	maps.Copy(v.Secrets, tfvalue.StringMap(m.SecretsWO))
	for _, o := range m.MountOptions {
		v.MountOptions = &store.MountOptions{FSType: o.FSType.ValueString(), MountFlags: o.flags()}
	}
	v.Capacity = sizeOf(m.Capacity)
	v.RequestedCapacityMin, v.RequestedCapacityMax, err = m.parse()
	v.Unsized = v.RequestedCapacityMin+v.RequestedCapacityMax == 0
	if v.Unsized {
		v.RequestedCapacityMin, v.RequestedCapacityMax = sizeOf(m.MinBytes), sizeOf(m.MaxBytes)
	}
	return v, err
}

func (m *csiFields) fromAPI(v store.CSIVolume) {
	m.VolumeID, m.Namespace, m.Name = types.StringValue(v.ID), types.StringValue(v.Namespace), types.StringValue(v.Name)
	m.PluginID, m.ExternalID = types.StringValue(v.PluginID), types.StringValue(v.ExternalID)
	m.Parameters, m.Context = tfvalue.MapOrNull(v.Parameters), tfvalue.MapValue(v.Context)
	m.Secrets = tfvalue.MapOrNull(tfvalue.StringMap(m.Secrets))
	m.Capabilities = capabilitiesFromAPI(distinct(v.RequestedCapabilities))
	m.setMountOptions(v.Mount().FSType)

	// Without a size in the configuration, someone else's growing the volume is no drift.
	least, most, _ := m.parse()
	unsized := least+most == 0 && !m.Min.IsUnknown()
	m.set(v.RequestedCapacityMin, v.RequestedCapacityMax)
	if unsized {
		m.Min, m.Max = types.StringNull(), types.StringNull()
	}

	m.Capacity = bytesOf(v.Capacity)
	m.Schedulable = types.BoolValue(v.Schedulable)
	m.ControllerRequired = types.BoolValue(v.ControllerRequired)
	m.Provider, m.ProviderVersion = types.StringValue(v.Provider), types.StringValue(v.ProviderVersion)
	m.ControllersHealthy, m.ControllersExpected = types.Int64Value(v.ControllersHealthy), types.Int64Value(v.ControllersExpected)
	m.NodesHealthy, m.NodesExpected = types.Int64Value(v.NodesHealthy), types.Int64Value(v.NodesExpected)
	m.Topologies = topologiesValue(v.Topologies)
}

// distinct is for a set, which cannot hold what Nomad's list may.
func distinct(all []store.Capability) (kept []store.Capability) {
	for _, c := range all {
		if !slices.Contains(kept, c) {
			kept = append(kept, c)
		}
	}
	return kept
}

// setMountOptions keeps the flags, which Nomad hides.
func (m *csiFields) setMountOptions(fsType string) {
	block := mountOptionsModel{Flags: types.ListNull(types.StringType), FlagsWO: types.ListNull(types.StringType)}
	if len(m.MountOptions) > 0 {
		block = m.MountOptions[0]
	}
	block.FSType = tfvalue.TextOrNull(fsType)
	if len(block.Flags.Elements()) == 0 {
		block.Flags = types.ListNull(types.StringType)
	}
	m.MountOptions = []mountOptionsModel{}
	if fsType != "" || !block.Flags.IsNull() || !block.FlagsWOVersion.IsNull() {
		m.MountOptions = []mountOptionsModel{block}
	}
}

// Nomad shows whether a volume has flags, but not whether it has secrets.
const mountFlags = "mount flags"

func (m csiFields) hidden() []string {
	if slices.ContainsFunc(m.MountOptions, func(o mountOptionsModel) bool { return len(o.flags()) > 0 || !o.FlagsWOVersion.IsNull() }) {
		return []string{mountFlags}
	}
	return nil
}

func (m csiFields) unstated() []string {
	if m.Secrets.IsNull() && m.SecretsWO.IsNull() {
		return []string{"secrets"}
	}
	return nil
}

func lostFlags(live, planned store.CSIVolume) []string {
	if len(live.Mount().MountFlags) > 0 && len(planned.Mount().MountFlags) == 0 {
		return []string{mountFlags}
	}
	return nil
}

func incomparableSecrets(live, planned store.CSIVolume) (names []string) {
	if len(live.Mount().MountFlags)+len(planned.Mount().MountFlags) > 0 {
		names = append(names, generic.Incomparable(mountFlags))
	}
	if len(planned.Secrets) > 0 {
		names = append(names, generic.Incomparable("secrets"))
	}
	return names
}

// createdCSI is nomad_csi_volume.
type createdCSI struct {
	csiFields
	SnapshotID      types.String     `tfsdk:"snapshot_id"`
	CloneID         types.String     `tfsdk:"clone_id"`
	TopologyRequest []createdRequest `tfsdk:"topology_request"`
}

func (m *createdCSI) ToAPI() (store.CSIVolume, error) {
	v, err := m.toAPI()
	v.SnapshotID, v.CloneID = m.SnapshotID.ValueString(), m.CloneID.ValueString()
	for _, request := range m.TopologyRequest {
		v.RequestedTopologies = requestToAPI(request.Required, request.Preferred)
	}
	return v, err
}

func (m *createdCSI) FromAPI(v store.CSIVolume) {
	m.fromAPI(v)
	m.SnapshotID, m.CloneID, m.TopologyRequest = tfvalue.TextOrNull(v.SnapshotID), tfvalue.TextOrNull(v.CloneID), []createdRequest{}
	if request := v.Placement(); len(request.Required)+len(request.Preferred) > 0 {
		m.TopologyRequest = []createdRequest{{placesFromAPI(request.Required), placesFromAPI(request.Preferred)}}
	}
}

// registeredCSI is nomad_csi_volume_registration.
type registeredCSI struct {
	csiFields
	TopologyRequest []registeredRequest `tfsdk:"topology_request"`
}

func (m *registeredCSI) ToAPI() (store.CSIVolume, error) {
	v, err := m.toAPI()
	for _, request := range m.TopologyRequest {
		v.RequestedTopologies = requestToAPI(request.Required, nil)
	}
	return v, err
}

func (m *registeredCSI) FromAPI(v store.CSIVolume) {
	m.fromAPI(v)
	m.TopologyRequest = []registeredRequest{}
	if len(v.Placement().Required) > 0 {
		m.TopologyRequest = []registeredRequest{{placesFromAPI(v.Placement().Required)}}
	}
}
