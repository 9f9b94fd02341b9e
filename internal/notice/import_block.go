package notice

import (
	"fmt"

	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"
)

// ImportBlock is indented, so that the CLI does not wrap it. A provider never learns the resource's name.
func ImportBlock(resourceType, argument string) string {
	return fmt.Sprintf("  import {\n    to = %s.NAME\n    %s\n  }", resourceType, argument)
}

// ImportByID is an ImportBlock with an id.
func ImportByID(resourceType, id string) string { return ImportBlock(resourceType, "id = "+Quoted(id)) }

// Quoted gives the text as a string of HCL, in which "${" starts no template.
func Quoted(text string) string { return string(hclwrite.TokensForValue(cty.StringVal(text)).Bytes()) }

// SideBySide ends the refusal of a create at apply, where nothing tells a replacement from a new resource.
const SideBySide = "If this is a replacement under create_before_destroy, the old and the new one cannot share a name. " +
	`Apply the edit as an update instead: without -replace, and after "terraform untaint" if the resource is tainted.`
