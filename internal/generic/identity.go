package generic

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/hashicorp/nomad/api"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/identityschema"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/store"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/tfvalue"
)

const namespaceAttribute = "namespace"

// An Identity says which attributes name an object. It gives the id, the import ID and the resource identity.
type Identity struct {
	name                 string
	namespaced, assigned bool
	// only is the ID of the one object that the type has.
	only string
	// bare keeps the namespace out of the id.
	bare bool
}

// Named is for an object whose name the user gives in this argument.
func Named(argument string) Identity { return Identity{name: argument} }

// ServerAssigned is for an object whose id Nomad chooses at its creation.
func ServerAssigned() Identity { return Identity{name: idAttribute, assigned: true, bare: true} }

// Singleton is for an object that each cluster has one of.
func Singleton(id string) Identity { return Identity{name: idAttribute, only: id} }

// InNamespace adds the argument namespace. The import ID is then NAME@NAMESPACE.
func (i Identity) InNamespace() Identity {
	i.namespaced = true
	return i
}

// WithBareID keeps the namespace out of the attribute id.
func (i Identity) WithBareID() Identity {
	i.bare = true
	return i
}

// arguments are the attributes of the identity that the user sets.
func (i Identity) arguments() (names []string) {
	if i.name != idAttribute {
		names = append(names, i.name)
	}
	if i.namespaced {
		names = append(names, namespaceAttribute)
	}
	return names
}

// key reads a state, a plan or a resource identity, which share the names.
func (i Identity) key(raw tftypes.Value) store.ObjectKey {
	all := tfvalue.MembersOf(raw)
	key := store.ObjectKey{Name: cmp.Or(i.only, tfvalue.StringOf(all[i.name]))}
	if i.namespaced {
		key.Namespace = cmp.Or(tfvalue.StringOf(all[namespaceAttribute]), api.DefaultNamespace)
	}
	return key
}

func (i Identity) members(key store.ObjectKey) tfvalue.Members {
	all := tfvalue.Members{i.name: tftypes.NewValue(tftypes.String, key.Name)}
	if i.namespaced {
		all[namespaceAttribute] = tftypes.NewValue(tftypes.String, key.Namespace)
	}
	return all
}

func (i Identity) id(key store.ObjectKey) tftypes.Value {
	if i.bare {
		return tftypes.NewValue(tftypes.String, key.Name)
	}
	return tftypes.NewValue(tftypes.String, i.importID(key))
}

func (i Identity) importID(key store.ObjectKey) string {
	if i.namespaced {
		return key.Name + "@" + key.Namespace
	}
	return key.Name
}

func (i Identity) schema(noun string) identityschema.Schema {
	attributes := map[string]identityschema.Attribute{
		i.name: identityschema.StringAttribute{RequiredForImport: true, Description: fmt.Sprintf("The `%s` of the %s.", i.name, noun)},
	}
	if i.namespaced {
		attributes[namespaceAttribute] = identityschema.StringAttribute{
			OptionalForImport: true, Description: fmt.Sprintf("The namespace of the %s. Default: `default`.", noun),
		}
	}
	return identityschema.Schema{Attributes: attributes}
}

func (i Identity) set(ctx context.Context, identity *tfsdk.ResourceIdentity, key store.ObjectKey) {
	identity.Raw = tftypes.NewValue(identity.Schema.Type().TerraformType(ctx), i.members(key))
}

// imported takes an import by ID or by identity.
func (i Identity) imported(req resource.ImportStateRequest) (key store.ObjectKey, err error) {
	given := req.ID
	switch {
	case req.ID == "" && req.Identity != nil:
		key, given = i.key(req.Identity.Raw), tfvalue.StringOf(tfvalue.MembersOf(req.Identity.Raw)[i.name])
	case i.namespaced:
		key.Name, key.Namespace, err = SplitNamespace(req.ID)
	default:
		key.Name = req.ID
	}
	switch {
	case given == "":
		return key, fmt.Errorf("the import does not say what to import; give its %s", i.name)
	case i.only != "" && given != i.only:
		return key, fmt.Errorf("a cluster has only one of this type, and its import ID is %q", i.only)
	}
	return key, err
}

// SplitNamespace reads NAME or NAME@NAMESPACE. A name may hold an @, but a namespace cannot.
func SplitNamespace(id string) (name, namespace string, err error) {
	name, namespace = id, api.DefaultNamespace
	if at := strings.LastIndex(id, "@"); at >= 0 {
		name, namespace = id[:at], id[at+1:]
	}
	if name == "" || namespace == "" {
		return "", "", fmt.Errorf("the import ID %q is incomplete; write NAME or NAME@NAMESPACE", id)
	}
	return name, namespace, nil
}
