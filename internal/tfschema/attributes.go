// Package tfschema has the attributes and validators that several types share.
package tfschema

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework-timeouts/resource/timeouts"
	"github.com/hashicorp/terraform-plugin-framework-validators/int64validator"
	"github.com/hashicorp/terraform-plugin-framework-validators/listvalidator"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/booldefault"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/defaults"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/listdefault"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/mapdefault"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/setdefault"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringdefault"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"
)

// RequiredString is an argument that has to be set.
func RequiredString(description string, validators ...validator.String) schema.StringAttribute {
	return schema.StringAttribute{Required: true, MarkdownDescription: description, Validators: validators}
}

// PlainString is an argument that stays null when it is omitted.
func PlainString(description string, validators ...validator.String) schema.StringAttribute {
	return schema.StringAttribute{Optional: true, MarkdownDescription: description, Validators: validators}
}

// PlainBool is an argument that stays null when it is omitted.
func PlainBool(description string) schema.BoolAttribute {
	return schema.BoolAttribute{Optional: true, MarkdownDescription: description}
}

// OptionalString is "" when it is omitted, as in the official provider.
func OptionalString(description string, validators ...validator.String) schema.StringAttribute {
	return StringWithDefault("", description, validators...)
}

// StringWithDefault has the fallback when it is omitted.
func StringWithDefault(fallback, description string, validators ...validator.String) schema.StringAttribute {
	return schema.StringAttribute{
		Optional: true, Computed: true, Default: stringdefault.StaticString(fallback), MarkdownDescription: description,
		Validators: validators,
	}
}

// NullableString is null when it is omitted. It is computed for the reason that OptionalList gives.
func NullableString(description string, validators ...validator.String) schema.StringAttribute {
	return schema.StringAttribute{
		Optional: true, Computed: true, Default: nullDefault{}, MarkdownDescription: description, Validators: validators,
	}
}

type nullDefault struct{}

func (nullDefault) Description(context.Context) string         { return "is null when omitted" }
func (nullDefault) MarkdownDescription(context.Context) string { return "is null when omitted" }

func (nullDefault) DefaultString(_ context.Context, _ defaults.StringRequest, resp *defaults.StringResponse) {
	resp.PlanValue = types.StringNull()
}

func (nullDefault) DefaultInt64(_ context.Context, _ defaults.Int64Request, resp *defaults.Int64Response) {
	resp.PlanValue = types.Int64Null()
}

// NullableNumber is like NullableString, and may not be below least.
func NullableNumber(description string, least int64) schema.Attribute {
	return schema.Int64Attribute{
		Optional: true, Computed: true, Default: nullDefault{}, MarkdownDescription: description,
		Validators: []validator.Int64{int64validator.AtLeast(least)},
	}
}

// OptionalBool is false when it is omitted.
func OptionalBool(description string) schema.BoolAttribute {
	return schema.BoolAttribute{Optional: true, Computed: true, Default: booldefault.StaticBool(false), MarkdownDescription: description}
}

// PlainNumber is null when it is omitted, and may not be below least.
func PlainNumber(description string, least int64) schema.Attribute {
	atLeast := []validator.Int64{int64validator.AtLeast(least)}
	return schema.Int64Attribute{Optional: true, MarkdownDescription: description, Validators: atLeast}
}

// AssignedString is a value that Nomad gives an object at its creation, and keeps.
func AssignedString(description string) schema.StringAttribute {
	return schema.StringAttribute{
		Computed: true, MarkdownDescription: description, PlanModifiers: []planmodifier.String{stringplanmodifier.UseStateForUnknown()},
	}
}

// WriteOnlyVersion is the companion of the write-only argument with this name.
func WriteOnlyVersion(name string, validators ...validator.Int64) schema.Attribute {
	return schema.Int64Attribute{
		Optional: true, Computed: true, Validators: validators,
		MarkdownDescription: "Change this to write a new `" + name + "`. If it is omitted, it starts at 1 and rises " +
			"whenever that value changes, for which the state keeps a salted hash.",
	}
}

// ForcesReplacement is for an argument that Nomad cannot change. Another spelling of its value is still no change.
func ForcesReplacement(attribute schema.StringAttribute) schema.StringAttribute {
	attribute.PlanModifiers = append(attribute.PlanModifiers, stringplanmodifier.RequiresReplace())
	return attribute
}

// OptionalList holds strings, and is null when it is omitted. Like the two below, it is
// computed only so that a plan may keep the empty value that the official provider stores.
func OptionalList(description string) schema.ListAttribute {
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
func OptionalMap(description string) schema.MapAttribute {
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

// ComputedString is a result. Like the others here, it serves the schema of a data source too.
func ComputedString(description string) schema.Attribute {
	return schema.StringAttribute{Computed: true, MarkdownDescription: description}
}

// ComputedBool is a result.
func ComputedBool(description string) schema.Attribute {
	return schema.BoolAttribute{Computed: true, MarkdownDescription: description}
}

// ComputedNumber is a result.
func ComputedNumber(description string) schema.Attribute {
	return schema.Int64Attribute{Computed: true, MarkdownDescription: description}
}

// ComputedStrings is a result that is a list.
func ComputedStrings(description string) schema.Attribute {
	return schema.ListAttribute{Computed: true, ElementType: types.StringType, MarkdownDescription: description}
}

// ComputedObjects is a list of objects. Unlike a list with an element type, it has a description for each of their attributes.
func ComputedObjects(description string, attributes map[string]schema.Attribute) schema.Attribute {
	return schema.ListNestedAttribute{
		Computed: true, MarkdownDescription: description, NestedObject: schema.NestedAttributeObject{Attributes: attributes},
	}
}

// AboutTimeouts describes the block timeouts, which its library does not.
const AboutTimeouts = "How long to wait, as durations such as `90s` or `10m`."

// Timeouts is the block of that name. It has an argument for each operation whose wait is described.
func Timeouts(ctx context.Context, aboutCreate, aboutUpdate, aboutDelete string) schema.Block {
	block, _ := timeouts.Block(ctx, timeouts.Opts{
		Create: aboutCreate != "", Update: aboutUpdate != "", Delete: aboutDelete != "",
		CreateDescription: aboutCreate, UpdateDescription: aboutUpdate, DeleteDescription: aboutDelete,
	}).(schema.SingleNestedBlock)
	block.MarkdownDescription = AboutTimeouts
	return block
}
