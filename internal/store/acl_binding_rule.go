package store

import (
	"context"
	"errors"
	"fmt"

	"github.com/hashicorp/go-bexpr/grammar"

	"github.com/terraformprovidernomad/terraform-provider-nomad/internal/cluster"
)

// BindingRules is their store.
var BindingRules Store[BindingRule] = labelled[BindingRule]{
	Named: Named[BindingRule]{
		Noun: "ACL binding rule", Route: "/v1/acl/binding-rule", ReadNeeds: needsManagement, WriteNeeds: needsManagement,
		Text: func(r *BindingRule) *string { return &r.Description },
	},
	id: func(r BindingRule) string { return r.ID },
	list: func(ctx context.Context, client cluster.Client, _ string) ([]BindingRule, error) {
		return cluster.Call[[]BindingRule](ctx, client, cluster.Request{Path: "/v1/acl/binding-rules", Needs: needsManagement})
	},
}

// A BindingRule cannot change its AuthMethod, or lose its BindName.
type BindingRule struct {
	ID                                                    string `json:",omitempty"`
	Description, AuthMethod, Selector, BindType, BindName string
}

// CheckBindingRule refuses what Nomad would, but for the selector.
func CheckBindingRule(r BindingRule) error {
	switch {
	case r.BindType == Management && r.BindName != "":
		return errors.New("a rule of the bind_type management can have no bind_name; remove it")
	case r.BindType != Management && r.BindName == "":
		return fmt.Errorf("a rule of the bind_type %s needs a bind_name", r.BindType)
	}
	return nil
}

// CheckSelector reads it as Nomad does.
func CheckSelector(selector string) error {
	if selector == "" {
		return nil
	}
	if _, err := grammar.Parse("", []byte(selector)); err != nil {
		return fmt.Errorf("does not parse (%w); write an expression such as: engineering in list.teams", err)
	}
	return nil
}
