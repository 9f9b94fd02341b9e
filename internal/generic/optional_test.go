package generic

import (
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/tfvalue"
)

func TestClearedOnRemoval(t *testing.T) {
	texts := tftypes.Map{ElementType: tftypes.String}
	claims := tftypes.NewValue(texts, tfvalue.Members{"team": tftypes.NewValue(tftypes.String, "shop")})
	limit := tftypes.NewValue(tftypes.Number, 20)
	var asProposed tftypes.Value
	for name, c := range map[string]struct{ config, state, want tftypes.Value }{
		"a map is removed":    {tfvalue.Null(claims), claims, tftypes.NewValue(texts, tfvalue.Members{})},
		"a number is removed": {tfvalue.Null(limit), limit, tftypes.NewValue(tftypes.Number, 0)},
		"it was never set":    {tfvalue.Null(claims), tfvalue.Null(claims), asProposed},
		"a create":            {tfvalue.Null(claims), tftypes.Value{}, asProposed},
		"it is set":           {claims, claims, asProposed},
		"it is unknown":       {tfvalue.Unknown(claims), claims, asProposed},
	} {
		if got := ClearedOnRemoval("a")(tfvalue.Members{"a": c.config}, tfvalue.Members{"a": c.state}, nil)["a"]; !got.Equal(c.want) {
			t.Errorf("%s: got %v", name, got)
		}
	}
}
