package session

import (
	"reflect"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/diag"
)

func TestNameSubject(t *testing.T) {
	warning, failure := diag.NewWarningDiagnostic, diag.NewErrorDiagnostic
	outage := namedWarning{warning("C", "three")}
	got := diag.Diagnostics{warning("A", "one"), failure("A", "two"), outage, warning("B", "four"), warning("A", "five")}
	NameSubject(&got, func() string { return "it" })
	want := diag.Diagnostics{warning("A (it)", "one\n\nfive"), failure("A", "two"), outage, warning("B (it)", "four")}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
