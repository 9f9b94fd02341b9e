package job

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/identityschema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/job/stored"
)

// jobIdentity is the resource identity, for the framework and for the wire.
type jobIdentity struct {
	ID        *string `tfsdk:"id" msgpack:"id"`
	Namespace *string `tfsdk:"namespace" msgpack:"namespace"`
	Region    *string `tfsdk:"region" msgpack:"region"`
}

func identityOf(key stored.Key) jobIdentity {
	i := jobIdentity{ID: &key.ID, Namespace: &key.Namespace}
	if key.Region != "" {
		i.Region = &key.Region
	}
	return i
}

func (i jobIdentity) key() stored.Key {
	var m jobModel
	m.ID, m.Namespace, m.Region = types.StringPointerValue(i.ID), types.StringPointerValue(i.Namespace), types.StringPointerValue(i.Region)
	return m.key()
}

func (*jobResource) IdentitySchema(_ context.Context, _ resource.IdentitySchemaRequest, resp *resource.IdentitySchemaResponse) {
	resp.IdentitySchema = identityschema.Schema{Attributes: map[string]identityschema.Attribute{
		"id":        identityschema.StringAttribute{RequiredForImport: true, Description: "The job's ID."},
		"namespace": identityschema.StringAttribute{OptionalForImport: true, Description: "The job's namespace. Default: `default`."},
		"region":    identityschema.StringAttribute{OptionalForImport: true, Description: "The job's region. Default: the provider's."},
	}}
}
