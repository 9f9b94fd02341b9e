package volume

import (
	"github.com/hashicorp/terraform-plugin-framework-validators/listvalidator"
	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/store"
	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/tfvalue"
)

var topologyType = types.ObjectType{AttrTypes: map[string]attr.Type{"segments": types.MapType{ElemType: types.StringType}}}

type createdRequest struct {
	Required  []places `tfsdk:"required"`
	Preferred []places `tfsdk:"preferred"`
}

type registeredRequest struct {
	Required []places `tfsdk:"required"`
}

type places struct {
	Topologies []topologyModel `tfsdk:"topology"`
}

type topologyModel struct {
	Segments types.Map `tfsdk:"segments"`
}

func topologyRequestBlock(description string, kinds map[string]string) schema.Block {
	atMostOne := []validator.List{listvalidator.SizeAtMost(1)}
	blocks := map[string]schema.Block{}
	for name, about := range kinds {
		blocks[name] = schema.ListNestedBlock{
			MarkdownDescription: about + " At most one block.", Validators: atMostOne,
			NestedObject: schema.NestedBlockObject{Blocks: map[string]schema.Block{"topology": schema.ListNestedBlock{
				MarkdownDescription: "One place, such as a zone or a rack.",
				NestedObject: schema.NestedBlockObject{Attributes: map[string]schema.Attribute{"segments": schema.MapAttribute{
					Required: true, ElementType: types.StringType,
					MarkdownDescription: "The place in the plugin's terms, such as `{ zone = \"a\" }`.",
				}}},
			}}},
		}
	}
	return schema.ListNestedBlock{
		MarkdownDescription: description + " At most one block.", Validators: atMostOne,
		NestedObject: schema.NestedBlockObject{Blocks: blocks},
	}
}

func requestToAPI(required, preferred []places) *store.TopologyRequest {
	request := store.TopologyRequest{Required: placesToAPI(required), Preferred: placesToAPI(preferred)}
	if len(request.Required)+len(request.Preferred) == 0 {
		return nil
	}
	return &request
}

func placesToAPI(blocks []places) (all []store.Topology) {
	for _, block := range blocks {
		for _, place := range block.Topologies {
			all = append(all, store.Topology{Segments: tfvalue.StringMap(place.Segments)})
		}
	}
	return all
}

func placesFromAPI(all []store.Topology) []places {
	if len(all) == 0 {
		return []places{}
	}
	var block places
	for _, place := range all {
		block.Topologies = append(block.Topologies, topologyModel{tfvalue.MapValue(place.Segments)})
	}
	return []places{block}
}

// topologiesValue drops the empty ones that Nomad puts before a plugin's.
func topologiesValue(all []store.Topology) types.List {
	elements := []attr.Value{}
	for _, place := range all {
		if len(place.Segments) > 0 {
			elements = append(elements,
				types.ObjectValueMust(topologyType.AttrTypes, map[string]attr.Value{"segments": tfvalue.MapValue(place.Segments)}))
		}
	}
	return types.ListValueMust(topologyType, elements)
}
