package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework-timeouts/resource/timeouts"
	"github.com/hashicorp/terraform-plugin-framework-validators/listvalidator"
	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

// These arguments are computed only so that a plan can keep an empty value from the state.

func optionalText(description string, validators ...validator.String) schema.Attribute {
	return schema.StringAttribute{Optional: true, Computed: true, MarkdownDescription: description, Validators: validators}
}

func optionalList(description string) schema.Attribute {
	return schema.ListAttribute{Optional: true, Computed: true, ElementType: types.StringType, MarkdownDescription: description}
}

func optionalSet(description string) schema.Attribute {
	return schema.SetAttribute{Optional: true, Computed: true, ElementType: types.StringType, MarkdownDescription: description}
}

func optionalMap(description string) schema.Attribute {
	return schema.MapAttribute{Optional: true, Computed: true, ElementType: types.StringType, MarkdownDescription: description}
}

func requiredName(description string) schema.Attribute {
	return schema.StringAttribute{Required: true, MarkdownDescription: description, Validators: []validator.String{stringvalidator.LengthAtLeast(1)}}
}

func singleBlock(description string, attributes map[string]schema.Attribute) schema.Block {
	return schema.ListNestedBlock{
		MarkdownDescription: description + " At most one block.", Validators: []validator.List{listvalidator.SizeAtMost(1)},
		NestedObject: schema.NestedBlockObject{Attributes: attributes},
	}
}

func deleteTimeoutBlock(ctx context.Context) schema.Block {
	return timeouts.Block(ctx, timeouts.Opts{Delete: true, DeleteDescription: "How long to wait for its jobs to finish stopping. Default: `5m`."})
}

func nameAsID(a attributes) string { return a.text("name") }

func idAsName(id string, state attributes) error {
	state.set("name", id)
	return nil
}

// The methods below take a live value. Where that is empty, an omitted argument stays null.

func (a attributes) readText(name, live string) {
	if live != "" || a.has(name) {
		a.set(name, live)
	} else {
		a.set(name, nil)
	}
}

func (a attributes) readTexts(name string, live []string) {
	elements := make([]tftypes.Value, len(live))
	for i, text := range live {
		elements[i] = tftypes.NewValue(tftypes.String, text)
	}
	if len(live) > 0 || a.has(name) {
		a.set(name, elements)
	}
}

func (a attributes) readMap(name string, live map[string]string) {
	entries := map[string]tftypes.Value{}
	for key, value := range a.child(name) {
		// A null entry is not sent, and so does not come back.
		if value.IsNull() {
			entries[key] = value
		}
	}
	for key, text := range live {
		entries[key] = tftypes.NewValue(tftypes.String, text)
	}
	if len(live) > 0 || a.has(name) {
		a.set(name, entries)
	}
}

// readBlock calls read if the state has the block, or Nomad has settings for it.
func (a attributes) readBlock(name string, isSet bool, read func(block attributes)) {
	block := a.block(name)
	if block == nil && !isSet {
		a.set(name, []tftypes.Value{})
		return
	}
	list, _ := a[name].Type().(tftypes.List)
	element, _ := list.ElementType.(tftypes.Object)
	if block == nil {
		block = attributes{}
		for member, typ := range element.AttributeTypes {
			block[member] = tftypes.NewValue(typ, nil)
		}
	}
	read(block)
	a.set(name, []tftypes.Value{tftypes.NewValue(element, map[string]tftypes.Value(block))})
}

func (a attributes) knownTextMap(name string) map[string]string {
	texts := map[string]string{}
	for key, text := range a.textMap(name) {
		if text != nil {
			texts[key] = *text
		}
	}
	return texts
}

func orZero[T any](pointer *T) (value T) {
	if pointer != nil {
		value = *pointer
	}
	return value
}
