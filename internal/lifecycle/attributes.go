package lifecycle

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework-timeouts/resource/timeouts"
	"github.com/hashicorp/terraform-plugin-framework-validators/listvalidator"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/listdefault"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/mapdefault"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/setdefault"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringdefault"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"
)

// RequiredString is an argument that has to be set.
func RequiredString(description string, validators ...validator.String) schema.Attribute {
	return schema.StringAttribute{Required: true, MarkdownDescription: description, Validators: validators}
}

// OptionalString is "" when it is omitted, as in the official provider.
func OptionalString(description string, validators ...validator.String) schema.Attribute {
	return StringWithDefault("", description, validators...)
}

// StringWithDefault has the fallback when it is omitted.
func StringWithDefault(fallback, description string, validators ...validator.String) schema.Attribute {
	return schema.StringAttribute{Optional: true, Computed: true, Default: stringdefault.StaticString(fallback), MarkdownDescription: description, Validators: validators}
}

// OptionalList holds strings, and is null when it is omitted. Like the two below, it is
// computed only so that a plan may keep the empty value that the official provider stores.
func OptionalList(description string) schema.Attribute {
	return schema.ListAttribute{
		Optional: true, Computed: true, ElementType: types.StringType, MarkdownDescription: description,
		Default: listdefault.StaticValue(types.ListNull(types.StringType)),
	}
}

// OptionalSet holds strings, and is null when it is omitted.
func OptionalSet(description string) schema.Attribute {
	return schema.SetAttribute{
		Optional: true, Computed: true, ElementType: types.StringType, MarkdownDescription: description,
		Default: setdefault.StaticValue(types.SetNull(types.StringType)),
	}
}

// OptionalMap holds strings, and is null when it is omitted.
func OptionalMap(description string) schema.Attribute {
	return schema.MapAttribute{
		Optional: true, Computed: true, ElementType: types.StringType, MarkdownDescription: description,
		Default: mapdefault.StaticValue(types.MapNull(types.StringType)),
	}
}

// AtMostOneBlock is a list, as such blocks are in the official provider.
func AtMostOneBlock(description string, attributes map[string]schema.Attribute) schema.Block {
	return schema.ListNestedBlock{
		MarkdownDescription: description + " At most one block.", Validators: []validator.List{listvalidator.SizeAtMost(1)},
		NestedObject: schema.NestedBlockObject{Attributes: attributes},
	}
}

// DeleteTimeout is the block timeouts, for a type whose delete waits while the object is in use.
func DeleteTimeout(ctx context.Context, description string) schema.Block {
	return timeouts.Block(ctx, timeouts.Opts{Delete: true, DeleteDescription: description + " Default: `5m`."})
}
