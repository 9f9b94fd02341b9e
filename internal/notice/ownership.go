package notice

import (
	"fmt"
	"strings"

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

// MovedBlock is indented like an ImportBlock. A provider never learns an address, so it says where the user finds them.
const MovedBlock = "  moved {\n    from = OLD_ADDRESS\n    to   = NEW_ADDRESS\n  }\n\n" +
	`OLD_ADDRESS is the one that "terraform state list" prints, and that your configuration no longer has. ` +
	`NEW_ADDRESS is the one that it has now, such as nomad_job.web or module.shop.nomad_job.this["web"].`

// NameTaken refuses a create, and gives the import block. The noun is the type's, and the thing is its name in full.
// Without differences, the thing is equal to the planned one, as far as the plan can tell.
func NameTaken(noun, thing string, differences []string, importBlock string) *Notice {
	finding := ", which differs in: " + strings.Join(differences, ", ") + ". A create would overwrite it"
	otherwise := ""
	if len(differences) == 0 {
		finding = ". It may belong to another state, and a destroy of this resource would remove it"
		otherwise = " If an apply of this very state was killed, or lost Nomad, before it had saved what it created, " +
			"apply once with adopt_existing = true in the provider block."
	}
	return New("The "+noun+" exists already", "Nomad already has %s%s, so it was left as it is.\n\n%s%s",
		thing, finding, ImportAdvice(noun, importBlock), otherwise)
}

// ImportAdvice names the ways out of a name that is taken.
func ImportAdvice(noun, importBlock string) string {
	return fmt.Sprintf("To manage the existing %s, add this import block, with the resource's name:\n\n%s\n\n"+
		"Otherwise choose another name, or check the provider's address. If you have renamed its resource, add a moved block.",
		noun, importBlock)
}

// Adopted reports a create that has taken over an equal thing.
func Adopted(noun, thing string) *Notice {
	return New("An existing "+noun+" was adopted", "Nomad already had %s, just as it is configured. This resource manages it now, and "+
		`its destroy will remove it. If it belongs to another state, drop it from this one with "terraform state rm".`, thing)
}
