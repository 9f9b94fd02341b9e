package volume

import (
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/lifecycle"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/nomad"
)

// csiFields are what the four CSI types share.
type csiFields struct {
	requestedSizes
	VolumeID         types.String   `tfsdk:"volume_id"`
	Namespace        types.String   `tfsdk:"namespace"`
	Name             types.String   `tfsdk:"name"`
	PluginID         types.String   `tfsdk:"plugin_id"`
	ExternalID       types.String   `tfsdk:"external_id"`
	Parameters       types.Map      `tfsdk:"parameters"`
	Context          types.Map      `tfsdk:"context"`
	Secrets          types.Map      `tfsdk:"secrets"`
	SecretsWO        types.Map      `tfsdk:"secrets_wo"`
	SecretsWOVersion types.Int64    `tfsdk:"secrets_wo_version"`
	Capabilities     []capability   `tfsdk:"capability"`
	MountOptions     []mountOptions `tfsdk:"mount_options"`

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

type mountOptions struct {
	FSType         types.String `tfsdk:"fs_type"`
	Flags          types.List   `tfsdk:"mount_flags"`
	FlagsWO        types.List   `tfsdk:"mount_flags_wo"`
	FlagsWOVersion types.Int64  `tfsdk:"mount_flags_wo_version"`
}

func (o mountOptions) flags() []string {
	return append(lifecycle.Strings(o.Flags), lifecycle.Strings(o.FlagsWO)...)
}

func (m *csiFields) toAPI() (v nomad.CSIVolume, err error) {
	v.CSIRequest = nomad.CSIRequest{
		ID: m.VolumeID.ValueString(), Namespace: namespaceOf(m.Namespace), Name: m.Name.ValueString(), PluginID: m.PluginID.ValueString(),
		ExternalID: m.ExternalID.ValueString(), RequestedCapabilities: capabilitiesToAPI(m.Capabilities),
		Parameters: lifecycle.StringMap(m.Parameters), Context: lifecycle.StringMap(m.Context), Secrets: lifecycle.StringMap(m.Secrets),
	}
	maps.Copy(v.Secrets, lifecycle.StringMap(m.SecretsWO))
	for _, o := range m.MountOptions {
		v.MountOptions = &nomad.MountOptions{FSType: o.FSType.ValueString(), MountFlags: o.flags()}
	}
	v.Capacity = sizeOf(m.Capacity)
	v.RequestedCapacityMin, v.RequestedCapacityMax, err = m.parse()
	if v.Unsized = v.RequestedCapacityMin+v.RequestedCapacityMax == 0; v.Unsized {
		v.RequestedCapacityMin, v.RequestedCapacityMax = sizeOf(m.MinBytes), sizeOf(m.MaxBytes)
	}
	return v, err
}

func (m *csiFields) fromAPI(v nomad.CSIVolume) {
	m.VolumeID, m.Namespace, m.Name = types.StringValue(v.ID), types.StringValue(v.Namespace), types.StringValue(v.Name)
	m.PluginID, m.ExternalID = types.StringValue(v.PluginID), types.StringValue(v.ExternalID)
	m.Parameters, m.Context, m.Secrets = mapOrNull(v.Parameters), lifecycle.MapValue(v.Context), mapOrNull(lifecycle.StringMap(m.Secrets))
	m.Capabilities = capabilitiesFromAPI(distinct(v.RequestedCapabilities))
	m.setMountOptions(v.Mount().FSType)

	// Without a size in the configuration, someone else's growing the volume is no drift.
	least, most, _ := m.parse()
	unsized := least+most == 0 && !m.Min.IsUnknown()
	if m.set(v.RequestedCapacityMin, v.RequestedCapacityMax); unsized {
		m.Min, m.Max = types.StringNull(), types.StringNull()
	}

	m.Capacity, m.Schedulable, m.ControllerRequired = bytesOf(v.Capacity), types.BoolValue(v.Schedulable), types.BoolValue(v.ControllerRequired)
	m.Provider, m.ProviderVersion = types.StringValue(v.Provider), types.StringValue(v.ProviderVersion)
	m.ControllersHealthy, m.ControllersExpected = types.Int64Value(v.ControllersHealthy), types.Int64Value(v.ControllersExpected)
	m.NodesHealthy, m.NodesExpected = types.Int64Value(v.NodesHealthy), types.Int64Value(v.NodesExpected)
	m.Topologies = topologiesValue(v.Topologies)
}

// distinct is for a set, which cannot hold what Nomad's list may.
func distinct(all []nomad.Capability) (kept []nomad.Capability) {
	for _, c := range all {
		if !slices.Contains(kept, c) {
			kept = append(kept, c)
		}
	}
	return kept
}

// setMountOptions keeps the flags, which Nomad hides.
func (m *csiFields) setMountOptions(fsType string) {
	block := mountOptions{Flags: types.ListNull(types.StringType), FlagsWO: types.ListNull(types.StringType)}
	if len(m.MountOptions) > 0 {
		block = m.MountOptions[0]
	}
	if block.FSType = lifecycle.TextOrNull(fsType); len(block.Flags.Elements()) == 0 {
		block.Flags = types.ListNull(types.StringType)
	}
	if m.MountOptions = []mountOptions{}; fsType != "" || !block.Flags.IsNull() || !block.FlagsWOVersion.IsNull() {
		m.MountOptions = []mountOptions{block}
	}
}

// Nomad shows whether a volume has flags, but not whether it has secrets.
const mountFlags = "mount flags"

func (m csiFields) hidden() []string {
	if slices.ContainsFunc(m.MountOptions, func(o mountOptions) bool { return len(o.flags()) > 0 || !o.FlagsWOVersion.IsNull() }) {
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

func lostFlags(live, planned nomad.CSIVolume) []string {
	if len(live.Mount().MountFlags) > 0 && len(planned.Mount().MountFlags) == 0 {
		return []string{mountFlags}
	}
	return nil
}

func incomparableSecrets(live, planned nomad.CSIVolume) (names []string) {
	if len(live.Mount().MountFlags)+len(planned.Mount().MountFlags) > 0 {
		names = append(names, lifecycle.Incomparable(mountFlags))
	}
	if len(planned.Secrets) > 0 {
		names = append(names, lifecycle.Incomparable("secrets"))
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

func (m *createdCSI) ToAPI() (nomad.CSIVolume, error) {
	v, err := m.toAPI()
	v.SnapshotID, v.CloneID = m.SnapshotID.ValueString(), m.CloneID.ValueString()
	for _, request := range m.TopologyRequest {
		v.RequestedTopologies = requestToAPI(request.Required, request.Preferred)
	}
	return v, err
}

func (m *createdCSI) FromAPI(v nomad.CSIVolume) {
	m.fromAPI(v)
	m.SnapshotID, m.CloneID, m.TopologyRequest = lifecycle.TextOrNull(v.SnapshotID), lifecycle.TextOrNull(v.CloneID), []createdRequest{}
	if request := v.Placement(); len(request.Required)+len(request.Preferred) > 0 {
		m.TopologyRequest = []createdRequest{{placesFromAPI(request.Required), placesFromAPI(request.Preferred)}}
	}
}

// registeredCSI is nomad_csi_volume_registration.
type registeredCSI struct {
	csiFields
	TopologyRequest []registeredRequest `tfsdk:"topology_request"`
}

func (m *registeredCSI) ToAPI() (nomad.CSIVolume, error) {
	v, err := m.toAPI()
	for _, request := range m.TopologyRequest {
		v.RequestedTopologies = requestToAPI(request.Required, nil)
	}
	return v, err
}

func (m *registeredCSI) FromAPI(v nomad.CSIVolume) {
	m.fromAPI(v)
	if m.TopologyRequest = []registeredRequest{}; len(v.Placement().Required) > 0 {
		m.TopologyRequest = []registeredRequest{{placesFromAPI(v.Placement().Required)}}
	}
}
