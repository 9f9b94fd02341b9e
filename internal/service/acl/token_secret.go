package acl

import (
	"strings"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/tfvalue"
)

const (
	secretAttribute = "secret_id"
	storeArgument   = "store_secret"
	versionArgument = "secret_id_wo_version"
)

// chosenSecret is trimmed as the provider's own is, since it often comes from a file.
func (m *tokenModel) chosenSecret() string { return strings.TrimSpace(m.SecretWO.ValueString()) }

// storesSecret goes by the version, which is all that a state has of a chosen secret.
func (m *tokenModel) storesSecret() bool {
	return m.StoreSecret.ValueBool() && !tfvalue.IsSet(m.SecretVersion)
}

// planSecret plans secret_id as storesSecret will have it.
func planSecret(_, state, plan tfvalue.Members) tfvalue.Members {
	version, secret := plan[versionArgument], plan[secretAttribute]
	if version.IsNull() && tfvalue.IsPresent(state[versionArgument]) {
		// The token keeps its secret without secret_id_wo, which also looks removed under ignore_changes.
		version = state[versionArgument]
	}
	switch {
	case tfvalue.IsPresent(version), plan[storeArgument].Equal(tftypes.NewValue(tftypes.Bool, false)):
		secret = tfvalue.Null(secret)
	case !version.IsKnown(), !plan[storeArgument].IsKnown(), secret.IsNull():
		secret = tfvalue.Unknown(secret)
	}
	return tfvalue.Members{versionArgument: version, secretAttribute: secret}
}

// getsAnotherSecret spares a token whose secret only moves from the state to secret_id_wo, as after an import.
func getsAnotherSecret(before, after tokenModel) []string {
	isNewVersion := tfvalue.IsSet(after.SecretVersion) && !after.SecretVersion.Equal(before.SecretVersion)
	isSameSecret := tfvalue.IsSet(before.SecretID) && strings.EqualFold(before.SecretID.ValueString(), after.chosenSecret())
	if !isNewVersion || after.SecretWO.IsNull() || isSameSecret {
		return nil
	}
	return []string{versionArgument}
}
