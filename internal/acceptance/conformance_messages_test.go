package acceptance

import (
	"fmt"
	"strings"
	"testing"
)

// nounOf is how a message should name the resource's type.
func nounOf(s subject) string {
	return strings.NewReplacer("nomad_", "", "_", " ", "acl", "ACL", "csi", "CSI", "sentinel", "Sentinel").Replace(s.typeName)
}

// subjectOf is how a warning should name the resource: as its user does, and by its ID only if it has no name.
func subjectOf(s subject) string {
	noun := nounOf(s)
	attributes := s.State()[s.address].Attributes
	for _, attribute := range []string{"volume_id", "path", "name", "id"} {
		if _, has := attributes[attribute]; has {
			return fmt.Sprintf("(%s %q", noun, s.Attribute(s.address, attribute))
		}
	}
	return noun
}

// A destroy that gives up is the one warning that every type can be made to give.
func TestAccConformance_WarningsNameTheirSubject(t *testing.T) {
	deletesInNomad := func(c conformanceCase) bool { return c.live != nil && !c.builtIn && !c.madeElsewhere }
	forEachFamily(t, deletesInNomad, func(f family) {
		f.Apply()
		var subjects []string
		for _, s := range f.members {
			subjects = append(subjects, "Removed from state without reaching Nomad "+subjectOf(s))
		}
		f.Provider("address = var.address", `ready_timeout = "1s"`, "forget_unreachable_on_destroy = true")
		f.Proxy.Down()
		f.Destroy().Has(subjects...)
	})
}
