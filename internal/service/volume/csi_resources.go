package volume

import (
	"context"
	"maps"

	"github.com/hashicorp/nomad/api"
	"github.com/hashicorp/terraform-plugin-framework-validators/listvalidator"
	"github.com/hashicorp/terraform-plugin-framework-validators/mapvalidator"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/booldefault"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/listplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/mapplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/generic"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/store"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/tfschema"
)

// CSIResource is nomad_csi_volume.
var CSIResource = generic.NewResource(owningDisk(generic.Definition[createdCSI, store.CSIVolume]{
	Name: "csi_volume", Formerly: "external_volume", Schema: createdSchema,
	Listing: csiListing("Adopted under this type, a volume loses its data when it is destroyed."),
}))

// CSIRegistrationResource is nomad_csi_volume_registration.
var CSIRegistrationResource = generic.NewResource(csiDefinition(generic.Definition[registeredCSI, store.CSIVolume]{
	Name: "csi_volume_registration", Formerly: "volume", Schema: registeredSchema,
	Listing: csiListing("Adopted under this type, a volume keeps its data when it is destroyed."),
}))

func csiListing(consequence string) *generic.Listing {
	return &generic.Listing{
		Find: store.FindCSIVolumes, PrefixOf: "volume_id",
		Description: "Finds all CSI volumes: Nomad does not record whether one was created or registered, " +
			"so query only one of the two types. " + consequence,
	}
}

type csiModel interface {
	hidden() []string
	unstated() []string
}

func csiDefinition[M csiModel](definition generic.Definition[M, store.CSIVolume]) generic.Definition[M, store.CSIVolume] {
	definition.Store, definition.Identity = store.RegisteredCSIVolumes, generic.Named("volume_id").InNamespace().WithBareID()
	definition.Rules.Check, definition.Reports.Forecast = store.CheckCSIVolume, generic.Asking(store.ForecastCSIUpdate)
	definition.DestroySwitch = destroySwitch
	definition.Storage = &generic.Storage[store.CSIVolume]{Obstacles: store.CSIObstacles, Pending: store.CSIPending, Disk: store.CSIDisk}
	definition.Hidden = generic.Hidden[M, store.CSIVolume]{
		Secrets: M.hidden, Loses: lostFlags, Differences: incomparableSecrets, Unstated: M.unstated,
	}
	return definition
}

func owningDisk[M csiModel](definition generic.Definition[M, store.CSIVolume]) generic.Definition[M, store.CSIVolume] {
	definition = csiDefinition(definition)
	definition.Store, definition.Reports.Forecast, definition.Storage.OwnsData = store.CreatedCSIVolumes, generic.Asking(store.ForecastCSIWrite), true
	return definition
}

const (
	destroySwitch = "deregister_on_destroy"

	aboutReplacing = " A change replaces the volume."
)

var csiAccessModes = []string{
	"single-node-reader-only", "single-node-writer", "multi-node-reader-only", "multi-node-single-writer", "multi-node-multi-writer",
}

func createdSchema(ctx context.Context) schema.Schema {
	s := csiSchema(ctx)
	s.MarkdownDescription = "A volume that a CSI plugin creates. **Destroying or replacing it deletes its data**, " +
		"once no allocation uses it. " +
		"Put the plugin's job in `depends_on`, so that it outlives the volume."
	maps.Copy(s.Attributes, map[string]schema.Attribute{
		"snapshot_id": tfschema.NullableString("The storage provider's ID of a snapshot to start from." + aboutReplacing),
		"clone_id":    tfschema.NullableString("The storage provider's ID of a volume to start from." + aboutReplacing),
		"external_id": tfschema.AssignedString("The storage provider's ID of the disk."),
		"context": schema.MapAttribute{
			Computed: true, ElementType: types.StringType, MarkdownDescription: "What the plugin has noted for its own later use.",
			PlanModifiers: []planmodifier.Map{mapplanmodifier.UseStateForUnknown()},
		},
	})
	s.Blocks["topology_request"] = topologyRequestBlock("Where the plugin is to put the volume."+aboutReplacing, map[string]string{
		"required":  "The places, from at least one of which the volume has to be reachable.",
		"preferred": "The places to try first, in order.",
	})
	return s
}

func registeredSchema(ctx context.Context) schema.Schema {
	s := csiSchema(ctx)
	s.MarkdownDescription = "Tells Nomad of a disk that exists already, and that a CSI plugin can mount. " +
		"Destroying it leaves the disk and its data alone."
	maps.Copy(s.Attributes, map[string]schema.Attribute{
		// Unknown counts too, so that one apply replaces a disk together with its registration.
		"external_id": tfschema.ForcesReplacement(tfschema.RequiredString("The storage provider's ID of the disk. "+
			"A change replaces the registration.", notEmpty)),
		"context": schema.MapAttribute{
			Optional: true, Computed: true, ElementType: types.StringType,
			MarkdownDescription: "What the plugin needs to know to mount the disk. If it is omitted, what Nomad has is kept.",
		},
		destroySwitch: schema.BoolAttribute{
			Optional: true, Computed: true, Default: booldefault.StaticBool(true),
			MarkdownDescription: "Whether a destroy makes Nomad forget the volume. Default: `true`.",
		},
	})
	s.Blocks["topology_request"] = topologyRequestBlock("Where the disk is. A change replaces the registration.", map[string]string{
		"required": "The places from which the disk can be reached.",
	})
	return s
}

func csiSchema(ctx context.Context) schema.Schema {
	secrets := tfschema.OptionalMap("Credentials for the plugin, which each write sends, since Nomad hides and overwrites them. " +
		"They are kept in state, which `secrets_wo` avoids.")
	secrets.Sensitive, secrets.Validators = true, []validator.Map{mapvalidator.ConflictsWith(path.MatchRoot("secrets_wo"))}

	attributes := sizeAttributes(" With neither size, the volume may grow outside Terraform.")
	maps.Copy(attributes, map[string]schema.Attribute{
		"volume_id": tfschema.RequiredString("The ID by which jobs name the volume."+aboutReplacing,
			tfschema.StringRule("Invalid volume ID", store.CheckPathSegment)),
		"namespace": tfschema.StringWithDefault(api.DefaultNamespace, aboutNamespace+aboutReplacing, isNamespace),
		"name": tfschema.RequiredString("The name that the plugin sees. It makes one disk for each name, whatever the `volume_id`." +
			aboutFixed),
		"plugin_id":  tfschema.RequiredString("The ID of the CSI plugin."+aboutReplacing, notEmpty),
		"parameters": tfschema.OptionalMap("Settings for the plugin. They cannot be changed."),

		"secrets": secrets,
		"secrets_wo": schema.MapAttribute{
			Optional: true, WriteOnly: true, ElementType: types.StringType,
			MarkdownDescription: "Credentials for the plugin, in place of `secrets`. They are kept in neither state nor plan.",
		},
		"secrets_wo_version": tfschema.WriteOnlyVersion("secrets_wo"),

		"capacity":                tfschema.ComputedNumber("The volume's size in bytes, if the plugin has told it."),
		"schedulable":             tfschema.ComputedBool("Whether the plugin is healthy enough for a job to use the volume."),
		"plugin_provider":         tfschema.ComputedString(aboutProvider),
		"plugin_provider_version": tfschema.ComputedString(aboutProviderVersion),
		"controller_required":     schema.BoolAttribute{Computed: true, MarkdownDescription: aboutHealth["controller_required"]},
		// Not a nested attribute, on which older CLIs crash when they generate a configuration.
		"topologies": schema.ListAttribute{
			Computed: true, ElementType: topologyType, MarkdownDescription: "The places from which the volume can be reached.",
			PlanModifiers: []planmodifier.List{listplanmodifier.UseStateForUnknown()},
		},
	})
	for _, name := range []string{"controllers_healthy", "controllers_expected", "nodes_healthy", "nodes_expected"} {
		attributes[name] = tfschema.ComputedNumber(aboutHealth[name])
	}
	return schema.Schema{Attributes: attributes, Blocks: map[string]schema.Block{
		"capability": schema.SetNestedBlock{
			MarkdownDescription: "A way in which jobs may use the volume. At least one block.",
			NestedObject:        capabilityObject(csiAccessModes...),
		},
		"mount_options": mountOptionsBlock(true),
		"timeouts":      timeoutsBlock(ctx, "the plugin"),
	}}
}

func mountOptionsBlock(sensitive bool) schema.Block {
	flags := tfschema.OptionalList("Flags for `mount`, such as `noatime`, which each write sends, since Nomad hides them. " +
		"They are kept in state, which `mount_flags_wo` avoids.")
	flags.Sensitive, flags.Validators = sensitive, []validator.List{
		listvalidator.ConflictsWith(path.MatchRelative().AtParent().AtName("mount_flags_wo")),
	}
	return tfschema.AtMostOneBlock("How a file system is mounted. It cannot be changed while the volume is in use.",
		map[string]schema.Attribute{
			"fs_type":     tfschema.NullableString("The type of file system, such as `ext4`. Default: the plugin's."),
			"mount_flags": flags,
			"mount_flags_wo": schema.ListAttribute{
				Optional: true, WriteOnly: true, ElementType: types.StringType,
				MarkdownDescription: "Flags for `mount`, in place of `mount_flags`. They are kept in neither state nor plan.",
			},
			"mount_flags_wo_version": tfschema.WriteOnlyVersion("mount_flags_wo"),
		})
}
