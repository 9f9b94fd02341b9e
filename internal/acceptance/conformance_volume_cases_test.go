package acceptance

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/hashicorp/nomad/api"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/acctest"
)

var (
	withPlugin = habitat{family: "CSI volumes", agent: acctest.Own{Client: true, SameNode: true}, prepare: (*acctest.Project).StartPlugin}
	withNode   = habitat{family: "host volumes", agent: acctest.Own{Client: true, SameNode: true, Since: acctest.HostVolumesSince}}
)

// csiCase registers the volume if it is given an external_id. The deprecated types share all that the refusals run through.
func csiCase(id string, current bool, externalID string) conformanceCase {
	names := fmt.Sprintf("volume_id = %[1]q\nname = %[1]q", id)
	if externalID != "" {
		names += fmt.Sprintf("\nexternal_id = %q", externalID)
	}
	return conformanceCase{
		writeOnly: []string{
			`mount_options { fs_type = "one" }`,
			"secrets_wo = { key = \"hush\" }\nmount_options {\nfs_type = \"one\"\nmount_flags_wo = [\"noatime\"]\n}",
		},
		habitat: withPlugin, object: current, holdsData: externalID == "", importID: fixedID(id + "@default"),
		arguments: names + `
			plugin_id = "memory"
			mount_options { fs_type = "one" }
			capability {
			  access_mode     = "single-node-writer"
			  attachment_mode = "file-system"
			}`,
		live: func(p *acctest.Project) (words []string) {
			for _, stub := range acctest.Answer(p.Nomad.API.CSIVolumes().List(&api.QueryOptions{Prefix: id}))(p.T) {
				words = append(words, acctest.Answer(p.Nomad.API.CSIVolumes().Info(stub.ID, nil))(p.T).MountOptions.FSType)
			}
			return words
		},
		write: func(p *acctest.Project, word string) {
			v := &api.CSIVolume{
				ID: id, Name: id, PluginID: acctest.PluginID, MountOptions: &api.CSIMountOptions{FSType: word},
				RequestedCapabilities: []*api.CSIVolumeCapability{
					{AccessMode: api.CSIVolumeAccessModeSingleNodeWriter, AttachmentMode: api.CSIVolumeAttachmentModeFilesystem},
				},
			}
			if externalID == "" {
				acctest.Answer(p.Nomad.API.CSIVolumes().Create(v, nil))(p.T)
				return
			}
			v.ExternalID = externalID
			// The client's own method wants an answer, which older releases do not give.
			_, err := p.Nomad.API.Raw().Write("/v1/volume/csi/"+id, api.CSIVolumeRegisterRequest{Volumes: []*api.CSIVolume{v}}, nil, nil)
			acctest.Check(p.T, err)
		},
	}
}

// A host volume has no free text that can be changed, so an access mode stands for each word.
var hostModes = map[string]api.HostVolumeAccessMode{
	"one": api.HostVolumeAccessModeSingleNodeWriter, "two": api.HostVolumeAccessModeSingleNodeReader,
	outside: api.HostVolumeAccessModeSingleNodeSingleWriter, "theirs": api.HostVolumeAccessModeSingleNodeMultiWriter,
}

// hostVolumesNamed reads no others, which another test may be deleting.
func hostVolumesNamed(p *acctest.Project, name string) (volumes []*api.HostVolume) {
	p.T.Helper()
	for _, stub := range acctest.Answer(p.Nomad.API.HostVolumes().List(&api.HostVolumeListRequest{}, nil))(p.T) {
		if stub.Name == name {
			volumes = append(volumes, acctest.Answer(p.Nomad.API.HostVolumes().Get(stub.ID, nil))(p.T))
		}
	}
	return volumes
}

func hostCase(name, source string) conformanceCase {
	return conformanceCase{
		habitat: withNode, object: true, assigned: true, holdsData: strings.Contains(source, "mkdir"),
		importID: func(p *acctest.Project) string { return hostVolumesNamed(p, name)[0].ID + "@default" },
		arguments: source + `
			name    = "` + name + `"
			node_id = local.node
			capability {
			  access_mode     = "one" == lower("TWO") ? "single-node-reader-only" : "single-node-writer"
			  attachment_mode = "file-system"
			}`,
		live: func(p *acctest.Project) (words []string) {
			for _, v := range hostVolumesNamed(p, name) {
				for word, mode := range hostModes {
					if v.RequestedCapabilities[0].AccessMode == mode {
						words = append(words, word)
					}
				}
			}
			return words
		},
		write: func(p *acctest.Project, word string) {
			v := cmp.Or(append(hostVolumesNamed(p, name), &api.HostVolume{Name: name, NodeID: p.Nomad.NodeID, HostPath: "/tmp"})...)
			v.RequestedCapabilities = []*api.HostVolumeCapability{
				{AccessMode: hostModes[word], AttachmentMode: api.HostVolumeAttachmentModeFilesystem},
			}
			if strings.Contains(source, "mkdir") {
				v.PluginID = "mkdir"
				acctest.Answer(p.Nomad.API.HostVolumes().Create(&api.HostVolumeCreateRequest{Volume: v}, nil))(p.T)
			} else {
				acctest.Answer(p.Nomad.API.HostVolumes().Register(&api.HostVolumeRegisterRequest{Volume: v}, nil))(p.T)
			}
		},
	}
}
