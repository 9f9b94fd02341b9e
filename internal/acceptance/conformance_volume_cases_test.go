package acceptance

import (
	"cmp"
	"strings"

	"github.com/hashicorp/nomad/api"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/dev/acctest"
)

// csiCase registers the volume if it is given an external_id. The deprecated types share all that the refusals run through.
func csiCase(current bool, externalID string) conformanceCase {
	return conformanceCase{
		agent: acctest.Own{Client: true, SameNode: true}, prepare: (*acctest.Project).StartPlugin, object: current, importID: fixedID("subject@default"),
		arguments: externalID + `
			volume_id = "subject"
			name      = "subject"
			plugin_id = "memory"
			mount_options { fs_type = "one" }
			capability {
			  access_mode     = "single-node-writer"
			  attachment_mode = "file-system"
			}`,
		live: func(p *acctest.Project) (words []string) {
			for _, v := range p.CSIVolumes() {
				words = append(words, v.MountOptions.FSType)
			}
			return words
		},
		write: func(p *acctest.Project, word string) {
			v := &api.CSIVolume{
				ID: "subject", Name: "subject", PluginID: acctest.PluginID, MountOptions: &api.CSIMountOptions{FSType: word},
				RequestedCapabilities: []*api.CSIVolumeCapability{{AccessMode: api.CSIVolumeAccessModeSingleNodeWriter, AttachmentMode: api.CSIVolumeAttachmentModeFilesystem}},
			}
			if externalID == "" {
				acctest.Answer(p.Nomad.API.CSIVolumes().Create(v, nil))(p.T)
				return
			}
			v.ExternalID = "disk"
			// The client's own method wants an answer, which older releases do not give.
			_, err := p.Nomad.API.Raw().Write("/v1/volume/csi/subject", api.CSIVolumeRegisterRequest{Volumes: []*api.CSIVolume{v}}, nil, nil)
			acctest.Check(p.T, err)
		},
	}
}

// A host volume has no free text that can be changed, so an access mode stands for each word.
var hostModes = map[string]api.HostVolumeAccessMode{
	"one": api.HostVolumeAccessModeSingleNodeWriter, "two": api.HostVolumeAccessModeSingleNodeReader,
	outside: api.HostVolumeAccessModeSingleNodeSingleWriter, "theirs": api.HostVolumeAccessModeSingleNodeMultiWriter,
}

func hostCase(source string) conformanceCase {
	return conformanceCase{
		agent: acctest.Own{Client: true, SameNode: true, Since: acctest.HostVolumesSince}, object: true, assigned: true,
		importID: func(p *acctest.Project) string { return p.HostVolumes()[0].ID + "@default" },
		arguments: source + `
			name    = "subject"
			node_id = local.node
			capability {
			  access_mode     = "one" == lower("TWO") ? "single-node-reader-only" : "single-node-writer"
			  attachment_mode = "file-system"
			}`,
		live: func(p *acctest.Project) (words []string) {
			for _, v := range p.HostVolumes() {
				for word, mode := range hostModes {
					if v.RequestedCapabilities[0].AccessMode == mode {
						words = append(words, word)
					}
				}
			}
			return words
		},
		write: func(p *acctest.Project, word string) {
			v := cmp.Or(append(p.HostVolumes(), &api.HostVolume{Name: "subject", NodeID: p.Nomad.NodeID, HostPath: "/tmp"})...)
			v.RequestedCapabilities = []*api.HostVolumeCapability{{AccessMode: hostModes[word], AttachmentMode: api.HostVolumeAttachmentModeFilesystem}}
			if strings.Contains(source, "mkdir") {
				v.PluginID = "mkdir"
				acctest.Answer(p.Nomad.API.HostVolumes().Create(&api.HostVolumeCreateRequest{Volume: v}, nil))(p.T)
			} else {
				acctest.Answer(p.Nomad.API.HostVolumes().Register(&api.HostVolumeRegisterRequest{Volume: v}, nil))(p.T)
			}
		},
	}
}
